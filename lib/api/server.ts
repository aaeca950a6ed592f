import type { Problem } from '@/lib/base/problem';
import type { Identity } from '@/lib/config/identity';
import type { ServerConfig } from '@/lib/config/server';
import type { QuestionMethod } from '@/lib/protocol/capabilities';
import type { LogLevel } from '@/lib/protocol/log-levels';
import type { Revision } from '@/lib/protocol/revisions';
import type { BodyRef } from '@/lib/recording/call';

export type ConnectionStatus = 'disconnected' | 'connecting' | 'connected' | 'reconnecting' | 'failed';

/** A request from the server that is waiting for the user's answer. */
export interface PendingInput {
  id: number;
  method: QuestionMethod;
  /** The request's params, if it has any. */
  params?: BodyRef;
  /** The frame that holds the request. */
  seq: number;
}

/** A tool, prompt, resource or template, by the method that exercises it and its name. */
export interface CallName {
  method: string;
  item: string;
}

/** A server and the state of its connection. Secrets are masked. */
export interface ServerView extends ServerConfig {
  id: string;
  /** Compare it with a recording's or a tap's by `isSameServer`. */
  identity: Identity;
  /** Whether Loupe holds OAuth tokens for the server. */
  signedIn: boolean;
  /** False for a server that was named on the command line. */
  saved: boolean;
  /** The environment variables, inputs and files that its imported config read. */
  variables: string[];
  /** A hash of what would be started or contacted. Pass it as `approve` once the user has seen the config. */
  fingerprint: string;
  approved: boolean;
  status: ConnectionStatus;
  /** The recording of its connections in this run of Loupe. */
  recording?: string;
  revision?: Revision;
  pid?: number;
  problem?: Problem;
  /** The URL where the user must sign in, while Loupe is waiting for that. */
  signInUrl?: string;
  pending: PendingInput[];
  subscriptions: string[];
  logLevel?: LogLevel;
  /** A description of the files being watched. */
  watching?: string;
  /** The calls that are made again after each restart. */
  /** `params` is the start of what would be sent, once the call has been made. */
  reruns: (CallName & { params?: string })[];
  /** Why the last restart reran nothing, while the reruns are on offer. */
  heldRerun?: string;
}

/** A message on the page's WebSocket, which says what to fetch again. It never carries frames. */
export interface News {
  servers?: true;
  /** A recording was added, renamed, ended or deleted. */
  recordings?: true;
  /** A live recording has more frames in the store. */
  grown?: true;
  /** The recordings that changed, with the number of frames that each has now. */
  frames?: Record<string, number>;
  /** The recordings whose catalog changed. */
  catalogs?: string[];
  /** The actions whose answers changed. */
  actions?: string[];
  /** The drafts that changed, with the revision that each has now. */
  drafts?: Record<string, string>;
}

/** The WebSocket's subprotocol. A second subprotocol, `token.TOKEN`, authorises the connection. */
export const NEWS_PROTOCOL = 'mcp-loupe';
