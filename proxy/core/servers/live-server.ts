import { EventEmitter, once } from 'node:events';
import type { ConnectionStatus, PendingInput } from '@/lib/api/server';
import { type Problem, ProblemError, problemOf } from '@/lib/base/problem';
import type { Identity } from '@/lib/config/identity';
import type { ServerConfig } from '@/lib/config/server';
import type { LogLevel } from '@/lib/protocol/log-levels';
import { allSecretsOf, secretsOf } from '@/lib/secrets/configured';
import type { Secrets } from '@/lib/secrets/mask';
import type { Authorizer } from '@/proxy/core/auth/authorizer';
import type { Client } from '@/proxy/core/client/client';
import type { Connection } from '@/proxy/core/client/connection';
import { CatalogRefresher } from '@/proxy/core/client/follower';
import { type Recorder, recordEvent } from '@/proxy/core/store/recorder';
import type { Store } from '@/proxy/core/store/store';
import type { Activity } from '@/proxy/core/watch/authorship';
import { BETWEEN_CONNECTIONS, runBuild } from '@/proxy/core/watch/build';
import type { Watcher, WatcherEvents } from '@/proxy/core/watch/watcher';
import { type LiveState, maskProblem, pendingIn } from './live-state';
import { type ConnectOptions, type OpenServer, openServer } from './open-server';
import { Reruns, type SentCalls } from './reruns';

const MAX_RECONNECTS = 60;

/** A server that the page has connected in this run: its recording, its connection and its subscriptions. */
export class LiveServer {
  status: ConnectionStatus = 'disconnected';
  readonly reruns: Reruns;
  watcher?: Watcher;
  /** The settings that the user last connected with. Unset once they disconnect. */
  private config?: ServerConfig;
  /** The settings as they now are, for Watch to restart with. Throws a ProblemError if they may not be used. */
  private latest?: () => ServerConfig;
  /** Resolves once the last `setWatch` has taken effect. */
  private watchReady: Promise<unknown> = Promise.resolve();
  private problem?: Problem;
  private signInUrl?: string;
  private opened?: OpenServer;
  private refresher?: CatalogRefresher;
  private pending: PendingInput[] = [];
  private readonly subscriptions = new Set<string>();
  private logLevel?: LogLevel = 'debug';
  /** Aborted when the user connects or disconnects anew. */
  private intent = new AbortController();
  private turn: Promise<void> = Promise.resolve();
  private readonly events = new EventEmitter<{ status: [] }>().setMaxListeners(0);

  constructor(
    readonly identity: Identity,
    private readonly store: Store,
    private readonly changed: () => void,
    private readonly source: 'page' | 'command',
    /** Called each time the server has connected and its lists have been read, unless reruns are spared. */
    readonly onReady = new Set<() => void>(),
  ) {
    this.reruns = new Reruns(onReady, changed);
  }

  get state(): LiveState {
    const { status, problem, pending, logLevel, client } = this;
    return {
      status,
      problem,
      pending,
      logLevel,
      recording: this.recorder?.id,
      revision: client?.connection?.session.revision,
      pid: client?.pid,
      signInUrl: this.signInUrl,
      subscriptions: [...this.subscriptions],
      watching: this.watcher?.label,
      ...this.reruns.state(() => this.secrets),
    };
  }

  get secrets(): Secrets {
    return this.client ? secretsOf(this.client.context.config) : new Map();
  }

  /** Throws unless a call can be made and recorded. */
  get connection(): Connection {
    if (this.store.trouble) throw new Error(this.store.trouble);
    const connection = this.client?.connection;
    if (!connection) throw new Error('The server is not connected.');
    return connection;
  }

  /** The authorizer for the settings that were last connected, since those are the ones that the user has approved. */
  get auth(): Authorizer {
    if (!this.client || !this.config) throw new Error('Connect to the server first.');
    return this.client.context.auth;
  }

  /** Resolves to the URL that the user must open, if any. Once signed in, it reconnects or fetches the lists again. */
  async signIn(): Promise<string | undefined> {
    const { auth } = this;
    await auth.stop();
    const wait = (url: string | undefined): void => {
      this.signInUrl = url;
      this.changed();
    };
    return new Promise((resolve, reject) => {
      const prompt = (url: string): void => {
        wait(url);
        resolve(url);
      };
      const signedIn = (): void => {
        resolve(undefined);
        if (this.refresher) void this.refresher.listAll();
        else if (this.config) void this.restart(this.config);
      };
      const failed = (error: unknown): void => {
        const problem = problemOf(error);
        if (this.status === 'failed' && problem.code !== 'cancelled')
          this.set('failed', { ...problem, code: 'sign-in' });
        reject(error);
      };
      void auth
        .signIn(prompt)
        .finally(() => wait(undefined))
        .then(signedIn, failed);
    });
  }

