import { formatDuration, plural } from '@/lib/base/format';
import { compact, pretty } from '@/lib/base/json/write';
import type { Problem } from '@/lib/base/problem';
import { findingsView } from '@/lib/findings/view';
import { describerOf, LIST_KINDS, LISTS, type ListKind } from '@/lib/protocol/lists';
import { isFailure } from '@/lib/recording/call';
import { DIRECTIONS } from '@/lib/recording/frame';
import { describeJudgement } from '@/lib/recording/judge-result';
import { clipped } from '@/lib/rules/rule';
import { findingLine } from '@/lib/suite/report';
import { callView } from '@/lib/views/call';
import { catalogView, overviewOf, summaryOf } from '@/lib/views/overview';
import { withoutColours } from '@/lib/views/preview';
import { rowOf } from '@/lib/views/row';
import { nodeAt, requireNode, type Source } from '@/lib/views/source';
import { describeProblem, oneLine } from '@/proxy/core/cli/terminal';
import { type Answer, pageOf } from './answer';
import type { MaskedRecording } from './masked-recordings';

const RESULT_CHARS = 4000;
const QUESTION_CHARS = 1500;
const LINE_CHARS = 300;
const MAX_LINES = 5;

const short = (text: string, length = LINE_CHARS): string => clipped(oneLine(text), length);

/** The evidence is a server's last words, so its end is what is kept. */
export const problemText = ({ evidence, ...problem }: Problem, mask: (text: string) => string): string =>
  clipped(mask(describeProblem({ ...problem, evidence: evidence && mask(evidence).slice(-2000) })), RESULT_CHARS);

export function describeConnection({ source, mask }: MaskedRecording): Answer {
  const { agreed, server, counts } = summaryOf(source);
  const { instructions } = overviewOf(source);
  const lists = LIST_KINDS.flatMap((kind) =>
    counts[kind] === undefined ? [] : plural(counts[kind], LISTS[kind].noun),
  );
  const failures = LIST_KINDS.flatMap((kind) => catalogView(source, kind).failure ?? []);
  const lines = [
    `${server?.name ?? 'A server without a name'} ${server?.version ?? ''}, speaking ${agreed}`,
    ...failures,
    ...(instructions ? [`instructions: ${instructions}`] : []),
  ];
  return {
    says: lists.length > 0 ? `It lists ${lists.join(', ')}.` : 'It has listed nothing.',
    quotes: lines.map((line) => short(mask(line), 1000)).join('\n'),
  };
}

/** The arguments of a tool or a prompt, with `?` after those that are optional. */
function signatureOf(source: Source, place: Parameters<typeof requireNode>[1]): string {
  const item = requireNode(source, place);
  const required = item.get('inputSchema', 'required')?.items.map(({ string }) => string) ?? [];
  const names = [
    ...(item.get('inputSchema', 'properties')?.members ?? []).map(({ key }) => [key, required.includes(key)]),
    ...(item.get('arguments')?.items ?? []).map((each) => [each.get('name')?.string, each.get('required')?.isTrue]),
  ];
  return names.length > 0 ? `(${names.map(([name, isRequired]) => `${name}${isRequired ? '' : '?'}`).join(', ')})` : '';
}

export function describeList(
  { source, mask }: MaskedRecording,
  kind: ListKind,
  name?: string,
  offset?: number,
): Answer {
  const { items, failure, seq } = catalogView(source, kind);
  const { noun } = LISTS[kind];
  const failed = failure ? [short(mask(failure), 1000)] : [];
  const isError = failure !== undefined;
  const says = `${isError ? 'The listing failed or is incomplete. Loupe has ' : ''}${plural(items.length, noun)} (frame ${seq}).`;
  if (name) {
    const named = items.filter(({ key }) => mask(key) === name).map(({ place }) => pretty(requireNode(source, place)));
    if (named.length === 0) return { says: `${says} None has that name.`, quotes: failed[0], isError: true };
    return {
      says: `The ${noun} as the server defines it:`,
      isError,
      ...pageOf([...failed, ...named].join('\n'), offset),
    };
  }
  const lines = items.map(({ key, flaw, excluded, place }) => {
    const about = flaw ?? excluded;
    const description = describerOf(kind, requireNode(source, place))?.get('description')?.string ?? '';
    return `${short(mask(key) + signatureOf(source, place))}  ${short(about ? `(${mask(about)})` : description, 160)}`.trimEnd();
  });
  return {
    says: `${says} Give "name" for a whole definition.`,
    isError,
    ...pageOf([...failed, ...lines].join('\n'), offset),
  };
}

/** A call's verdict and answer, with what else a developer would look at: questions, findings, logs and stderr. */
export function describeCall({ source, mask }: MaskedRecording, seq: number): Answer {
  const { timeline } = source;
  const call = timeline.callOf(seq);
  if (!call) throw new Error(`Frame ${seq} is not part of a call.`);
  const { status, duration, answer, problem, judgement, stderr, logs } = callView(source, call);
  const node = answer && nodeAt(source, answer);
  const result = node ? compact(node) : '';
  const { findings } = findingsView(source, { row: { seq, grain: 'calls' }, limit: MAX_LINES });
  const questions = [...(timeline.children.get(call.seq)?.slice(0, 1000) ?? [])].flatMap((child) => {
    const kind = timeline.kindOf(child);
    const isIncoming = DIRECTIONS[timeline.direction.get(child)] === 'in';
    const root = isIncoming && (kind === 'request' || kind === 'response') ? nodeAt(source, { seq: child }) : undefined;
    const question = kind === 'request' ? root : root?.get('result', 'inputRequests');
    return question ? [`asked in frame ${child}: ${short(compact(question), QUESTION_CHARS)}`] : [];
  });
  // A line of stdout that is no message belongs to no call, but the call that was running is the likely cause.
  const strays = [...timeline.faults].filter((each) => each > seq && each < (call.end ?? 0)).slice(0, MAX_LINES);
  const lines = [
    ...(problem ? [problemText(problem, mask)] : []),
    ...(judgement && judgement.status !== 'ok' ? [short(mask(describeJudgement(judgement)), 1000)] : []),
    ...(node ? [`${node.key}: ${clipped(result, RESULT_CHARS)}`] : []),
    ...questions.slice(0, 2),
    ...strays.map((each) => short(`fault meanwhile, in frame ${each}: ${mask(rowOf(source, each, 'frames').preview)}`)),
    ...findings
      .filter(({ severity }) => severity !== 'info')
      .slice(0, MAX_LINES)
      .map((each) => short(mask(findingLine(each)))),
    ...logs.last.slice(-MAX_LINES).map(({ level, text }) => short(`log ${level}: ${text}`)),
    ...stderr.slice(-MAX_LINES).map((line) => short(`stderr: ${withoutColours(line)}`)),
  ];
  const more = [
    result.length > RESULT_CHARS && `The answer is cut: the frame tool has all of frame ${answer?.seq}.`,
    Math.max(logs.count, stderr.length) > MAX_LINES &&
      `Only the last lines of logs and stderr are here: traffic with the grain "frames" has the rest.`,
  ];
  const time = duration === undefined ? '' : ` in ${formatDuration(duration)}`;
  return {
    says: `Status: ${status}${time}. Request: frame ${call.seq}${answer ? `, answer: frame ${answer.seq}` : ''}.`,
    quotes: lines.join('\n'),
    next: more.filter(Boolean).join(' '),
    isError: isFailure(status),
  };
}
