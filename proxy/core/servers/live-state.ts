import type { PendingInput, ServerView } from '@/lib/api/server';
import type { Problem } from '@/lib/base/problem';
import { maskText, type Secrets } from '@/lib/secrets/mask';
import type { InputQueue } from '@/proxy/core/client/input-queue';

/** The part of a server's view that comes from its connection and not from its settings. */
export type LiveState = Pick<
  ServerView,
  | 'status'
  | 'recording'
  | 'revision'
  | 'pid'
  | 'problem'
  | 'signInUrl'
  | 'pending'
  | 'subscriptions'
  | 'logLevel'
  | 'watching'
  | 'reruns'
  | 'heldRerun'
>;

export const NEVER_CONNECTED: LiveState = { status: 'disconnected', pending: [], subscriptions: [], reruns: [] };

export const maskProblem = (problem: Problem, secrets: Secrets): Problem =>
  JSON.parse(JSON.stringify(problem, (_, value) => (typeof value === 'string' ? maskText(value, secrets) : value)));

/** The open questions, each with its place in the recording. */
export const pendingIn = ({ pending }: InputQueue, recording: string): PendingInput[] =>
  [...pending.values()].map(({ id, method, params, place: { seq } }) => ({
    id,
    method,
    seq,
    params: params && { recording, seq, path: params.path },
  }));