  /** Revokes the tokens and records that, even while disconnected. A server that was connected is reconnected. */
  async signOut(settings: ServerConfig): Promise<void> {
    const { config } = this;
    let opening: Promise<OpenServer> | undefined;
    // Disconnect first, because ending the session needs the token.
    await this.begin('disconnected', async () => {
      opening = this.opened ? undefined : this.open(settings);
      await opening?.catch(() => {});
    });
    const auth = (this.opened ?? (await opening))?.client.context.auth;
    if (!config) auth?.use(settings);
    await auth?.signOut().finally(this.changed);
    if (config && config === this.config) await this.restart(config);
  }

  connect(config: ServerConfig, latest?: () => ServerConfig): Promise<void> {
    this.config = config;
    this.latest = latest;
    void this.setWatch(config.watch ?? false);
    return this.restart(config);
  }

  /** Waits for the current connection attempt. Throws its problem if it failed, or an AbortError. */
  async whenConnected(signal: AbortSignal): Promise<Connection> {
    while (this.status === 'connecting') await once(this.events, 'status', { signal });
    if (this.status !== 'connected' && this.problem) throw new ProblemError(this.problem);
    return this.connection;
  }

  /** Reconnects with the last settings, and retries a remote server `retries` times. Throws like `whenConnected`. */
  async reconnect(retries: number, signal: AbortSignal): Promise<Connection> {
    if (this.config) void this.restart(this.config, retries);
    while (this.status === 'connecting' || this.status === 'reconnecting')
      await once(this.events, 'status', { signal });
    return this.whenConnected(signal);
  }

  /** Watches as these settings say, unless the server is disconnected. Resolves once changes are noticed. */
  async setWatch(on: boolean, settings = this.config): Promise<void> {
    if (!on || !this.config || settings?.transport !== 'stdio') {
      this.watchReady = Promise.resolve();
      this.watcher?.close();
      this.watcher = undefined;
      return this.changed();
    }
    const events: WatcherEvents = {
      restart: (change, byAuthor) => this.restartForWatch(change, byAuthor),
      note: (message) => this.note(message),
      isNamed: (name) => this.reruns.mention(name),
      isOwn: ({ name }) => name === this.config?.name,
      hasReruns: () => this.reruns.wouldRepeat(),
    };
    const ready: Promise<unknown> = import('@/proxy/core/watch/watcher').then(({ Watcher }) => {
      if (this.watchReady !== ready) return undefined;
      this.watcher = new Watcher(settings, this.store.home, events, this.watcher);
      if (this.status === 'failed') this.watcher.serverIsDown();
      this.changed();
      return this.watcher.ready;
    });
    this.watchReady = ready;
    await ready;
  }

  disconnect(): Promise<void> {
    this.config = undefined;
    void this.setWatch(false);
    return this.begin('disconnected', async () => {});
  }

  /** Disconnects and closes the recording. The next connection starts a new one. */
  async end(): Promise<void> {
    await this.disconnect();
    const { recorder } = this;
    this.opened = undefined;
    this.changed();
    await recorder?.end();
  }

  /** Resolves when all its traffic so far is on disk. */
  async flush(): Promise<void> {
    await this.recorder?.flush();
  }

  cancel(seq: number): void {
    this.client?.connection?.cancel(seq);
  }

  answer(input: number, result: string | undefined): void {
    const question = this.client?.context.inputs.pending.get(input);
    if (!question) throw new Error('The server is no longer waiting for this answer.');
    question.answer(
      result === undefined
        ? { type: 'refusal', message: 'The user rejected the request.' }
        : { type: 'result', text: result },
    );
  }

  setLogLevel(level: LogLevel | undefined): void {
    this.logLevel = level;
    void this.client?.connection?.setLogLevel(level);
    this.changed();
  }

  async subscribe(uri: string, on: boolean): Promise<void> {
    if (!this.refresher) throw new Error('The server is not connected.');
    await this.refresher.subscribe(uri, on).finally(this.changed);
  }

  private get recorder(): Recorder | undefined {
    return this.opened?.recorder;
  }

