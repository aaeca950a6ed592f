import type { TokenFacts } from '@/lib/auth/facts';
import type { AuthStep } from '@/lib/auth/steps';
import { readJson } from '@/lib/base/json/node';
import { decode, encode } from '@/lib/base/json/utf8';
import { pretty } from '@/lib/base/json/write';
import type { Problem } from '@/lib/base/problem';
import { readHead } from '@/lib/recording/http-head';
import { type AuthEvent, readLifecycle } from '@/lib/recording/lifecycle';
import type { Source } from './source';

/** A request and its response, with the frames of their heads and bodies. */
export interface AuthExchange {
  request: string;
  status?: number;
  frames: { seq: number; sent: boolean; head?: string; isJson: boolean }[];
}

export interface AuthStepView {
  seq: number;
  at: number;
  step: AuthStep;
  messages: string[];
  exchanges: AuthExchange[];
  failure?: Problem;
}

export interface AuthView {
  steps: AuthStepView[];
  /** How many earlier steps are left out. */
  earlier: number;
  /** The latest token, with its claims indented. */
  token?: TokenFacts & { dropped?: true };
}

const MAX_STEPS = 100;
const MAX_FRAMES = 60;

function eventAt(source: Source, seq: number): AuthEvent | undefined {
  const event = source.timeline.kindOf(seq) === 'lifecycle' ? readLifecycle(source.frame(seq).bytes) : undefined;
  return event?.event === 'auth' ? event : undefined;
}

/** The frames that a frame caused. */
function causedBy(source: Source, cause: number): number[] {
  const { children, root } = source.timeline;
  return [...(children.get(root.get(cause)) ?? [])]
    .filter((seq) => seq > cause)
    .slice(0, MAX_FRAMES)
    .filter((seq) => source.frame(seq).cause === cause);
}

function exchangesIn(source: Source, seqs: number[]): AuthExchange[] {
  const exchanges: AuthExchange[] = [];
  for (const seq of seqs.filter((each) => source.timeline.kindOf(each) === 'http')) {
    const { bytes, direction } = source.frame(seq);
    const text = decode(bytes.subarray(0, 16_384));
    const head = readHead(text);
    if (head?.request) exchanges.push({ request: `${head.request.method} ${head.request.url}`, frames: [] });
    const exchange = exchanges.at(-1);
    if (!exchange) continue;
    exchange.status ??= head?.status;
    const isJson = !head && !!source.reading(seq).root?.isContainer;
    exchange.frames.push({
      seq,
      sent: direction === 'out',
      head: head && text.trimEnd().replaceAll('\r\n', '\n'),
      isJson,
    });
  }
  return exchanges;
}

/** The steps of OAuth in a recording, and the token that they led to. */
export function authView(source: Source): AuthView {
  const { authSteps, at } = source.timeline;
  const view: AuthView = { steps: [], earlier: Math.max(0, authSteps.length - MAX_STEPS) };
  for (const seq of authSteps.slice(-MAX_STEPS)) {
    const caused = causedBy(source, seq);
    const events = [seq, ...caused].flatMap((each) => eventAt(source, each) ?? []);
    if (!events[0]) continue;
    const { step, challenge } = events[0];
    const refused =
      challenge && challenge.request < seq ? [challenge.request, ...causedBy(source, challenge.request)] : [];
    const failure = events.find((event) => event.failure)?.failure;
    const messages = events.filter((event) => !event.failure).map(({ message }) => message);
    view.steps.push({
      seq,
      at: at.get(seq),
      step,
      messages,
      failure,
      exchanges: exchangesIn(source, [...refused, ...caused]),
    });
    view.token = events.find((event) => event.token)?.token ?? view.token;
    if (step === 'dropped' && view.token) view.token.dropped = true;
    if (step === 'signed-out' || (step === 'refresh' && failure?.fault === 'settings')) view.token = undefined;
  }
  const claims = view.token?.claims && readJson(encode(view.token.claims));
  if (view.token && claims) view.token.claims = pretty(claims);
  return view;
}
