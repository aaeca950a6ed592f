import {
  type ComponentProps,
  type ReactNode,
  type Ref,
  useEffect,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';
import { shallow } from 'zustand/shallow';
import type { Window } from '@/lib/views/tree';

/** Browsers cap an element's height. In a taller list, one pixel of scrolling moves the rows by several. */
const MAX_HEIGHT = 8_000_000;

/** How many rows each key moves a list's selection by. */
export const KEY_STEPS: Record<string, number> = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10 };

/** The same with Home and End. */
export const STEPS_WITH_ENDS: Record<string, number> = {
  ...KEY_STEPS,
  Home: Number.NEGATIVE_INFINITY,
  End: Number.POSITIVE_INFINITY,
};

export interface VirtualHandle {
  /** Scrolls a row into view: by the least distance, or to the middle of the list. */
  reveal(index: number, where?: 'nearest' | 'middle'): void;
}

interface VirtualRowsProps extends ComponentProps<'div'> {
  total: number;
  rowHeight: number;
  /** The index of the first of `children`, which are rows of exactly `rowHeight`. */
  offset: number;
  /** The window moves in steps of this many rows, so that a small scroll fetches nothing. Lower it for costly rows. */
  step?: number;
  /** Called with the range of rows that `children` should hold next. */
  onWindow(window: Window): void;
  /** Called with the range of rows on screen. */
  onVisible?(window: Window): void;
  /** Stays at the end as rows are added. */
  follow?: boolean;
  /** The user scrolled to the end, or away from it. */
  onAtEnd?(atEnd: boolean): void;
  /** One row that stays at the top. */
  header?: ReactNode;
  handle?: Ref<VirtualHandle>;
}

/** A scrolling list that holds only a window of its rows, however many there are. */
export function VirtualRows({
  total,
  rowHeight,
  offset,
  step = 20,
  onWindow,
  onVisible,
  follow,
  onAtEnd,
  header,
  handle,
  className = '',
  children,
  ...rest
}: VirtualRowsProps): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  // `top` is the offset in px within all rows. It is kept apart from `scrollTop`, which loses precision when scaled.
  const [{ scrollTop, top, viewport }, setMetrics] = useState({ scrollTop: 0, top: 0, viewport: 0 });
  const inset = header ? rowHeight : 0;
  const height = Math.min(total * rowHeight, MAX_HEIGHT);
  const scale = height < total * rowHeight ? (total * rowHeight - viewport) / (height - viewport) : 1;
  /** Where we last put the scroll position, to tell our own scrolling from the user's. */
  const placed = useRef({ scrollTop: 0, top: 0, viewport: 0, scale });
  /** When the viewport grows, the browser reduces `scrollTop`. That must not count as the user scrolling up. */
  const hasGrown = (element: HTMLElement): boolean => element.clientHeight - inset > placed.current.viewport;

  function measure(exactTop?: number): void {
    const element = scroller.current;
    if (!element) return;
    const at = element.scrollTop;
    const known = exactTop ?? (at === placed.current.scrollTop ? placed.current.top : at * scale);
    const next = { scrollTop: at, top: scale === 1 ? at : known, viewport: Math.max(0, element.clientHeight - inset) };
    placed.current = { ...next, scale };
    setMetrics((last) => (shallow(last, next) ? last : next));
  }

  function scrollTo(wantedTop: number): void {
    const to = Math.max(0, Math.min(wantedTop, total * rowHeight - viewport));
    if (scroller.current) scroller.current.scrollTop = to / scale;
    measure(to);
  }

  function onScroll(): void {
    const element = scroller.current;
    // A scroll is reported a frame later, when the list may be gone.
    if (!element) return;
    if (element.scrollTop !== placed.current.scrollTop && !hasGrown(element))
      onAtEnd?.(element.scrollHeight - element.clientHeight - element.scrollTop < 2);
    measure();
  }

  useLayoutEffect(() => {
    const element = scroller.current as HTMLDivElement;
    // The user may have scrolled up since the last scroll event.
    const leaving =
      !hasGrown(element) &&
      element.scrollTop < placed.current.scrollTop &&
      element.scrollHeight - element.clientHeight > placed.current.scrollTop;
    if (follow && !leaving) scrollTo(Number.POSITIVE_INFINITY);
    else if (scale !== placed.current.scale)
      scrollTo(placed.current.top + (element.scrollTop - placed.current.scrollTop) * scale);
  }, [follow, total, viewport]);

  useLayoutEffect(() => {
    const element = scroller.current as HTMLDivElement;
    const observer = new ResizeObserver(() => measure());
    const slowWheel = (event: WheelEvent): void => {
      if (event.ctrlKey || event.deltaMode !== WheelEvent.DOM_DELTA_PIXEL) return;
      event.preventDefault();
      element.scrollBy(event.deltaX, Math.sign(event.deltaY) * Math.ceil(Math.abs(event.deltaY) / scale));
    };
    observer.observe(element);
    if (scale > 1) element.addEventListener('wheel', slowWheel, { passive: false });
    return () => {
      observer.disconnect();
      element.removeEventListener('wheel', slowWheel);
    };
  }, [scale, inset]);

  /** A `reveal` call that was made before the list had a height. It is repeated once the list has one. */
  const pendingReveal = useRef<Parameters<VirtualHandle['reveal']>>(undefined);
  const reveal: VirtualHandle['reveal'] = (index, where = 'nearest') => {
    pendingReveal.current = viewport === 0 ? [index, where] : undefined;
    const y = index * rowHeight;
    if (pendingReveal.current || (y >= top && y + rowHeight <= top + viewport)) return;
    scrollTo(where === 'middle' ? y - viewport / 2 : y < top ? y : y + rowHeight - viewport);
  };
  useImperativeHandle(handle, () => ({ reveal }));
  useLayoutEffect(() => pendingReveal.current && reveal(...pendingReveal.current), [viewport]);

  const wanted = Math.max(0, Math.floor(top / rowHeight / step) - 1) * step;
  const limit = Math.max(4, Math.ceil(viewport / rowHeight / step) + 3) * step;
  useLayoutEffect(() => onWindow({ offset: wanted, limit }), [wanted, limit, onWindow]);
  const first = Math.floor(top / rowHeight);
  const visible = Math.ceil(viewport / rowHeight) + 1;
  useEffect(() => onVisible?.({ offset: first, limit: visible }), [first, visible, onVisible]);

  return (
    <div
      ref={scroller}
      onScroll={onScroll}
      className={`min-h-0 overflow-auto [overflow-anchor:none] ${className}`}
      {...rest}
    >
      {header && <div className="sticky top-0 z-10 w-fit min-w-full">{header}</div>}
      <div style={{ height }} className="overflow-y-clip">
        <div style={{ transform: `translateY(${offset * rowHeight - top + scrollTop}px)` }}>{children}</div>
      </div>
    </div>
  );
}
