import type { Grain } from '@/lib/filter/evaluate';
import { rowOf, type TrafficRow } from './row';
import type { Selection } from './selection';
import type { Source } from './source';

export interface RowRef {
  recording: string;
  seq: number;
}

export interface TrafficWindow {
  grain: Grain;
  /** `tail` gives the last rows, whatever their number is by then. */
  offset: number | 'tail';
  limit: number;
  /** The top-level rows whose frames are listed under them. */
  expanded: RowRef[];
  /** A frame to find. */
  locate?: RowRef;
}

export interface TrafficView {
  /** The number of rows, with those under expanded ones. */
  total: number;
  /** The position of the first of `rows`. */
  offset: number;
  rows: TrafficRow[];
  /** Frames in these recordings, whatever the filter. */
  frames: number;
  /** Below 1, a text search is unfinished. Request the view again to continue it, or stop requesting to cancel it. */
  searched: number;
  /** The position of `locate`, or of the row that it is folded under. Missing if it is filtered out. */
  located?: number;
}

export function trafficView(
  sources: Source[],
  selection: Selection,
  { grain, offset: wanted, limit, expanded, locate }: TrafficWindow,
): TrafficView {
  const sourceOf = (row: RowRef): Source | undefined => sources.find((source) => source.id === row.recording);
  const open = (grain === 'calls' ? expanded : [])
    .flatMap((row) => {
      const source = sourceOf(row);
      const index = source ? selection.indexOf(source, row.seq) : -1;
      return source && index >= 0
        ? [{ index, source, children: source.timeline.children.get(row.seq) ?? new Uint32Array() }]
        : [];
    })
    .sort((a, b) => a.index - b.index);
  const insertedBefore = (index: number): number =>
    open.reduce((sum, row) => sum + (row.index < index ? row.children.length : 0), 0);

  function rowAt(position: number): TrafficRow {
    let index = position;
    for (const { index: parent, source, children } of open) {
      if (index <= parent) break;
      if (index - parent <= children.length) return rowOf(source, children[index - parent - 1] as number, 'frames');
      index -= children.length;
    }
    const { source, seq } = selection.at(index);
    return rowOf(source, seq, grain);
  }

  function positionOf(row: RowRef): number | undefined {
    const source = sourceOf(row);
    const index = source
      ? selection.indexOf(source, grain === 'calls' ? source.timeline.root.get(row.seq) : row.seq)
      : -1;
    if (index < 0) return undefined;
    return (
      index +
      insertedBefore(index) +
      (open.find((parent) => parent.index === index)?.children.indexOf(row.seq) ?? -1) +
      1
    );
  }

  const total = selection.length + insertedBefore(selection.length);
  const offset = wanted === 'tail' ? Math.max(0, total - limit) : Math.min(wanted, total);
  return {
    total,
    offset,
    rows: Array.from({ length: Math.min(limit, total - offset) }, (_, index) => rowAt(offset + index)),
    frames: sources.reduce((sum, { timeline }) => sum + timeline.count, 0),
    searched: selection.searched,
    located: locate && positionOf(locate),
  };
}
