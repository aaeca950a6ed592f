import { hostname } from 'node:os';
import { messageOf } from '@/lib/base/problem';
import { documentsOf } from '@/lib/recording/otlp/document';
import { Spans } from '@/lib/recording/otlp/spans';
import { blocksOf, RecordingRedactor } from '@/proxy/core/reader/recording-redactor';
import { unpack } from '@/proxy/core/store/block';
import { Database } from '@/proxy/core/store/database';
import { settingsIn } from '@/proxy/core/store/documents';
import { recordingsWith } from '@/proxy/core/store/recordings';
import { Collector, CollectorError } from './collector';

export interface SpanSettings {
  url: string;
  withContent?: boolean;
}

interface Followed {
  spans: Spans;
  masking: RecordingRedactor;
  /** The user's masks that `masking` was made with. */
  rules: string;
  /** The last frame that was read. */
  read: number;
}

const PERIOD_MS = 1000;
const MAX_RETRY_MS = 30_000;
const SPANS_AT_ONCE = 1000;
const BYTES_AT_ONCE = 4_000_000;

/** Reads growing recordings, masks them and posts their spans. While the collector is down, the store is the queue. */
export class SpanSender {
  private readonly db: Database;
  private readonly collector: Collector;
  /** Without a value until the store has the recording. */
  private readonly followed = new Map<string, Followed | undefined>();
  private readonly unsent: string[] = [];
  private round: Promise<boolean> = Promise.resolve(true);
  private trouble?: string;
  private wasRefused = false;

  constructor(
    private readonly home: string,
    private readonly settings: SpanSettings,
    private readonly warn: (text: string) => void,
  ) {
    this.db = new Database(home);
    this.collector = new Collector(settings.url);
    this.schedule(PERIOD_MS);
  }

  follow(id: string): void {
    this.followed.set(id, undefined);
  }

  /** Resolves to whether the collector has taken everything. */
  async end(): Promise<boolean> {
    return (await this.nextRound()) && !this.wasRefused;
  }

  private schedule(ms: number): void {
    setTimeout(async () => this.schedule((await this.nextRound()) ? PERIOD_MS : Math.min(2 * ms, MAX_RETRY_MS)), ms);
  }

  private nextRound(): Promise<boolean> {
    this.round = this.round
      .then(() => this.sendAll())
      .then(
        () => true,
        (error: unknown) => {
          this.warnOnce(`Traffic passes, and its spans wait. ${messageOf(error)}`);
          return false;
        },
      );
    return this.round;
  }

  /** Warns once in a row for each cause, so that an outage does not fill the host's log. */
  private warnOnce(trouble: string): void {
    const [cause] = trouble.split(': ');
    if (cause !== this.trouble) this.warn(trouble);
    this.trouble = cause;
  }

  private async sendAll(): Promise<void> {
    await this.post();
    const { maskKeys, maskPatterns } = settingsIn(this.home).read();
    const rules = JSON.stringify([maskKeys, maskPatterns]);
    const infos = new Map(recordingsWith(this.db, [...this.followed.keys()]).map((info) => [info.id, info]));
    for (const [id, before] of this.followed) {
      const info = infos.get(id);
      if (!info && before) this.followed.delete(id);
      if (!info || (info.live && info.frames === (before?.read ?? 0))) continue;
      const masking =
        before?.rules === rules ? before.masking : new RecordingRedactor(this.db, { maskKeys, maskPatterns });
      const frames = await masking.learn(id);
      const spans =
        before?.spans ?? new Spans({ ...info, target: masking.text(info.target) }, this.settings.withContent);
      const followed = { spans, masking, rules, read: before?.read ?? 0 };
      this.followed.set(id, followed);
      const service = masking.text(info.name);
      while (followed.read < frames) await this.send(service, this.readSome(id, followed, frames));
      if (info.live) continue;
      this.followed.delete(id);
      await this.send(service, spans.finish());
    }
  }

  private readSome(id: string, followed: Followed, frames: number): string[] {
    let spans: string[] = [];
    let bytes = 0;
    for (const block of blocksOf(this.db, id, frames, followed.read + 1)) {
      // A mask that fails must not take the spans of the blocks before it along.
      try {
        spans = spans.concat(followed.spans.add(followed.masking.frames(unpack(block))));
      } catch (error) {
        if (bytes === 0) throw error;
        break;
      }
      followed.read = block.last;
      bytes += block.bytes.length;
      if (spans.length >= SPANS_AT_ONCE || bytes >= BYTES_AT_ONCE) break;
    }
    return spans;
  }

  private send(service: string, spans: string[]): Promise<void> {
    this.unsent.push(...documentsOf(service, spans, { 'host.name': hostname() }));
    return this.post();
  }

  private async post(): Promise<void> {
    for (let part = this.unsent[0]; part !== undefined; part = this.unsent[0]) {
      try {
        await this.collector.post(part);
        this.trouble = undefined;
      } catch (error) {
        if (!(error instanceof CollectorError) || error.isRetryable) throw error;
        this.wasRefused = true;
        this.warnOnce(`Traffic passes, but spans were refused. ${error.message}`);
      }
      this.unsent.shift();
    }
  }
}