  private get client(): Client | undefined {
    return this.opened?.client;
  }

  /** With Watch on, Loupe keeps retrying a remote server that is not up yet. */
  private restart(config: ServerConfig, retries = config.watch ? MAX_RECONNECTS : 0): Promise<void> {
    this.reruns.startedByUser();
    return this.begin('connecting', (signal) => this.establish(config, signal, { retries }));
  }

  private restartForWatch(change: string, byAuthor: boolean): void {
    const spared = this.reruns.startedByWatch(change, byAuthor);
    const reason = `Restarting, since ${change}.`;
    this.note(spared ? `${reason} No call is rerun, since the server may have made that change.` : reason);
    void this.begin('connecting', async (signal) => {
      try {
        this.config = this.latest?.() ?? this.config;
        if (this.config) await this.establish(this.config, signal, {});
      } catch (error) {
        this.set('failed', problemOf(error));
      }
    });
  }

  private rerunOrHold(connection: Connection, due: SentCalls): void {
    if (this.client?.connection === connection && this.status === 'connected') this.reruns.runOrHold(connection, due);
  }

  private note(message: string): void {
    if (this.recorder) recordEvent(this.recorder, BETWEEN_CONNECTIONS, { event: 'note', message });
  }

  /** Tells Watch that files which change during this work may be the server's own. */
  private during<Value>(activity: Activity, work: Promise<Value>): Promise<Value> {
    return this.watcher?.during(activity, work) ?? work;
  }

  private begin(status: ConnectionStatus, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    this.intent.abort();
    this.intent = new AbortController();
    const { signal } = this.intent;
    this.set(status);
    this.turn = Promise.all([this.turn, this.client?.close()]).then(() => (signal.aborted ? undefined : work(signal)));
    return this.turn;
  }

  private set(status: ConnectionStatus, problem?: Problem): void {
    if (status !== 'connected') {
      this.refresher?.stop();
      this.refresher = undefined;
      this.reruns.dropHeld();
    }
    const secrets = new Map([...this.secrets, ...(this.client?.context.auth.log.secrets ?? [])]);
    if (status === 'failed') this.watcher?.serverIsDown();
    this.status = status;
    this.problem = problem && maskProblem(problem, secrets);
    this.events.emit('status');
    this.changed();
  }

  private async establish(config: ServerConfig, signal: AbortSignal, options: ConnectOptions): Promise<void> {
    try {
      const opened = this.opened ?? (await this.open(config));
      const { client, recorder } = opened;
      client.context.config = config;
      await this.watchReady;
      const prepare = async (): Promise<void> => {
        if (!config.build || !recorder) return;
        recorder.protect(secretsOf(config), allSecretsOf(config));
        await this.during('build', runBuild(config, recorder, signal));
      };
      const onRetry = (problem: Problem): void => this.set('reconnecting', problem);
      const connection = await this.during('start', opened.connect({ ...options, signal, prepare, onRetry }));
      if (signal.aborted) return;
      connection.onCall = (ending, subject) => void this.watcher?.during('call', ending, subject);
      client.onLost = (lost) => {
        if (config.transport !== 'stdio') this.reruns.cameBack();
        this.turn = this.turn.then(() =>
          signal.aborted ? undefined : this.establish(config, signal, { lost, retries: MAX_RECONNECTS }),
        );
      };
      this.refresher = new CatalogRefresher(connection, this.subscriptions);
      this.refresher.onResumed = () => {
        if (client.connection !== connection) return;
        this.reruns.cameBack();
        this.rerunOrHold(connection, this.reruns.sentSoFar);
      };
      const due = this.reruns.sentSoFar;
      // Reruns wait for the lists, because a call needs its tool's input and output schemas.
      void this.refresher.start().then(() => this.rerunOrHold(connection, due));
      void connection.setLogLevel(this.logLevel);
      this.set('connected');
    } catch (error) {
      if (!signal.aborted) this.set('failed', problemOf(error));
    }
  }

  private async open(config: ServerConfig): Promise<OpenServer> {
    const { store } = this;
    const opened = await openServer(config, { home: store.home, store, source: this.source, identity: this.identity });
    const recorder = opened.recorder as Recorder;
    const { inputs } = opened.client.context;
    inputs.listeners.add(async () => {
      // The page reads a question from the recording, so it must be there first.
      await recorder.flush();
      this.pending = pendingIn(inputs, recorder.id);
      this.changed();
    });
    this.opened = opened;
    this.changed();
    return opened;
  }
}
