import Anser from 'anser';
import { type CSSProperties, memo, type ReactNode, useLayoutEffect, useRef } from 'react';
import { withOnlyColours, withoutColours } from '@/lib/views/preview';
import { Revealed } from './Revealed';

const BOX_DRAWING = /[\u2500-\u259f]/;
/** Past this many coloured pieces, drawing them would stall the page, so the text is shown plain. */
const MAX_SPANS = 10_000;

/** Text is kept light and its background dark, so that no choice of colours hides it. */
function styleOf({ fg, bg, decorations }: Anser.AnserJsonEntry): CSSProperties {
  return {
    color: fg ? `oklch(from rgb(${fg}) max(l, 0.76) min(c, 0.17) h)` : undefined,
    backgroundColor: bg ? `oklch(from rgb(${bg}) min(l, 0.33) min(c, 0.1) h)` : undefined,
    opacity: decorations.includes('dim') ? 0.78 : undefined,
    fontWeight: decorations.includes('bold') ? 'bold' : undefined,
    fontStyle: decorations.includes('italic') ? 'italic' : undefined,
    textDecoration: decorations.includes('underline') ? 'underline' : undefined,
  };
}

/** A progress bar redraws its line after each carriage return, and a terminal ends up showing the last. */
const lastDrawn = (line: string): string => line.split('\r').findLast((part) => withoutColours(part) !== '') ?? line;

/** The width of the widest box, such as that of a traceback from Python's `rich`. Wrapping would break it up. */
const boxColumns = (lines: string[]): number =>
  Math.max(0, ...lines.filter((line) => BOX_DRAWING.test(line)).map((line) => withoutColours(line).length));

/** `rich` indents a traceback past its column of times, which would take a third of a narrow pane. */
function withoutMargin(lines: string[]): string[] {
  const indent = withoutColours(lines.findLast((line) => BOX_DRAWING.test(line)) ?? '').search(/\S/);
  if (indent <= 0) return lines;
  const margin = ' '.repeat(indent);
  return lines.map((line) => (withoutColours(line).startsWith(margin) ? line.replace(margin, '') : line));
}

export interface TerminalProps {
  label: string;
  text: string;
  className?: string;
  /** Leaves it scrolled to its start. */
  fromStart?: boolean;
}

/** Text with a terminal's codes, scrolled to its end. */
export const TerminalText = memo(function TerminalText({
  label,
  text,
  className = '',
  fromStart,
}: TerminalProps): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const isAtEnd = useRef(!fromStart);
  const lines = withoutMargin(withOnlyColours(text).split('\n').map(lastDrawn));
  const drawn = lines.join('\n');
  const spans = Anser.ansiToJson(drawn, { remove_empty: true });
  useLayoutEffect(() => {
    if (scroller.current && isAtEnd.current) scroller.current.scrollTop = scroller.current.scrollHeight;
  }, [text]);
  return (
    <section
      ref={scroller}
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        isAtEnd.current = scrollHeight - scrollTop - clientHeight < 2;
      }}
      className={`scheme-dark min-h-0 overflow-auto bg-[#101216] text-[#dfe3ea] [scrollbar-color:#565f6e_transparent] ${className}`}
    >
      <pre
        style={{ minWidth: `calc(${boxColumns(lines) + 2}ch + 1rem)` }}
        className="wire wrap-anywhere whitespace-pre-wrap px-2 py-1.5 leading-[1.2]"
      >
        {spans.length > MAX_SPANS ? (
          <Revealed text={withoutColours(drawn)} />
        ) : (
          spans.map((span, index) => (
            <span key={index} style={styleOf(span)}>
              <Revealed text={span.content} />
            </span>
          ))
        )}
      </pre>
    </section>
  );
});
