import type { Problem } from '@/lib/base/problem';
import type { TransportName } from '@/lib/config/transports';
import type { Headers } from '@/lib/protocol/headers';
import type { Direction, SseFields } from '@/lib/recording/frame';
import type { Lifecycle } from '@/lib/recording/lifecycle';
import type { SecretList } from '@/lib/secrets/mask';
import type { Prover } from './proven-exchange';

/** An rpc frame on its way out. It is already recorded. */
export interface Outgoing {
  seq: number;
  bytes: Uint8Array;
  /** Extra headers, used only by the HTTP transports. */
  headers?: Headers;
}

/** The OAuth token for a server's own origin. */
export interface Credentials {
  readonly token: string | undefined;
  /** Set while the token is bound to a key with DPoP. */
  readonly prover: Prover | undefined;
  /**
   * The address that the server last answered from. A public server's OAuth metadata may not point to a private
   * address.
   */
  peer?: string;
  /** If the token has expired, a promise that resolves when renewing it has succeeded or failed. */
  renewal(): Promise<unknown> | undefined;
  /** Tries to replace the refused token `sent` without involving the user. Resolves to whether there is a new one. */
  replace(refusal: Problem, sent: string | undefined): Promise<boolean>;
}

/** The callbacks through which a transport reports to the client. Everything passed here is recorded at once. */
export interface Wire {
  /** Bytes that ought to be a JSON-RPC message. */
  receive(bytes: Uint8Array, cause?: number, sse?: SseFields): void;
  record(
    channel: 'stderr' | 'http',
    direction: Direction,
    bytes: Uint8Array,
    extra?: { cause?: number; masked?: true; hidden?: SecretList },
  ): number;
  event(event: Lifecycle, cause?: number): void;
  /** Reports bytes that have waited a while for their newline. They are recorded only when the line ends. */
  reportUnterminated(bytes: Uint8Array): void;
  /** Reports the HTTP status of the request that carried frame `seq`. */
  status(seq: number, status: number): void;
  /** Whether the request in frame `seq` is still unanswered, once everything received so far has been processed. */
  awaits(seq: number): Promise<boolean>;
  /** Reports that frame `seq` will get no answer. Without `seq`, it applies to every pending request. */
  fail(seq: number | undefined, problem: Problem): void;
  /** Reports that the connection ended without Loupe closing it. */
  closed(problem: Problem): void;
  readonly credentials?: Credentials;
  /** The ways in which the secrets may be written. Do not split one between two frames. */
  readonly spellings: Buffer[];
  /** Set while the store is behind with writing. Stop reading until it resolves. */
  readonly pressure: Promise<void> | undefined;
}

/** Moves bytes, and never looks inside a message. */
export interface Transport {
  readonly name: TransportName;
  readonly pid?: number;
  /** The cookies that the server has set. A request whose Cookie header is empty goes without them. */
  readonly cookieNames?: string[];
  /** Throws a ProblemError. */
  open(): Promise<void>;
  /** Resolves when the frame has been delivered or has failed, and never rejects. */
  send(outgoing: Outgoing): Promise<void>;
  /** Closes the response stream of frame `seq`. */
  abort?(seq: number): void;
  /** Opens the stream for messages that the server starts. */
  listen?(headers: Headers): void;
  /** What is known about why the server has not answered. */
  explainSilence?(): Partial<Pick<Problem, 'message' | 'hint' | 'evidence'>>;
  /** Closes a transport that timed out, and says what the closing showed about why. */
  explainByClosing?(): Promise<Pick<Problem, 'message' | 'hint'> | undefined>;
  close(): Promise<void>;
}

/** Pauses a stream while the store is behind with writing. */
export function pauseWhileStoreIsBehind(wire: Wire, stream: { pause(): unknown; resume(): unknown }): void {
  if (!wire.pressure) return;
  stream.pause();
  void wire.pressure.then(() => stream.resume());
}
