import { setTimeout as delay } from 'node:timers/promises';
import type { ServerView } from '@/lib/api/server';
import { ProblemError } from '@/lib/base/problem';
import type { FindingsView } from '@/lib/findings/view';
import type { Connection } from '@/proxy/core/client/connection';
import { readView, type Services } from '@/proxy/core/http/services';
import type { LiveServer } from '@/proxy/core/servers/live-server';
import { FINDINGS_PER_RULE, type Pin, STOPPED } from './suite-run';

const POLL_MS = 25;

/** A listed server as one run in the page uses it. */
export class PageLink {
  connection?: Connection;
  private pin?: Pin;
  /** How many frames the recording had before the last `open`. */
  private framesBefore = 0;

  constructor(
    private readonly services: Pick<Services, 'registry' | 'reader'>,
    private readonly server: ServerView,
  ) {}

  get recording(): string | undefined {
    return this.live.state.recording;
  }

  /** Call it before `open`, if the findings will be asked for. */
  async markStart(): Promise<void> {
    await this.live.flush();
    this.framesBefore = this.recording ? (await this.readFindings(0)).progress.total : 0;
  }

  open(pin: Pin | undefined, restart: boolean, signal: AbortSignal): Promise<Connection> {
    const isUp = this.live.status === 'connected' || this.live.status === 'connecting';
    this.pin = pin;
    return this.connect(restart || !isUp || !this.server.approved || pin !== undefined, signal);
  }

  reconnect(signal: AbortSignal): Promise<Connection> {
    return this.connect(true, signal);
  }

  /** Leaves the server connected with its own settings. A failure shows as the server's own. */
  async unpin(signal: AbortSignal): Promise<void> {
    if (!this.pin || this.live.status === 'disconnected') return;
    this.pin = undefined;
    await this.connect(true, signal).catch(() => {});
  }

  /** Those about the traffic since `markStart`, and about the definitions as they now are. */
  async findings(signal: AbortSignal): Promise<Pick<FindingsView, 'findings' | 'skipped'>> {
    await this.live.flush();
    let view = await this.readFindings(1000);
    for (const { total } = view.progress; view.pending; view = await this.readFindings(1000)) {
      if (signal.aborted) throw new ProblemError(STOPPED);
      // A server that keeps logging would keep the rules busy for ever.
      if (view.progress.total > total && view.progress.checked > total) break;
      await delay(POLL_MS);
    }
    const counts = new Map<string, number>();
    const findings = view.findings
      .filter(({ lastFrame, item, earlier }) => lastFrame > this.framesBefore || (item && !earlier))
      .filter(({ rule }) => (counts.set(rule, (counts.get(rule) ?? 0) + 1).get(rule) ?? 0) <= FINDINGS_PER_RULE);
    return { findings, skipped: view.skipped };
  }

  private get live(): LiveServer {
    return this.services.registry.live(this.server.id);
  }

  private readFindings(limit: number): Promise<FindingsView> {
    return readView(this.services.reader, 'findings', { recording: this.recording ?? '', limit });
  }

  private async connect(isAnew: boolean, signal: AbortSignal): Promise<Connection> {
    const { id, fingerprint } = this.server;
    if (isAnew && !signal.aborted) this.services.registry.connect(id, { approve: fingerprint, pin: this.pin });
    this.live.reruns.spare();
    const connection = await this.live.whenConnected(signal).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
    if (!connection || signal.aborted) throw new ProblemError(STOPPED);
    this.connection = connection;
    return connection;
  }
}
