import type { JsonNode } from '@/lib/base/json/node';
import { capabilityOf, LIST_KINDS, LISTS, type ListKind } from '@/lib/protocol/lists';
import { hasMethod, methodOf } from '@/lib/protocol/methods';
import { isUpdateOf, RESOURCE_UPDATED } from '@/lib/protocol/resource-update';
import { backoffMs, wait } from '@/proxy/core/transports/backoff';
import { describeFailure } from './call';
import type { Connection, Started } from './connection';

/** The least time between refreshes of one list or resource, for a server that announces changes constantly. */
const REFRESH_GAP_MS = 100;
/** The problems after which a listen stream is opened again. */
const REOPENED = new Set(['broken', 'stream-ended']);

/** Keeps a connection's lists and subscribed resources fresh, by ordinary recorded calls. */
export class CatalogRefresher {
  private readonly stopped = new AbortController();
  /** Refreshes under way, and whether each must run once more. */
  private readonly refreshing = new Map<string, boolean>();
  private listener?: Started;
  /** Called when a broken listen stream is reopened and the lists have been fetched again. */
  onResumed: () => void = () => {};

  constructor(
    private readonly connection: Connection,
    private readonly subscriptions: Set<string>,
  ) {
    connection.onNotification = (method, params) => this.notified(method, params);
    connection.ignoresLogs = true;
  }

  /** Fetches the lists and subscribes to changes. Resolves once the lists have arrived. */
  start(): Promise<unknown> {
    const listed = this.listAll();
    if (this.listens) void this.listen();
    else
      for (const uri of this.subscriptions)
        this.connection.request('resources/subscribe', [['uri', JSON.stringify(uri)]], { origin: 'loupe' });
    return listed;
  }

  /** Whether changes come on a `subscriptions/listen` stream. */
  private get listens(): boolean {
    return hasMethod(this.connection.session.revision, 'subscriptions/listen');
  }

  stop(): void {
    this.stopped.abort();
  }

  /** Throws if a legacy server refuses. In 2026-07-28 a new listen stream replaces the old. */
  async subscribe(uri: string, on: boolean): Promise<void> {
    if (on) this.subscriptions.add(uri);
    else this.subscriptions.delete(uri);
    if (this.listens) {
      const old = this.listener;
      void this.listen();
      if (old) this.connection.cancel(old.seq);
      return;
    }
    const method = on ? 'resources/subscribe' : 'resources/unsubscribe';
    const ending = await this.connection.request(method, [['uri', JSON.stringify(uri)]], { origin: 'user' }).ending;
    if (ending.type === 'result') return;
    this.subscriptions.delete(uri);
    throw new Error(`${method} failed: ${describeFailure(ending)}`);
  }

  private async listen(): Promise<void> {
    const { connection } = this;
    const changes = LIST_KINDS.flatMap((kind): [string, true][] => {
      const { listenFilter, capability = [] } = methodOf(LISTS[kind].changed ?? '') ?? {};
      return listenFilter && connection.advertises(...capability) ? [[listenFilter, true]] : [];
    });
    const filter = JSON.stringify({
      ...Object.fromEntries(changes),
      resourceSubscriptions: this.subscriptions.size > 0 ? [...this.subscriptions] : undefined,
    });
    this.listener = undefined;
    for (let attempt = 0; filter !== '{}'; attempt++) {
      const opened = performance.now();
      const listener = connection.request('subscriptions/listen', [['notifications', filter]], {
        origin: 'loupe',
        timeout: Number.POSITIVE_INFINITY,
      });
      this.listener = listener;
      const ending = await listener.ending;
      if (ending.type === 'error' || (ending.type === 'abandoned' && !REOPENED.has(ending.problem.code))) return;
      if (performance.now() - opened > backoffMs(attempt)) attempt = 0;
      if (!(await wait(backoffMs(attempt), this.stopped.signal)) || this.listener !== listener) return;
      // Changes went unannounced meanwhile, and the server may be a new process.
      void this.listAll().then(this.onResumed);
    }
  }

  private notified(method: string, params: JsonNode | undefined): void {
    if (method === RESOURCE_UPDATED) {
      for (const uri of this.subscriptions) if (isUpdateOf(params, uri)) void this.reread(uri);
    } else {
      for (const kind of LIST_KINDS) if (method === LISTS[kind].changed) void this.relist(kind);
    }
  }

  listAll(): Promise<unknown> {
    return Promise.all(
      LIST_KINDS.filter((kind) => this.connection.advertises(...capabilityOf(kind))).map((kind) => this.relist(kind)),
    );
  }

  private reread(uri: string): Promise<void> {
    return this.refresh(
      uri,
      () => this.connection.request('resources/read', [['uri', JSON.stringify(uri)]], { origin: 'loupe' }).ending,
    );
  }

  private relist(kind: ListKind): Promise<void> {
    return this.refresh(kind, () => this.connection.list(kind, 'loupe'));
  }

  private async refresh(key: string, fetch: () => Promise<unknown>): Promise<void> {
    const busy = this.refreshing.has(key);
    this.refreshing.set(key, true);
    if (busy) return;
    while (this.refreshing.get(key) && !this.stopped.signal.aborted) {
      this.refreshing.set(key, false);
      await fetch();
      await wait(REFRESH_GAP_MS, this.stopped.signal);
    }
    this.refreshing.delete(key);
  }
}
