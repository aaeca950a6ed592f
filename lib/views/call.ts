import { compact } from '@/lib/base/json/write';
import { hashOfGiven } from '@/lib/protocol/given';
import { describeError } from '@/lib/protocol/outcome';
import { isUpdateOf, RESOURCE_UPDATED } from '@/lib/protocol/resource-update';
import { estimateResult, estimateTextTokens, type ResultCost } from '@/lib/protocol/token-estimate';
import type { BodyRef, Call, CallStatus } from '@/lib/recording/call';
import { type CacheHint, cacheHintOf } from '@/lib/recording/catalog';
import { type Contents, contentsOf, type Structure, structureOf } from './content';
import { previewOf } from './preview';
import { nodeAt, refTo, type Source } from './source';
import { stderrDuring } from './stderr';

export interface Run {
  seq: number;
  at: number;
  subject?: string;
  origin: Call['origin'];
  status: CallStatus;
  duration?: number;
  /** The start of its arguments. */
  preview: string;
  arguments?: BodyRef;
  meta?: BodyRef;
  answer?: BodyRef;
}

/** A call as the result pane shows it. */
export interface CallView
  extends Run,
    Pick<Call, 'method' | 'exchanges' | 'problem' | 'progress' | 'task' | 'judgement'> {
  /** The `hashOfGiven` of its request, unless a secret in that is masked. */
  given?: number;
  /** Loupe has begun another connection since, as at a restart. */
  isFromBefore: boolean;
  size?: number;
  cost?: ResultCost;
  /** The URI of the view that its tool shows results in. */
  viewUri?: string;
  error?: {
    code?: number;
    text: string;
    data?: BodyRef /** Pages that the server wants visited first. */;
    visit: { message: string; url: string }[];
  };
  description?: string;
  contents?: Contents;
  structured?: Structure;
  cache?: CacheHint;
  /** Set for a late answer: how long after the request it came, in ms. Loupe had stopped waiting by then. */
  lateAfter?: number;
  /** For a read of Loupe's own: when the server announced the change that it follows, if there was one. */
  announcedAt?: number;
  masked: boolean;
  /** The last lines of stderr while it ran, with their colour codes. */
  stderr: string[];
  logs: { count: number; last: { seq: number; level: string; text: string }[] };
}

const MAX_RUNS = 50;
const TAIL = 50;
/** The most frames that are searched for a call's logs or its announcement, so that the view stays quick in a flood. */
const LOOK_BACK = 5000;

function runOf(source: Source, call: Call): Run {
  const { timeline } = source;
  const params = nodeAt(source, { seq: call.seq })?.get('params');
  const given = params?.get('arguments');
  const meta = params?.get('_meta');
  return {
    seq: call.seq,
    at: timeline.at.get(call.seq),
    subject: call.subject,
    origin: call.origin,
    status: call.status,
    duration: timeline.durationOf(call),
    preview: given ? previewOf(given.bytes) : (call.subject ?? ''),
    arguments: given && refTo(source, { seq: call.seq, path: given.path }),
    meta: meta && refTo(source, { seq: call.seq, path: meta.path }),
    answer: call.answer && refTo(source, call.answer),
  };
}

/**
 * The latest calls whose subject passes the test, newest first. A view's own calls are left out, or one would replace
 * the result that the view is showing.
 */
export function runsOf(source: Source, method: string, accepts: (subject: string) => boolean): Run[] {
  const { timeline } = source;
  function latest(seqs: readonly number[]): Call[] {
    const calls: Call[] = [];
    for (let index = seqs.length - 1; index >= 0 && calls.length < MAX_RUNS; index--) {
      const call = timeline.calls.bySeq.get(seqs[index] as number);
      if (call && call.origin !== 'app') calls.push(call);
    }
    return calls;
  }
  return [...(timeline.runs.get(method) ?? [])]
    .flatMap(([subject, seqs]) => (accepts(subject) ? latest(seqs) : []))
    .sort((a, b) => b.seq - a.seq)
    .slice(0, MAX_RUNS)
    .map((call) => runOf(source, call));
}

