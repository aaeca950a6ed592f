import { type JsonNode, parseJson } from '@/lib/base/json/node';
import { compact } from '@/lib/base/json/write';
import { evaluate } from '@/lib/filter/evaluate';
import { parseFilter } from '@/lib/filter/parse';
import { methodOf } from '@/lib/protocol/methods';
import { paramsToRepeat } from '@/lib/protocol/repeat';
import type { Call, CallStatus } from '@/lib/recording/call';
import { canonical } from '@/lib/schema/decimal';
import { previewOf } from '@/lib/views/preview';
import { nodeAt, type Source } from '@/lib/views/source';
import { bugIn } from './bug';
import { linksIn } from './links';
import { type RecordedReply, repliesDuring } from './replies';
import { type CallPlace, MAX_SAVED_STEPS, MAX_SUITE_BYTES, type NewStep } from './suite';

/** A recorded call that could be a step. */
export interface RecordedCall {
  seq: number;
  title: string;
  preview: string;
  status: CallStatus;
}

/** A range of frames in a recording, and a filter that they must match. */
export interface TrafficRange {
  from?: number;
  to?: number;
  filter?: string;
}

/** Larger answers are not searched for the identifiers that later calls send. */
const MAX_SEARCHED_BYTES = 200_000;
const SEARCH_MS = 2000;
/** How far back the calls that issued an identifier are looked for. */
const LOOK_BACK = { calls: 200, bytes: 2_000_000 };

const canBeStep = ({ direction, method }: Call): boolean => direction === 'out' && !methodOf(method)?.upkeep;

/** The last MAX_SAVED_STEPS calls in a range, without those that Loupe made by itself. */
export function callsIn(source: Source, stretch: TrafficRange): { calls: RecordedCall[]; total: number } {
  const { timeline } = source;
  const { from = 1, to = timeline.count, filter = '' } = stretch;
  const first = timeline.root.get(from) || from;
  const { seqs, searched } = evaluate(source, parseFilter(filter), 'calls', performance.now() + SEARCH_MS);
  if (searched < Math.min(to, timeline.count))
    throw new Error('The filter is still searching. Try again when it has ended.');
  const found = [...seqs.filter((seq) => seq >= first && seq <= to)]
    .flatMap((seq) => timeline.calls.bySeq.get(seq) ?? [])
    .filter((call) => canBeStep(call) && call.origin !== 'loupe');
  const calls = found.slice(-MAX_SAVED_STEPS).map(({ seq, method, subject, status }) => {
    const given = nodeAt(source, { seq })?.get('params', 'arguments');
    return { seq, status, title: [method, subject].join(' ').trim(), preview: given ? previewOf(given.bytes) : '' };
  });
  return { calls, total: found.length };
}

/** A reply in the form used under `answers`, if it has one. */
function answerOf({ method, result: json, isUnanswered }: RecordedReply): string | undefined {
  if (json === undefined) return method === 'sampling/createMessage' && !isUnanswered ? '{"sample":false}' : undefined;
  const result = parseJson(json);
  const action = result.get('action');
  const content = result.get('content');
  if (action) return `{"elicit":${action.string === 'accept' && content ? compact(content) : action.text}}`;
  const isPlain =
    content?.get('type')?.string === 'text' && (result.get('stopReason')?.string ?? 'endTurn') === 'endTurn';
  return `{"sample":${(isPlain && content?.get('text')?.text) || compact(result)}}`;
}

function callAt({ timeline }: Source, seq: number): Call {
  const call = timeline.callOf(seq);
  if (!call || !canBeStep(call))
    throw new Error(`${call?.method ?? `Frame ${seq}`} is not a call that a suite can make. A run connects by itself.`);
  return call;
}

/** A recorded call as a step that expects to end as it did, with its answer as JSON text. */
export interface RecordedStep extends NewStep {
  from: CallPlace;
  answer: string | null;
}

function stepOf(source: Source, recording: string, call: Call): RecordedStep {
  const { seq, method, status, answer } = call;
  const request = nodeAt(source, { seq });
  if (request?.type !== 'object') throw new Error(`Frame ${seq} is a batch, which cannot be a step.`);
  if (request.size > MAX_SUITE_BYTES)
    throw new Error(`The request in frame ${seq} is larger than Loupe's limit of 2 MB for a suite.`);
  const isSearched = answer && source.timeline.size.get(answer.seq) <= MAX_SEARCHED_BYTES;
  const expectError = status === 'tool-error' ? 'tool' : status === 'rpc-error' && 'protocol';
  const node = isSearched || (answer && expectError) ? nodeAt(source, answer) : undefined;
  return {
    method,
    params: paramsToRepeat(request),
    expectError,
    bug: node && bugIn(method, node, expectError !== false),
    answers: repliesDuring(source, seq).flatMap((reply) => answerOf(reply) ?? []),
    from: { recording, seq },
    answer: (isSearched && node?.text) || null,
  };
}

export const stepsAt = (source: Source, recording: string, seqs: number[]): RecordedStep[] =>
  seqs.map((seq) => stepOf(source, recording, callAt(source, seq)));

/** The calls that someone made by hand before a frame, in order, as far back as the limits allow. */
function recentCalls(source: Source, before: number): Call[] {
  const { timeline } = source;
  const recent: Call[] = [];
  let bytes = 0;
  for (const call of [...timeline.calls.bySeq.values()].reverse()) {
    if (call.seq >= before || !canBeStep(call) || call.origin === 'loupe' || call.origin === 'suite') continue;
    bytes += timeline.size.get(call.seq) + Math.min(timeline.size.get(call.answer?.seq ?? 0), MAX_SEARCHED_BYTES);
    if (bytes > LOOK_BACK.bytes || recent.length === LOOK_BACK.calls) break;
    if (call.answer && nodeAt(source, { seq: call.seq })?.type === 'object') recent.unshift(call);
  }
  return recent;
}

/** The latest answered call that sent these params, which are JSON text. */
export function lastCallWith(source: Source, method: string, params: string): number | undefined {
  const wanted = canonical(parseJson(params));
  return recentCalls(source, Number.POSITIVE_INFINITY).findLast(
    (call) =>
      call.method === method &&
      canonical(parseJson(paramsToRepeat(nodeAt(source, { seq: call.seq }) as JsonNode))) === wanted,
  )?.seq;
}

/** The earlier calls that issued the identifiers which a call sends, and so on back. `known` values need none. */
export function providersOf(source: Source, seq: number, known: string[]): number[] {
  const call = callAt(source, seq);
  const calls = [...recentCalls(source, call.seq), call];
  const needed = new Set([calls.length - 1]);
  for (const { provider, consumer, value } of linksIn(calls.map((each) => stepOf(source, '', each))).reverse())
    if (needed.has(consumer) && !known.includes(value)) needed.add(provider);
  return calls.flatMap((each, index) => (needed.has(index) && each.seq !== call.seq ? [each.seq] : []));
}
