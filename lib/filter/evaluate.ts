import { matchesGlob } from '@/lib/base/glob';
import { type Call, isFailure, isOpen } from '@/lib/recording/call';
import type { Column } from '@/lib/recording/column';
import { DIRECTIONS } from '@/lib/recording/frame';
import type { Note } from '@/lib/recording/info';
import type { Timeline } from '@/lib/recording/timeline';
import { FRAME_KINDS } from '@/lib/recording/timeline';
import type { Compare, Term } from './parse';

/** `calls` has a row for each call and each frame outside one; `frames` has a row for every frame. */
export type Grain = 'calls' | 'frames';

/** The progress of a text search: which frames hold the text, up to `searched`. */
export interface TextHits {
  hits: Column<Uint8Array>;
  /** The last frame searched. */
  searched: number;
}

/** What a filter reads of a recording. */
export interface Filtered {
  readonly name: string;
  readonly timeline: Timeline;
  readonly notes: ReadonlyMap<number, Note>;
  /** Continues a text search until `performance.now()` reaches the deadline. */
  search(text: string, deadline: number): TextHits;
}

/** One byte per frame, by sequence number: 1 where it matches. */
type Hits = Uint8Array;

const COMPARE: Record<Compare, (a: number, b: number) => boolean> = {
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '=': (a, b) => Math.round(a) === b,
  '>=': (a, b) => a >= b,
  '>': (a, b) => a > b,
};

function hasStatus(call: Call, status: string): boolean {
  if (status === 'error') return isFailure(call.status);
  if (status === 'pending') return isOpen(call.status);
  return status === 'late' ? call.late !== undefined : call.status === status;
}

/** Marks the frames whose value in `codes` is the index of a true entry of `allowed`. */
function byCode({ count }: Timeline, codes: Uint8Array | Uint32Array, allowed: boolean[]): Hits {
  const table = Uint8Array.from(allowed, Number);
  const hits = new Uint8Array(count + 1);
  for (let seq = 1; seq <= count; seq++) hits[seq] = table[codes[seq] as number] as number;
  return hits;
}

/** Marks these rows and every frame folded under them. */
function byRow({ count, root }: Timeline, lists: ArrayLike<number>[]): Hits {
  const hits = new Uint8Array(count + 1);
  for (const rows of lists) for (let index = 0; index < rows.length; index++) hits[rows[index] as number] = 1;
  const roots = root.values;
  for (let seq = 1; seq <= count; seq++) hits[seq] ||= hits[roots[seq] as number] as number;
  return hits;
}

const byCall = (timeline: Timeline, test: (call: Call) => boolean): Hits =>
  byRow(timeline, [timeline.calls.bySeq.where(test)]);

function hitsOf(source: Filtered, term: Term, deadline: number): Hits {
  const { timeline } = source;
  const { count } = timeline;
  const hits = new Uint8Array(count + 1);
  switch (term.field) {
    case 'text':
      hits.set(source.search(term.value, deadline).hits.values.subarray(0, count + 1));
      return hits;
    case 'method':
      return byCode(
        timeline,
        timeline.method.values,
        timeline.methods.map((method) => method !== '' && term.values.some((glob) => matchesGlob(method, glob))),
      );
    case 'kind':
      return byCode(
        timeline,
        timeline.kind.values,
        FRAME_KINDS.map((kind) => term.values.includes(kind)),
      );
    case 'dir':
      return byCode(
        timeline,
        timeline.direction.values,
        DIRECTIONS.map((direction) => term.values.includes(direction)),
      );
    case 'tool': {
      const tools = [...(timeline.runs.get('tools/call') ?? [])].filter(([tool]) =>
        term.values.some((glob) => matchesGlob(tool, glob)),
      );
      return byRow(
        timeline,
        tools.map(([, seqs]) => seqs),
      );
    }
    case 'status': {
      const found = byCall(timeline, (call) => term.values.some((status) => hasStatus(call, status)));
      if (term.values.includes('error')) for (const seq of timeline.faults) found[seq] = 1;
      return found;
    }
    case 'duration':
      return byCall(
        timeline,
        (call) => call.end !== undefined && COMPARE[term.compare](timeline.durationOf(call) ?? 0, term.amount),
      );
    case 'size': {
      const sizes = timeline.size.values;
      const compare = COMPARE[term.compare];
      for (let seq = 1; seq <= count; seq++) hits[seq] = Number(compare(sizes[seq] as number, term.amount));
      return hits;
    }
    case 'id': {
      const ids = new Set(term.values.flatMap((id) => (term.quoted ? [JSON.stringify(id)] : [id, JSON.stringify(id)])));
      for (const id of ids) timeline.ids.mark(id, hits);
      return hits;
    }
    case 'server':
      return hits.fill(Number(term.values.some((glob) => matchesGlob(source.name, glob))));
    case 'is':
      return byRow(timeline, [[...source.notes.values()].filter((note) => note.bookmarked).map((note) => note.seq)]);
  }
}

/**
 * Turns hits on frames into hits on calls. `dir` uses the call's request, and `size` the size shown in its row. Any
 * other term matches a call if it matches one of its frames, except that `-kind:stderr` hides no call for having logged.
 */
function liftToCalls(timeline: Timeline, term: Term, hits: Hits): void {
  if (term.field === 'dir' || (term.field === 'kind' && term.negated)) return;
  if (term.field === 'size') {
    for (const rows of [timeline.calls.bySeq.where(() => true), timeline.stderr.runSizes.keys()])
      for (const seq of rows) hits[seq] = Number(COMPARE[term.compare](timeline.rowSize(seq), term.amount));
    return;
  }
  const roots = timeline.root.values;
  for (let seq = 1; seq <= timeline.count; seq++) if (hits[seq]) hits[roots[seq] as number] = 1;
}

export interface Matches {
  /** The first frame of each matching row, in order. */
  seqs: Uint32Array;
  /** The last frame that every text search has reached. Rows after it are not listed yet. */
  searched: number;
}

/** The rows that match all terms. Text searches stop at the deadline, and resume on the next call. */
export function evaluate(source: Filtered, terms: Term[], grain: Grain, deadline: number): Matches {
  const { timeline } = source;
  const passes = new Uint8Array(timeline.count + 1).fill(1);
  let searched = timeline.count;
  for (const term of terms) {
    const hits = hitsOf(source, term, deadline);
    if (term.field === 'text') searched = Math.min(searched, source.search(term.value, 0).searched);
    if (grain === 'calls') liftToCalls(timeline, term, hits);
    const unwanted = Number(term.negated);
    for (let seq = 1; seq <= searched; seq++) if (hits[seq] === unwanted) passes[seq] = 0;
  }
  const seqs = new Uint32Array(searched);
  const roots = timeline.root.values;
  let length = 0;
  for (let seq = 1; seq <= searched; seq++)
    if (passes[seq] && (grain === 'frames' || roots[seq] === seq)) seqs[length++] = seq;
  return { seqs: seqs.slice(0, length), searched };
}