export function logOf(source: Source, seq: number): { level: string; text: string } {
  const params = nodeAt(source, { seq })?.get('params');
  const data = params?.get('data');
  const logger = params?.get('logger')?.string?.slice(0, 60);
  const text = !data ? '' : data.size > 500 ? previewOf(data.bytes, 500) : (data.string ?? compact(data));
  return { level: params?.get('level')?.string?.slice(0, 20) ?? '', text: logger ? `${logger}: ${text}` : text };
}

function logsOf(source: Source, call: Call): CallView['logs'] {
  const { timeline } = source;
  const seqs = (timeline.children.get(call.seq) ?? [])
    .slice(-LOOK_BACK)
    .filter((seq) => timeline.methods[timeline.method.get(seq)] === 'notifications/message');
  return { count: call.logs, last: Array.from(seqs.slice(-TAIL), (seq) => ({ seq, ...logOf(source, seq) })) };
}

function announcedAt(source: Source, { seq, method, origin, subject = '' }: Call): number | undefined {
  if (origin !== 'loupe' || method !== 'resources/read') return undefined;
  const { timeline } = source;
  const before = timeline.runs
    .get(method)
    ?.get(subject)
    ?.findLast((each) => each < seq && timeline.callOf(each)?.origin === 'loupe');
  for (let each = seq - 1; each > Math.max(before ?? 0, seq - LOOK_BACK); each--) {
    const isUpdate = timeline.methods[timeline.method.get(each)] === RESOURCE_UPDATED;
    if (isUpdate && isUpdateOf(nodeAt(source, { seq: each })?.get('params'), subject)) return timeline.at.get(each);
  }
  return undefined;
}

export function callView(source: Source, call: Call): CallView {
  const { timeline } = source;
  const { method, exchanges, problem, progress, task, judgement, late } = call;
  const view: CallView = {
    ...runOf(source, call),
    given: source.frame(call.seq).masked ? undefined : hashOfGiven(nodeAt(source, { seq: call.seq })?.get('params')),
    isFromBefore: !timeline.tapped && call.seq < (timeline.negotiation.steps[0] ?? 0),
    method,
    exchanges,
    problem,
    progress,
    task,
    judgement,
    viewUri: method === 'tools/call' ? timeline.catalog.listings.tools?.viewUris.get(call.subject ?? '') : undefined,
    announcedAt: announcedAt(source, call),
    masked: false,
    stderr: stderrDuring(source, call),
    logs: logsOf(source, call),
  };
  const place = late ?? call.answer;
  const found = place && nodeAt(source, place);
  const answer = late ? (found?.get('result') ?? found?.get('error')) : found;
  if (!place || !answer) return view;
  const refer = (node: typeof answer): BodyRef => refTo(source, { seq: place.seq, path: node.path });
  view.answer = refer(answer);
  view.size = timeline.size.get(place.seq);
  view.masked = source.frame(place.seq).masked ?? false;
  view.lateAfter = late && timeline.mono.get(late.seq) - timeline.mono.get(call.seq);
  if (answer.key === 'error') {
    const data = answer.get('data');
    const visit = (data?.get('elicitations')?.items ?? [])
      .slice(0, 20)
      .map((each) => ({ message: each.get('message')?.string ?? '', url: each.get('url')?.string ?? '' }));
    return {
      ...view,
      cost: { tokens: estimateTextTokens(describeError(answer)), media: 0 },
      error: { code: answer.get('code')?.number, text: describeError(answer), data: data && refer(data), visit },
    };
  }
  const structured = answer.get('structuredContent');
  return {
    ...view,
    description: answer.get('description')?.string?.slice(0, 2000),
    cost: estimateResult(answer),
    contents: contentsOf(answer, refer, call.subject),
    structured: structured && structureOf(structured, refer),
    cache: cacheHintOf(answer),
  };
}
