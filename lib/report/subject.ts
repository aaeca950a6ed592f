import type { Reported } from '@/lib/api/reported';
import type { Problem } from '@/lib/base/problem';
import { META } from '@/lib/protocol/meta';
import { methodOf } from '@/lib/protocol/methods';
import { type Call, isFailure } from '@/lib/recording/call';
import { readLifecycle } from '@/lib/recording/lifecycle';
import type { Finding } from '@/lib/rules/finding';
import { worstFirst } from '@/lib/rules/severity';
import { nodeAt, type Source } from '@/lib/views/source';
import { type Nearness, nearestCall } from './nearest-call';

/** What a report is about. `seq` is the frame that shows it. */
export type Subject = { seq: number } & (
  | { kind: 'call'; call: Call; failure?: Reported['failure'] }
  /**
   * `others` are a host's further findings on the same tool or result. `nearness` is set if the frame is not part of
   * `call`, and only came near it.
   */
  | { kind: 'finding'; finding: Finding; others?: Finding[]; call?: Call; nearness?: Nearness }
  | { kind: 'arrival'; lines: string[]; call?: Call }
  | { kind: 'connection'; problem: Problem; isBuild?: true; call?: undefined }
  | { kind: 'nothing'; call?: undefined }
);

const ofCall = (call: Call, failure?: Reported['failure']): Subject => ({
  kind: 'call',
  call,
  failure,
  seq: call.end ?? call.seq,
});

/** The request whose stream a notification came on. */
function streamOf(source: Source, seq: number): Call | undefined {
  if (source.timeline.kindOf(seq) !== 'notification') return undefined;
  const id = nodeAt(source, { seq })?.get('params', '_meta', META.subscriptionId)?.text;
  if (id === undefined) return undefined;
  const { connection } = source.frame(seq);
  return [...source.timeline.calls.bySeq.values()].findLast(
    (call) =>
      call.seq < seq &&
      methodOf(call.method)?.staysOpen &&
      source.frame(call.seq).connection === connection &&
      nodeAt(source, { seq: call.seq })?.get('id')?.text === id,
  );
}

const callAround = (source: Source, seq: number): Call | undefined =>
  source.timeline.callOf(seq) ?? streamOf(source, seq);

function ofFinding(source: Source, finding: Finding, others?: Finding[]): Subject {
  const { frame: seq, rule } = finding;
  const call = callAround(source, seq);
  // An event comes of a subscription, whatever call is running.
  const nearest = call || rule.startsWith('event-') ? undefined : nearestCall(source, seq);
  return { kind: 'finding', finding, others, seq, call, ...nearest };
}

function ofConnection(source: Source, seq: number): Subject | undefined {
  const event = source.timeline.kindOf(seq) === 'lifecycle' ? readLifecycle(source.frame(seq).bytes) : undefined;
  // Of the notes between connections, only a build's has a problem.
  if (event?.event === 'note' && event.problem && source.frame(seq).connection === 0)
    return { kind: 'connection', problem: event.problem, isBuild: true, seq };
  return event?.event === 'closed' && event.problem ? { kind: 'connection', problem: event.problem, seq } : undefined;
}

/** A build that failed, if no connection has been tried since. */
function failedBuild(source: Source): Subject | undefined {
  for (let seq = source.timeline.count; seq > 0 && source.frame(seq).connection === 0; seq--) {
    const subject = ofConnection(source, seq);
    if (subject?.kind === 'connection' && subject.isBuild) return subject;
  }
  return undefined;
}

