import { describeJudgement, type Judgement } from '@/lib/recording/judge-result';
import { maskText, type Secrets } from '@/lib/secrets/mask';
import type { ChatFinding, ModelCall } from './conversation';

export const UNCHECKED = 'output-unchecked';
const MISMATCH = 'output-schema-mismatch';
const MISSING = 'missing-structured-content';

/** A call's status as shown to the user. A result goes to the model as `ok` even if it is unchecked or a mismatch. */
export type CallLook = ModelCall['status'] | 'unchecked' | 'mismatch';

export const CALL_WORDS: Record<CallLook, string> = {
  checking: 'Checking',
  waiting: 'Waits for approval',
  running: 'Running',
  held: 'Result held',
  ok: 'OK',
  unchecked: 'Not checked',
  mismatch: 'Schema mismatch',
  'tool-error': 'Tool error',
  'rpc-error': 'JSON-RPC error',
  failed: 'Failed',
  invalid: 'Not sent',
  denied: 'Denied',
  withheld: 'Result withheld',
  cancelled: 'Cancelled',
};

/** Turns a result's judgement into findings. Each one holds the result back from the model, including "unchecked". */
export function findingsOfJudgement(judgement: Judgement | undefined, secrets: Secrets): ChatFinding[] {
  if (!judgement || judgement.status === 'ok' || judgement.status === 'tool-error') return [];
  const message = maskText(describeJudgement(judgement), secrets);
  if (judgement.status === 'unchecked') return [{ rule: UNCHECKED, severity: 'warning', message }];
  const rule = judgement.status === 'malformed' ? 'invalid-shape' : judgement.missing ? MISSING : MISMATCH;
  return [{ rule, severity: 'error', message }];
}

export function lookOf({ status, findings = [] }: ModelCall): CallLook {
  if (status !== 'ok') return status;
  if (findings.some(({ rule }) => rule === MISMATCH || rule === MISSING)) return 'mismatch';
  return findings.some(({ rule }) => rule === UNCHECKED) ? 'unchecked' : 'ok';
}
