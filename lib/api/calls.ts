import * as z from 'zod';
import { LIST_KINDS } from '@/lib/protocol/lists';
import { LOG_LEVELS } from '@/lib/protocol/log-levels';
import { type ViewOutputs, viewInputs } from './views';

const id = z.string();
const server = z.object({ server: id });
const seq = z.number().int().positive();
const strings = z.record(z.string(), z.string());
/** The `runs` view to return with a call that ends at once, which saves the page a round trip. */
const runs = viewInputs.runs.optional();

export const callInputs = {
  'servers/rerun': server.extend({ method: z.string(), item: z.string(), on: z.boolean() }),
  'servers/held-rerun': server.extend({ choice: z.enum(['rerun', 'always', 'dismiss']) }),
  'servers/list': server.extend({ kind: z.enum(LIST_KINDS) }),
  'servers/log-level': server.extend({ level: z.enum(LOG_LEVELS).optional() }),
  'servers/subscribe': server.extend({ uri: z.string(), on: z.boolean() }),
  'servers/complete': server.extend({ params: z.string() }),
  /** Answers a pending request with `result`, which is JSON text. Without `result`, refuses it. */
  /** With `recording`, an answer from before a restart of Loupe is refused. */
  'servers/answer': server.extend({
    input: z.number(),
    recording: z.string().optional(),
    result: z.string().optional(),
  }),
  /** `item` names the call for `servers/rerun`. */
  'calls/start': server.extend({
    method: z.string(),
    params: z.string().default('{}'),
    item: z.string().optional(),
    runs,
  }),
  'calls/cancel': server.extend({ seq }),
  /** Makes the call in a recorded request again, with a new id. */
  'calls/resend': server.extend({ recording: id, seq, runs }),
  /** Sends exactly these bytes, except that masks are replaced by their secrets. */
  'calls/compose': server.extend({ base64: z.base64(), headers: strings.default({}) }),
  /** A request as this connection would write it, with an unused id, and the headers that would go with it. */
  'calls/draft': server.extend({ method: z.string(), params: z.string().default('{}') }),
};

export interface StartedCall {
  seq: number;
  runs?: ViewOutputs['runs'];
}

interface CallOutputs {
  'servers/complete': { values: string[] };
  'calls/start': StartedCall;
  'calls/resend': StartedCall;
  'calls/compose': { seq: number };
  'calls/draft': { text: string; headers: Record<string, string> };
}

type CallInputs = typeof callInputs;
declare module './actions' {
  interface ActionInputs extends CallInputs {}
  interface ActionOutputs extends CallOutputs {}
}
