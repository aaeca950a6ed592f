import type { Call } from '@/lib/recording/call';
import { STDERR_SLACK_MS } from '@/lib/recording/stderr-rows';
import { previewOf, withoutColours } from './preview';
import type { Source } from './source';

/** The most lines that are shown together. */
export const STDERR_TAIL = 300;
/** A coloured line of a traceback takes ten times the bytes of its text. */
const LINE_BYTES = 4000;
/** The most frames that are searched, so that a view stays quick in a flood. */
const LOOK_BACK = 5000;
/** A line is loaded whole to show its start, so earlier lines are left out once this much was loaded in vain. */
const UNSHOWN_BYTES = 500_000;
const HEADLINE_LINES = 20;
/** The line in which Python, Node and Java name what was thrown. */
const THROWN = /^[\w.]*(Error|Exception)\b.*:/;

const lineOf = (source: Source, seq: number): string => previewOf(source.frame(seq).bytes, LINE_BYTES);

/** The last of these frames, up to a number and a size. */
function tailOf({ timeline }: Source, frames: number[], limit: number): number[] {
  let first = frames.length;
  for (let unshown = 0; first > 0 && frames.length - first < limit && unshown < UNSHOWN_BYTES; )
    unshown += Math.max(0, timeline.size.get(frames[--first] as number) - LINE_BYTES);
  return frames.slice(first);
}

/** The frames of the last lines of a row. */
function framesOf(source: Source, row: number, limit: number): number[] {
  const { timeline } = source;
  const frames = [row, ...(timeline.children.get(row)?.slice(-LOOK_BACK) ?? [])];
  return tailOf(
    source,
    frames.filter((seq) => timeline.kindOf(seq) === 'stderr'),
    limit,
  );
}

/** The last lines that are folded in a row, with their colour codes. */
export const stderrOf = (source: Source, row: number): string[] =>
  framesOf(source, row, STDERR_TAIL).map((seq) => lineOf(source, seq));

/** One line that stands for a row's stderr: what was thrown, or else the last line with words. */
export function headlineOf(source: Source, row: number): string {
  const lines = framesOf(source, row, HEADLINE_LINES).map((seq) => withoutColours(lineOf(source, seq)).trim());
  const line = lines.findLast((each) => THROWN.test(each)) ?? lines.findLast((each) => /\p{L}/u.test(each));
  return (line ?? lines.at(-1) ?? '')
    .replace(/[\s\u2500-\u259f]+/g, ' ')
    .trim()
    .slice(0, 500);
}

/** The last lines that came while a call ran, whatever else was running, with their colour codes. */
export function stderrDuring(source: Source, call: Call): string[] {
  const { timeline } = source;
  let last = call.end ?? timeline.count;
  const until = timeline.mono.get(last) + STDERR_SLACK_MS;
  while (last < timeline.count && timeline.kindOf(last + 1) === 'stderr' && timeline.mono.get(last + 1) <= until)
    last++;
  const frames: number[] = [];
  for (let seq = last; seq > Math.max(call.seq, last - LOOK_BACK) && frames.length < STDERR_TAIL; seq--) {
    if (timeline.kindOf(seq) === 'stderr') frames.unshift(seq);
  }
  return tailOf(source, frames, STDERR_TAIL).map((seq) => lineOf(source, seq));
}