/** The latest call or connection that failed. What Loupe asked by itself, such as the probes of `check`, comes last. */
function latestFailure(source: Source, [worst]: Finding[]): Subject {
  const { timeline } = source;
  const calls = [...timeline.calls.bySeq.values()];
  const failed = calls.filter(({ status, problem }) => isFailure(status) && problem?.fault !== 'user');
  const call = failed.findLast(({ origin }) => origin !== 'loupe');
  let connection: Subject | undefined;
  if (timeline.negotiation.problem)
    for (const seq of [...timeline.faults].reverse()) connection ??= ofConnection(source, seq);
  // A call that the connection's end cut short is the better evidence, since it can be made again.
  if (call && (!connection || call.problem?.message === timeline.negotiation.problem?.message)) return ofCall(call);
  if (connection) return connection;
  if (worst && worst.severity !== 'info') return ofFinding(source, worst);
  const other =
    calls.findLast(({ status, origin }) => origin !== 'loupe' && (status === 'pending' || status === 'cancelled')) ??
    failed.at(-1);
  return other ? ofCall(other) : { kind: 'nothing', seq: timeline.count };
}

/** A repeat is folded into its first occurrence, so a finding can be on a frame that it does not name. */
function findingsOn(source: Source, findings: Finding[], seq: number, grain: 'frames' | 'calls'): Finding[] {
  const keyOf = (frame: number): number => (grain === 'calls' ? source.timeline.root.get(frame) : frame);
  const named = findings.filter(({ frame }) => keyOf(frame) === keyOf(seq));
  return worstFirst([...named, ...source.review.findings.on(keyOf(seq), grain)]);
}

function ofRule(source: Source, findings: Finding[], { frame, rule, path, subject }: Reported): Subject {
  const here =
    frame === undefined
      ? findings
      : (['frames', 'calls'] as const).flatMap((grain) => findingsOn(source, findings, frame, grain));
  const fitting = here.filter((each) => each.rule === rule && (path === undefined || each.path === path));
  const finding = fitting.find((each) => each.subject === subject) ?? fitting[0];
  if (finding) return ofFinding(source, finding);
  const rules = [...new Set(here.map((each) => each.rule))].join(', ');
  throw new Error(
    `${frame ? `Frame ${frame}` : 'The recording'} has no finding of the rule "${rule}".${rules && ` It has ${rules}.`}`,
  );
}

/** A call's own failure, or else what is wrong with the frame or its call. */
function ofFrame(source: Source, findings: Finding[], frame: number): Subject | undefined {
  const call = source.timeline.callOf(frame);
  const hasFailed = call && isFailure(call.status);
  if (hasFailed && (frame === call.seq || frame === call.end)) return ofCall(call);
  const here = [
    ...findingsOn(source, findings, frame, 'frames'),
    ...(hasFailed ? [] : findingsOn(source, findings, frame, 'calls')),
  ];
  const finding = here.find(({ severity }) => !call || severity !== 'info');
  return finding ? ofFinding(source, finding) : call ? ofCall(call) : ofConnection(source, frame);
}

/** `findings` come worst first, and with `host` they are that host's. Throws if there is no such frame or finding. */
export function subjectFor(source: Source, findings: Finding[], choice: Reported): Subject {
  const { timeline } = source;
  const { frame, rule, host, failure } = choice;
  if (frame !== undefined && frame > timeline.count)
    throw new Error(`The recording has no frame ${frame}: it ends at ${timeline.count}.`);
  const first = host && findings.find((each) => rule === undefined || each.rule === rule);
  if (first) {
    const isBeside = (each: Finding): boolean =>
      each !== first && each.frame === first.frame && each.path === first.path;
    return ofFinding(source, first, findings.filter(isBeside));
  }
  if (rule !== undefined) return ofRule(source, findings, choice);
  if (frame === undefined) return failedBuild(source) ?? latestFailure(source, findings);
  const call = callAround(source, frame);
  if (failure?.kind === 'arrival') return { kind: 'arrival', lines: failure.lines, seq: frame, call };
  const subject = failure && call ? ofCall(call, failure) : ofFrame(source, findings, frame);
  if (!subject) throw new Error(`Frame ${frame} is not part of a call, and has no finding.`);
  return subject;
}
