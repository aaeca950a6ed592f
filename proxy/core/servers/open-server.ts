import { type Problem, ProblemError, problemOf } from '@/lib/base/problem';
import { targetOf } from '@/lib/config/describe';
import type { Identity } from '@/lib/config/identity';
import { maskConfig } from '@/lib/secrets/configured';
import { Client } from '@/proxy/core/client/client';
import type { Connection } from '@/proxy/core/client/connection';
import { identify, type Target } from '@/proxy/core/store/identity';
import { nowhere, Recorder, type Recording } from '@/proxy/core/store/recorder';
import type { Store } from '@/proxy/core/store/store';
import { preloadTransport } from '@/proxy/core/transports';
import { backoffMs, wait } from '@/proxy/core/transports/backoff';
import { eraMemoryIn } from './eras';

/** A connection that lasted this long counts as a recovery, and the backoff starts over. */
const STABLE_MS = 10_000;

interface OpenOptions {
  /** The data folder, which holds the tokens. */
  home: string;
  /** Where frames and the server's era are kept. Without it, neither is. */
  store?: Store;
  source: 'page' | 'command';
  /** Wraps the recording that the client writes to, so that the caller sees the frames too. */
  observe?(recording: Recording): Recording;
  /** Given for a server in the page's list. For any other, the identity is derived from the settings. */
  identity?: Identity;
  /** Lets `connect` start the process while the store opens. It is then `connect` that throws if the store refuses. */
  startsAtOnce?: boolean;
}

export interface ConnectOptions {
  signal?: AbortSignal;
  /** Runs before each attempt, and fails it by throwing. */
  prepare?(): Promise<void>;
  /** How many times to retry a remote server. */
  retries?: number;
  /** Why the last connection ended. Set when this is an automatic reconnect. */
  lost?: Problem;
  /** Called before each wait for another attempt. */
  onRetry?(problem: Problem): void;
}

/** A server's client and its recording, over any number of connections. */
export class OpenServer {
  private retried = 0;
  private connectedAt = 0;

  constructor(
    readonly identity: Identity,
    readonly client: Client,
    readonly recorder: Recorder | undefined,
  ) {}

  /** Connects, with Loupe's only retry loop. Throws a ProblemError, or the signal's reason. Calls must not overlap. */
  async connect({ signal, prepare, retries = 0, lost, onRetry }: ConnectOptions = {}): Promise<Connection> {
    if (!lost || performance.now() - this.connectedAt > STABLE_MS) this.retried = 0;
    for (let problem = lost; ; ) {
      if (problem) {
        if (!this.mayRetry(problem, retries)) throw new ProblemError(problem);
        onRetry?.(problem);
        const isPrompt = problem.code === 'session-lost' && this.retried === 0;
        await wait(isPrompt ? 0 : backoffMs(this.retried), signal ?? new AbortController().signal);
        this.retried++;
      }
      try {
        signal?.throwIfAborted();
        await prepare?.();
        signal?.throwIfAborted();
        const connection = await this.client.connect();
        this.connectedAt = performance.now();
        return connection;
      } catch (error) {
        if (signal?.aborted) throw error;
        await this.client.gate;
        problem = problemOf(error);
      }
    }
  }

  /** Leaves no process behind and no frame unrecorded. Throws if the last frames could not be stored. */
  async close(): Promise<void> {
    await this.client.close();
    await this.recorder?.end().catch(async (error: unknown) => {
      await this.client.gate;
      throw error;
    });
  }

  /** A stdio server is never retried, since restarting it automatically could hide a crash. */
  private mayRetry({ code }: Problem, retries: number): boolean {
    return this.client.context.config.transport !== 'stdio' && code !== 'sign-in' && this.retried < retries;
  }
}

/** Starts a server's recording and makes its client. Nothing is launched or contacted before `connect`. */
export async function openServer(config: Target, options: OpenOptions): Promise<OpenServer> {
  preloadTransport(config);
  const { home, store, source, identity = identify(home, config) } = options;
  const info = { ...identity, name: config.name, target: targetOf(maskConfig(config)), source };
  const recorder = store && new Recorder(store, info);
  const opened = recorder?.open();
  opened?.catch(() => {});
  if (!options.startsAtOnce) await opened;
  const eras = store ? eraMemoryIn(store.home, identity) : { recall: () => undefined, keep() {} };
  const recording = recorder ?? nowhere();
  const client = new Client(config, options.observe?.(recording) ?? recording, eras, home, identity);
  client.gate = opened;
  return new OpenServer(identity, client, recorder);
}
