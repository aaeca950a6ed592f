import * as z from 'zod';
import { authStep, discoveryFacts, lapse, tokenFacts } from '@/lib/auth/facts';
import { decode } from '@/lib/base/json/utf8';
import { isPastLimit } from '@/lib/base/limits';
import { FAULTS, type Problem } from '@/lib/base/problem';

const problem: z.ZodType<Problem> = z
  .object({
    code: z.string(),
    fault: z.enum(FAULTS),
    message: z.string(),
    hint: z.string().optional(),
    evidence: z.string().optional(),
    frame: z.number().optional(),
    httpStatus: z.number().optional(),
    fix: z.object({ label: z.string(), change: z.record(z.string(), z.unknown()) }).optional(),
  })
  // Recordings of version 0.1.0 blame the server for Loupe's limits.
  .transform((stored): Problem => (isPastLimit(stored) ? { ...stored, fault: 'loupe' } : stored));

const INTERVENTIONS = ['held', 'delayed', 'forwarded', 'edited', 'answered', 'dropped', 'disconnected'] as const;
export type Intervention = (typeof INTERVENTIONS)[number];

/** What happened to the view of an MCP App, apart from the messages on its bridge. */
const VIEW_STEPS = [
  ...(['opened', 'closed', 'note', 'console', 'uncaught', 'blocked', 'silent', 'flooded'] as const),
  ...(['invalid', 'early', 'not-offered', 'not-visible', 'openai'] as const),
] as const;
export type ViewStep = (typeof VIEW_STEPS)[number];

const event = <Name extends string, Shape extends z.ZodRawShape>(name: Name, shape: Shape) =>
  z.object({ event: z.literal(name), message: z.string(), ...shape });

/** How a server's process was started. Recordings of version 0.1.0 have no `resolved` and no `variables`. */
const start = z.object({
  command: z.string(),
  args: z.array(z.string()),
  cwd: z.string(),
  /** The file that the command names, if there is one. */
  resolved: z.string().optional(),
  /** The names of all its variables. */
  variables: z.array(z.string()).optional(),
});
export type Start = z.infer<typeof start>;

/** The JSON in a lifecycle frame. */
const lifecycle = z.discriminatedUnion('event', [
  /**
   * `attempt` counts the transports or processes tried for one Connect. `joined` means that a tap missed the
   * connection's start. `as` is the host that Loupe acts as.
   */
  event('connecting', {
    transport: z.string(),
    attempt: z.number(),
    joined: z.literal(true).optional(),
    as: z.object({ host: z.string(), isHandshakeOnly: z.boolean() }).optional(),
  }),
  event('spawned', { pid: z.number(), ...start.shape }),
  /** A tap could not start its host's command. */
  event('unstarted', start.shape),
  event('exited', { code: z.number().nullable(), signal: z.string().nullable() }),
  event('connected', { revision: z.string() }),
  event('closed', { problem: problem.optional() }),
  /** Loupe stopped waiting for the call that caused this frame. */
  event('abandoned', { status: z.enum(['timeout', 'cancelled', 'failed']), problem }),
  /** The call that caused this frame failed as a probe is expected to. */
  event('fallback', {}),
  /** A step of OAuth begins or, if the frame has a cause, that step has this outcome. */
  event('auth', {
    step: authStep,
    status: z.number().optional(),
    challenge: z.object({ header: z.string().optional(), request: z.number() }).optional(),
    discovery: discoveryFacts.optional(),
    lapse: lapse.optional(),
    token: tokenFacts.optional(),
    failure: problem.optional(),
  }),
  /** A tap did this to the message that caused this frame. */
  event('intervened', { action: z.enum(INTERVENTIONS) }),
  /** A tap passed traffic on that it could not record. */
  event('gap', { frames: z.number(), bytes: z.number() }),
  /** `level` is that of console output, and `fix` is what the view's author can do about it. */
  event('view', { step: z.enum(VIEW_STEPS), level: z.string().optional(), fix: z.string().optional() }),
  /** A feature saw a rule broken outside the messages, as in a server's card. `severity` overrides the rule's. */
  event('flaw', { rule: z.string(), severity: z.enum(['error', 'warning', 'info']).optional() }),
  /**
   * Loupe verified the file that this frame's cause read against the entry of `skill`, before any mask. `failed` names
   * the check.
   */
  event('verified', { skill: z.string().optional(), failed: z.string().optional() }),
  event('note', { problem: problem.optional() }),
]);

export type Lifecycle = z.infer<typeof lifecycle>;
export type AuthEvent = Extract<Lifecycle, { event: 'auth' }>;
export type ViewEvent = Extract<Lifecycle, { event: 'view' }>;

/** An event that this version does not know reads as a note. */
export function readLifecycle(bytes: Uint8Array): Lifecycle {
  const text = decode(bytes);
  try {
    return lifecycle.parse(JSON.parse(text));
  } catch {
    return { event: 'note', message: text };
  }
}
