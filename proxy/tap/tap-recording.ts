import { formatSize, plural } from '@/lib/base/format';
import type { RecordingInfo } from '@/lib/recording/info';
import type { Lifecycle } from '@/lib/recording/lifecycle';
import { addSecret, type SecretList } from '@/lib/secrets/mask';
import { type FrameDraft, Recorder } from '@/proxy/core/store/recorder';
import type { Store } from '@/proxy/core/store/store';

/** How many bytes are buffered once the store falls behind. Past that, the sender is paused or frames are left out. */
const SLACK_BYTES = 8 * 1024 * 1024;
const FRAME_BYTES = 50;
/** The tap stops waiting for a store that writes nothing for this long. */
const STUCK_STORE_MS = 3000;
/**
 * Each secret slows every write, and a host may send a new token with each request. Further secrets are masked on
 * export.
 */
const MAX_SECRETS = 200;

/**
 * A tap's recording. Unlike Loupe's own client, a tap leaves frames out rather than let a failing store delay the host.
 */
export class TapRecording {
  readonly secrets = new Map<string, string>();
  connections = 0;
  private readonly recorder?: Recorder;
  private excess = 0;
  private isStuck = false;
  private waiting?: Promise<void>;
  private gap?: { frames: number; bytes: number; connection: number; why: string };

  /** Without a store, nothing is recorded. */
  constructor(
    private readonly store: Store | undefined,
    public name: string,
    server: Pick<RecordingInfo, 'target' | 'server' | 'reach'>,
  ) {
    this.recorder = store && new Recorder(store, { ...server, name, source: 'tap' });
  }

  get id(): string | undefined {
    return this.recorder?.id;
  }

  get spellings(): Buffer[] {
    return this.recorder?.spellings ?? [];
  }

  /** Set while a store that works is far behind; stop reading until it resolves. */
  get pressure(): Promise<void> | undefined {
    const behind = this.recorder?.pressure;
    if (!behind || this.excess <= SLACK_BYTES || this.hasGivenUp) return undefined;
    this.waiting ??= this.whileWriting(behind).finally(() => {
      this.waiting = undefined;
    });
    return this.waiting;
  }

  /** Returns the frame's sequence number, unless it was left out. */
  record(draft: FrameDraft): number | undefined {
    const { recorder } = this;
    if (!recorder?.pressure) {
      this.excess = 0;
      this.isStuck = false;
      this.markGap();
    } else if (this.excess > SLACK_BYTES && this.hasGivenUp && draft.channel !== 'lifecycle') {
      this.leaveOut(draft.connection, draft.bytes.length, this.store?.trouble ?? 'The store did not keep up.');
      return undefined;
    } else this.excess += draft.bytes.length + FRAME_BYTES;
    return recorder?.record(draft);
  }

  /** Call it before bytes are passed on, so that a SIGKILL cannot lose their frames. */
  writeJournal(): void {
    this.recorder?.writeJournal();
  }

  event(connection: number, event: Lifecycle, cause?: number): number | undefined {
    const bytes = Buffer.from(JSON.stringify(event));
    return this.record({ connection, direction: 'none', channel: 'lifecycle', origin: 'loupe', cause, bytes });
  }

  /** Counts a frame that passed unrecorded. The gap is marked as soon as there is room. */
  leaveOut(connection: number, size: number, why: string): void {
    if (!this.gap) void Promise.resolve(this.recorder?.pressure).then(() => this.markGap());
    this.gap ??= { frames: 0, bytes: 0, connection, why };
    this.recorder?.dropJournal();
    this.gap.frames++;
    this.gap.bytes += size;
  }

  protect(sure: SecretList, probable?: SecretList): void {
    const { secrets } = this;
    const added = [...sure].filter(([name, value]) => secrets.size < MAX_SECRETS && addSecret(secrets, name, value));
    this.recorder?.protect(added.length > 0 ? secrets : [], [...sure, ...(probable ?? [])]);
  }

  rename(name: string): void {
    if (name === this.name) return;
    this.name = name;
    // A failure is ignored here, since a failing store is reported when frames are written.
    this.recorder?.rename(name).catch(() => {});
  }

  /** Never rejects. If the recording cannot be closed, a later process recovers it. */
  async end(): Promise<void> {
    this.markGap();
    if (this.recorder) await this.whileWriting(this.recorder.end().catch(() => {}));
  }

  private get hasGivenUp(): boolean {
    return this.isStuck || this.gap !== undefined || this.store?.trouble !== undefined;
  }

  private markGap(): void {
    if (!this.gap) return;
    const { frames, bytes, connection, why } = this.gap;
    this.gap = undefined;
    const message = `${plural(frames, 'frame')} (${formatSize(bytes)}) passed through unrecorded. ${why}`;
    this.event(connection, { event: 'gap', message, frames, bytes });
  }

  /** Waits for the work as long as the store keeps writing. */
  private whileWriting(work: Promise<void>): Promise<void> {
    return new Promise((resolve) => {
      const done = (): void => {
        clearTimeout(timer);
        this.store?.off('appended', refresh);
        resolve();
      };
      const timer = setTimeout(() => {
        this.isStuck = true;
        done();
      }, STUCK_STORE_MS);
      const refresh = (): void => void timer.refresh();
      this.store?.on('appended', refresh);
      void work.then(done);
    });
  }
}
