import { formatSize } from '@/lib/base/format';
import { diffJson } from '@/lib/base/json/diff';
import { type JsonNode, parseJson } from '@/lib/base/json/node';
import { describeError } from '@/lib/protocol/outcome';
import { type Call, isOpen } from '@/lib/recording/call';
import { nodeAt, type Source } from '@/lib/views/source';
import type { CallOutcome, RecordedCall } from './api';
import { MAX_VIEW_MESSAGE_BYTES } from './limits';

const NO_ARGUMENTS = parseJson('{}');

function callAt({ timeline }: Source, seq: number): Call {
  const call = timeline.calls.bySeq.get(seq);
  if (call?.method !== 'tools/call') throw new Error(`Frame ${seq} is not the call of a tool.`);
  return call;
}

const argumentsOf = (source: Source, { seq }: Call): JsonNode =>
  nodeAt(source, { seq })?.get('params', 'arguments') ?? NO_ARGUMENTS;

export const listedTools = (source: Source): string[] =>
  (source.timeline.catalog.listings.tools?.items ?? []).flatMap(({ place }) => nodeAt(source, place)?.text ?? []);

export function listedResource(source: Source, uri: string): string | undefined {
  const place = source.timeline.catalog.listings.resources?.hashes.get(uri)?.place;
  return place && nodeAt(source, place)?.text;
}

export function recordedCall(source: Source, seq: number): RecordedCall {
  const call = callAt(source, seq);
  const saved = source.timeline.bridges.savedStates.get(seq);
  return {
    name: call.subject ?? '',
    id: call.id,
    arguments: argumentsOf(source, call).text,
    savedState: saved ? nodeAt(source, { seq: saved })?.get('params', 'state')?.text : undefined,
  };
}

/** What a view is told of its call's end. A call that ended without a result counts as cancelled. */
export function outcomeOf(source: Source, seq: number): CallOutcome {
  const { answer, status, problem } = callAt(source, seq);
  const node = answer && nodeAt(source, answer);
  const cancelled = (reason: string): CallOutcome => ({ type: 'cancelled', reason });
  if (!node) return isOpen(status) ? { type: 'open' } : cancelled(problem?.message ?? 'The call failed.');
  if (status === 'rpc-error') return cancelled(describeError(node));
  if (node.size > MAX_VIEW_MESSAGE_BYTES)
    return cancelled(`The result is ${formatSize(node.size)}, more than Loupe's limit of 32 MB for a view.`);
  return { type: 'result', result: node.text, masked: source.frame(answer.seq).masked ?? false };
}

/** The answer to a recorded call with the same subject and arguments: the first after `seq`, or the last before it. */
export function recordedAnswer(
  source: Source,
  seq: number,
  method: string,
  params: JsonNode,
): { result?: string; error?: string } {
  const { timeline } = source;
  const subject = (params.get('name') ?? params.get('uri'))?.string;
  const given = params.get('arguments') ?? NO_ARGUMENTS;
  const candidates =
    subject === undefined
      ? [...timeline.calls.bySeq.values()].filter((call) => call.method === method)
      : timeline.runsOf(method, subject);
  const fits = (call: Call): boolean =>
    call.answer !== undefined && diffJson(argumentsOf(source, call), given).changes.length === 0;
  const call = candidates.find((each) => each.seq > seq && fits(each)) ?? candidates.findLast(fits);
  const text = call?.answer && nodeAt(source, call.answer)?.text;
  return call?.status === 'rpc-error' ? { error: text } : { result: text };
}
