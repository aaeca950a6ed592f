import * as z from 'zod';
import type { ServerView } from '@/lib/api/server';
import type { Identity } from '@/lib/config/identity';
import type { Direction } from '@/lib/recording/frame';
import type { RecordingInfo } from '@/lib/recording/info';
import { MAX_CANDIDATES } from './compare/counterpart';
import type { Row } from './compare/rows';
import type { HostEntry } from './snippet';
import { tapSpans } from './spans';
import type { TappedServer } from './tapped-server';

const MAX_DELAY_MS = 600_000;

const tapRule = z
  .object({
    on: z.enum(['request', 'response']),
    /** In the traffic filter language. An empty one matches all. */
    filter: z.string().max(2000).default(''),
    enabled: z.boolean().default(true),
  })
  .and(
    z.discriminatedUnion('action', [
      z.object({ action: z.literal('hold') }),
      z.object({ action: z.literal('delay'), ms: z.number().min(0).max(MAX_DELAY_MS) }),
      z.object({ action: z.literal('error'), code: z.number().int(), message: z.string().max(10_000) }),
      z.object({ action: z.literal('disconnect') }),
    ]),
  );
/** What taps do to the messages that match. A rule that holds them is a breakpoint. */
export type TapRule = z.output<typeof tapRule>;

const decision = z.discriminatedUnion('action', [
  /** `text` replaces the message. */
  z.object({ action: z.literal('forward'), text: z.string().optional() }),
  z.object({ action: z.literal('drop') }),
  z.object({ action: z.literal('answer'), text: z.string() }),
]);
export type Decision = z.output<typeof decision>;

/** A message that waits at a breakpoint. */
export interface Held {
  id: string;
  /** The name of the message's recording. */
  name: string;
  recording?: string;
  seq?: number;
  direction: Direction;
  kind: TapRule['on'];
  method: string;
  subject?: string;
  /** The request's id, as JSON text. */
  requestId?: string;
  /** The revision that the request names in its `_meta`, which its answer must suit. */
  revision?: string;
  size: number;
}

/** A running tap. */
export interface TapView {
  pid: number;
  /** The command or URL that the tap forwards to, with secrets masked. */
  target: string;
  /** Missing if the tap cannot read the data folder, or an earlier version of Loupe started it. */
  identity?: Identity;
  /** The URL that the tap listens on, unless it is on stdio. */
  url?: string;
  /** Whether it adds the token that Loupe has for the server. */
  usesSignIn?: boolean;
  recordings: string[];
  /** Why the tap cannot record at present. */
  trouble?: string;
}

export const tapInputs = {
  taps: z.object({}),
  /** Replaces the rules. They act only while a page is open. */
  'taps/rules': z.object({ rules: z.array(tapRule).max(50) }),
  'taps/held': z.object({ held: z.string() }),
  'taps/decide': z.object({ held: z.string(), decision }),
  /** Starts a tap in front of a listed server's URL. Port 0 takes a free one. */
  'taps/start': z.object({
    server: z.string(),
    port: z.number().int().min(0).max(65535),
    usesSignIn: z.boolean().optional(),
    spans: tapSpans.optional(),
  }),
  'taps/stop': z.object({ pid: z.number() }),
  /** What a host's config needs, in order to launch a listed server through a tap. */
  'taps/entry': z.object({ server: z.string(), spans: tapSpans.optional() }),
  /** Finds the listed server that a tapped recording is of, or saves one. It starts nothing. */
  'taps/server': z.object({ recording: z.string() }),
};

export interface TapOutputs {
  /** `trouble` says why taps cannot reach this Loupe, and so cannot apply its rules. */
  taps: { taps: TapView[]; rules: TapRule[]; held: Held[]; trouble?: string };
  /** The message with its secrets masked. Missing if it is too large to edit, or not UTF-8. */
  'taps/held': { text?: string };
  'taps/start': { url: string };
  'taps/entry': HostEntry;
  'taps/server': ServerView;
}

type TapInputs = typeof tapInputs;
declare module '@/lib/api/actions' {
  interface ActionInputs extends TapInputs {}
  interface ActionOutputs extends TapOutputs {}
}

export const tapViewInputs = {
  'taps/server': z.object({ recording: z.string() }),
  /** A tapped recording beside one of Loupe's own. */
  'taps/compare': z.object({ recordings: z.array(z.string()).min(1).max(2) }),
  /** The recordings of Loupe's that may be put beside a tapped one, the likeliest first. */
  'taps/candidates': z.object({ tapped: z.string() }),
  /** For each of these in which Loupe acted as a host, words such as "as Codex". */
  'taps/acting': z.object({ recordings: z.array(z.string()).max(MAX_CANDIDATES) }),
};

interface TapViewOutputs {
  'taps/server': TappedServer & Pick<RecordingInfo, 'target' | 'server' | 'reach'>;
  'taps/compare': { rows: Row[]; acting?: string };
  'taps/candidates': { candidates: RecordingInfo[] };
  'taps/acting': Record<string, string | undefined>;
}

type TapViewInputs = typeof tapViewInputs;
declare module '@/lib/api/views' {
  interface ViewInputs extends TapViewInputs {}
  interface ViewOutputs extends TapViewOutputs {}
}
