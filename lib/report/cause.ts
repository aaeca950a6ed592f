import { formatDuration } from '@/lib/base/format';
import type { Problem } from '@/lib/base/problem';
import { describeError } from '@/lib/protocol/outcome';
import { type Call, type CallStatus, isFailure } from '@/lib/recording/call';
import type { Finding } from '@/lib/rules/finding';
import { withoutColours } from '@/lib/views/preview';
import type { Source } from '@/lib/views/source';
import { type Mask, maskedJson } from './evidence';
import { plainName } from './markdown';
import type { Subject } from './subject';

const OUTCOMES: Record<CallStatus, string> = {
  'rpc-error': 'failed with a JSON-RPC error',
  'tool-error': 'returned a tool error',
  mismatch: 'returned a result that breaks its output schema',
  malformed: 'returned a malformed result',
  timeout: 'timed out',
  cancelled: 'was cancelled',
  failed: 'failed',
  pending: 'has no answer',
  input: 'waits for input',
  listening: 'is listening',
  checking: 'returned a result that was not checked',
  unchecked: 'returned a result that was not checked',
  expected: 'was refused, as a probe may be',
  ok: 'succeeded',
};
/** For a call whose own status is not the failure. */
const FAILURES = {
  step: "failed a suite's step",
  accepted: 'accepted arguments that break its input schema',
  case: 'was answered, and then the server failed',
  arrival: 'had a problem',
};
const MAX_VIOLATIONS = 10;

/** The heading. A server's words are in it only if they are a plain name. */
export function titleOf(subject: Subject, mask: Mask): string {
  const name = (text: string | undefined): string | undefined => text && plainName(mask(text));
  switch (subject.kind) {
    case 'call': {
      const { method, subject: item, status } = subject.call;
      const kind = subject.failure?.kind;
      const outcome = kind && (kind === 'accepted' || !isFailure(status)) ? FAILURES[kind] : OUTCOMES[status];
      return [name(method) ?? 'A request', name(item), outcome].filter(Boolean).join(' ');
    }
    case 'finding': {
      const { rule, severity, subject: item } = subject.finding;
      const word = { error: 'Error', warning: 'Warning', info: 'Advice' }[severity];
      return [`${word}: ${plainName(rule)}`, name(item)].filter(Boolean).join(' in ');
    }
    case 'arrival':
      return [name(subject.call?.method) ?? 'A subscription', name(subject.call?.subject), FAILURES.arrival]
        .filter(Boolean)
        .join(' ');
    case 'connection':
      return subject.isBuild ? "The server's build failed" : 'The connection to the server failed';
    case 'nothing':
      return 'No failure was found in this recording';
  }
}

function ofProblem({ code, message, hint, evidence }: Problem, hasStderr: boolean, mask: Mask): string[] {
  // The section on stderr has only the last lines, and a build's first error may be far above them.
  const isRepeated = hasStderr && code !== 'build';
  return [message, hint, isRepeated ? undefined : evidence].flatMap((text) => (text ? mask(withoutColours(text)) : []));
}

function ofCall(source: Source, call: Call, mask: Mask): string[] {
  const { answer, judgement, late } = call;
  const node = answer && maskedJson(source, answer.seq, mask)?.at(answer.path);
  const lines: string[] = [];
  if (node && call.status === 'rpc-error') lines.push(describeError(node));
  if (judgement?.status === 'tool-error')
    lines.push(
      'The tool ran, and reported an error (isError).',
      ...(node?.get('content')?.items ?? []).flatMap((item) => item.get('text')?.string ?? []),
    );
  if (judgement && 'reason' in judgement) lines.push(mask(judgement.reason));
  if (judgement?.status === 'mismatch')
    lines.push(
      ...judgement.violations
        .slice(0, MAX_VIOLATIONS)
        .map(({ pointer, message }) => mask(`structuredContent${pointer}: ${message}`)),
    );
  const { mono } = source.timeline;
  if (late) lines.push(`An answer came ${formatDuration(mono.get(late.seq) - mono.get(call.seq))} after the request.`);
  return lines;
}

function ofFinding({ message, path, count, fix, link, heuristic }: Finding, mask: Mask): string[] {
  const lines = [
    message,
    path && `At: ${path}`,
    count > 1 && `Seen ${count} times.`,
    heuristic && 'This rule is a guess.',
    fix && `Fix: ${fix}`,
    link && `See: ${link}`,
  ];
  return lines.flatMap((line) => (line ? mask(line) : []));
}

/** The cause, masked. It may hold a server's words. */
export function causeOf(source: Source, subject: Subject, hasStderr: boolean, mask: Mask): string[] {
  switch (subject.kind) {
    case 'call': {
      const { problem } = subject.call;
      const own = [...(problem ? ofProblem(problem, hasStderr, mask) : []), ...ofCall(source, subject.call, mask)];
      return [...new Set([...(subject.failure?.lines ?? []).map(mask), ...own])];
    }
    case 'finding':
      return [subject.finding, ...(subject.others ?? [])].flatMap((finding) => ofFinding(finding, mask));
    case 'arrival':
      return subject.lines.map(mask);
    case 'connection':
      return ofProblem(subject.problem, hasStderr, mask);
    case 'nothing':
      return [];
  }
}
