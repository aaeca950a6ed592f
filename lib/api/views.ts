import * as z from 'zod';
import type { diffJson } from '@/lib/base/json/diff';
import type { KnownValues } from '@/lib/filter/complete';
import type { FindingsView, itemMarks } from '@/lib/findings/view';
import { LIST_KINDS } from '@/lib/protocol/lists';
import { RECORDING_SOURCES, type RecordingInfo } from '@/lib/recording/info';
import type { AuthView } from '@/lib/views/auth';
import type { CallView, Run } from '@/lib/views/call';
import type { Contents } from '@/lib/views/content';
import type { DetailView } from '@/lib/views/detail';
import type { CatalogView, Overview, Summary } from '@/lib/views/overview';
import { SORT_KEYS } from '@/lib/views/selection';
import type { StatsView } from '@/lib/views/stats';
import type { TableView } from '@/lib/views/table';
import type { TextView } from '@/lib/views/text';
import type { TrafficView } from '@/lib/views/traffic';
import type { TreeView } from '@/lib/views/tree';

const recording = z.string();
const count = z.number().int().nonnegative();
const seq = z.number().int().positive();
const path = z.array(z.number().int());
const row = z.object({ recording, seq });
const limit = count.max(1000);
const selection = { recordings: z.array(recording), filter: z.string().max(2000).default('') };

export const bodyRef = row.extend({ path: path.optional() });
const bodyWindow = z.object({ body: bodyRef, offset: count, limit });

/** Read-only views of recordings, at `POST /api/views/NAME`. They serve the page, and change with it. */
export const viewInputs = {
  /** These recordings, or the live ones, or else all. Only the first two are fetched again as recordings grow. */
  recordings: z.object({ ids: z.array(recording).optional(), live: z.literal(true).optional() }),
  /** A window of the recordings, the last begun first. The sizes of live ones are not kept up to date. */
  listed: z.object({
    offset: count,
    limit,
    sources: z.array(z.enum(RECORDING_SOURCES)).optional(),
    /** Leaves out these recordings, and those of running taps. */
    without: z.array(recording).optional(),
    /** Asks for this recording's `position` in the whole list, from 0. */
    find: recording.optional(),
  }),
  summary: z.object({ recording }),
  overview: z.object({ recording }),
  auth: z.object({ recording }),
  /** With `part`, only that part of a long list, from 0. */
  catalog: z.object({ recording, kind: z.enum(LIST_KINDS), part: z.int().min(0).optional() }),
  /** The calls of the names or URIs in `subject`, and the reads of URIs that `template` can give. */
  runs: z.object({
    recording,
    method: z.string(),
    subject: z.array(z.string()),
    template: z.string().optional(),
    selected: seq.optional(),
  }),
  call: row,
  contents: bodyRef,
  value: z.object({ body: bodyRef, as: z.enum(['json', 'text', 'base64']) }),
  tree: bodyWindow.extend({ toggled: z.array(path) }),
  table: bodyWindow,
  text: bodyWindow.extend({ columns: count.min(2), query: z.string().max(2000).optional(), match: count.optional() }),
  hex: bodyWindow,
  diff: z.object({ before: bodyRef, after: bodyRef }),
  traffic: z.object({
    ...selection,
    grain: z.enum(['calls', 'frames']),
    sort: z.object({ by: z.enum(SORT_KEYS), descending: z.boolean() }).optional(),
    offset: z.union([count, z.literal('tail')]),
    limit,
    expanded: z.array(row).default([]),
    locate: row.optional(),
  }),
  stats: z.object(selection),
  known: z.object({ recordings: z.array(recording) }),
  detail: row,
  findings: z.object({
    recording,
    item: z.object({ kind: z.enum(LIST_KINDS), key: z.string() }).optional(),
    row: z.object({ seq, grain: z.enum(['calls', 'frames']) }).optional(),
    limit,
  }),
  marks: z.object({ recording, kind: z.enum(LIST_KINDS) }),
};

type CoreViewInputs = typeof viewInputs;
/** A feature with views of its own adds members to this interface and the next. */
export interface ViewInputs extends CoreViewInputs {}

export interface ViewOutputs {
  recordings: { recordings: RecordingInfo[]; usedBytes: number };
  listed: { recordings: RecordingInfo[]; offset: number; total: number; position?: number };
  summary: Summary;
  overview: Overview;
  auth: AuthView;
  catalog: CatalogView;
  /** `call` is the selected run, or else the latest. */
  runs: { runs: Run[]; call?: CallView };
  call: CallView;
  contents: Contents;
  /** `json` is a value's JSON text, `text` is a string's own text, and `base64` is the exact bytes. */
  value: { text: string };
  tree: TreeView;
  table: TableView;
  text: TextView;
  hex: { total: number; rows: string[] };
  diff: ReturnType<typeof diffJson>;
  traffic: TrafficView;
  stats: StatsView;
  known: KnownValues;
  detail: DetailView;
  findings: FindingsView;
  marks: ReturnType<typeof itemMarks>;
}

export type ViewName = keyof ViewInputs;
export type ViewInput<Name extends ViewName> = z.input<ViewInputs[Name]>;
export type CheckedViewInput<Name extends ViewName> = z.output<ViewInputs[Name]>;

/** Several views in one request, at `POST /api/views`. Each succeeds or fails on its own. */
export const batchedViews = z.array(z.object({ name: z.string(), input: z.unknown() }));
export type BatchedViews = z.input<typeof batchedViews>;
export type BatchedAnswer = { view: unknown } | { error: string };
