import { once } from 'node:events';
import { setTimeout as delay, setImmediate as nextTurn } from 'node:timers/promises';
import type { Scan } from '@/lib/base/json/scan';
import { encode } from '@/lib/base/json/utf8';
import { messageOf } from '@/lib/base/problem';
import { SECRET_KEYS, secretsInRequests } from '@/lib/protocol/request-secrets';
import type { Frame } from '@/lib/recording/frame';
import type { NewRecording } from '@/lib/recording/info';
import type { Lifecycle } from '@/lib/recording/lifecycle';
import type { SecretHash } from '@/lib/secrets/known';
import type { SecretList } from '@/lib/secrets/mask';
import { keepHeapSmall } from '@/proxy/core/threads/heap';
import { bufferOf } from '@/proxy/core/threads/large';
import { type Block, discard, Packer } from './block';
import { Journal } from './journal';
import { blockMaskerOf } from './masker';
import { ProtectedValues } from './protected-values';
import { secretHashesOf } from './secret-hashes';
import { newRecordingId, type Store } from './store';

export interface FrameDraft extends Omit<Frame, 'seq' | 'at' | 'mono'> {
  /** The credentials that were masked in it. Their copies in other frames are masked on the way out. */
  hidden?: SecretList;
}

/** Where a client's frames go. */
export interface Recording {
  /** Stamps the frame and returns its sequence number. */
  record(draft: FrameDraft): number;
  /** Masks the `sure` secrets before storage from now on. These and the `probable` ones are masked on the way out. */
  protect(sure: SecretList, probable?: SecretList): void;
  /** The ways in which those secrets may be written. */
  readonly spellings: Buffer[];
  /** Has the reader thread, if there is one, scan the large message that was just recorded as frame `seq`. */
  scan?(seq: number, bytes: Uint8Array): Promise<Scan> | undefined;
  /** Saves the reader thread, if there is one, from scanning frame `seq` again. */
  scanned?(seq: number, scan: Scan): void;
  readonly pressure: Promise<void> | undefined;
}

export function recordEvent(recording: Recording, connection: number, event: Lifecycle, cause?: number): number {
  return recording.record({
    connection,
    direction: 'none',
    channel: 'lifecycle',
    origin: 'loupe',
    cause,
    bytes: encode(JSON.stringify(event)),
  });
}

/** A recording that stores nothing, for `--no-record`. */
export function nowhere(): Recording {
  let seq = 0;
  const values = new ProtectedValues();
  return {
    record: () => ++seq,
    protect: (sure, probable = []) => void values.add([...sure, ...probable]),
    get spellings() {
      return values.spellings;
    },
    pressure: undefined,
  };
}

const BACKLOG_BYTES = 4 * 1024 * 1024;
/** Keeps each write short, so that a flood does not hold up another recording. */
const BLOCKS_PER_WRITE = 4;
const RETRY_MS = 500;
/**
 * After a write of this many frames, the next write waits briefly, because many small commits cost more than their
 * frames.
 */
const FLOOD_FRAMES = 16;
const FLOOD_GATHER_MS = 25;
const MANY_FRAMES = 1000;

const weightOf = (block: Block): number => block.bytes.length + block.heads.length;

/** Appends frames to one recording. It never drops a frame: when the store is behind or full, it sets `pressure`. */
export class Recorder implements Recording {
  readonly id = newRecordingId();
  pressure: Promise<void> | undefined;
  private relieve?: () => void;
  private seq = 0;
  private stored = 0;
  private readonly began = performance.now();
  /** The sure secrets, by value. */
  private readonly secrets = new Map<string, readonly [name: string, value: string]>();
  private readonly values = new ProtectedValues();
  private readonly unstoredHashes: SecretHash[] = [];
  private readonly backlog: Block[] = [];
  private backlogBytes = 0;
  private writing?: Promise<void>;
  private opening?: Promise<void>;
  private ending = false;
  private readonly packer: Packer;
  private readonly journal?: Journal;
  private masker?: (block: Block) => Block;
  private readonly info: NewRecording;

  constructor(
    private readonly store: Store,
    info: Omit<NewRecording, 'id' | 'startedAt'>,
  ) {
    this.info = { startedAt: Date.now(), ...info, id: this.id };
    const journal = info.source === 'tap' ? new Journal(store.home, this.info) : undefined;
    this.journal = journal;
    this.packer = new Packer((block) => this.queue(block), journal && ((block) => journal.add(this.masked(block))));
  }

  /**
   * Creates the recording now, and throws if the store cannot take it. Without this call, the first write retries until
   * it can.
   */
  async open(): Promise<this> {
    // A tap is listed even in a full store, so that its gap can be seen.
    const limit = this.info.source === 'tap' ? Number.POSITIVE_INFINITY : this.store.settings.storeLimitBytes;
    this.opening ??= this.store.writer.call('create', this.info, limit).catch((error: unknown) => {
      this.opening = undefined;
      throw error;
    });
    await this.opening;
    return this;
  }

  protect(sure: SecretList, probable: SecretList = []): void {
    for (const secret of sure) {
      this.secrets.set(secret[1], secret);
      this.masker = undefined;
    }
    const fresh = this.values.add([...sure, ...probable]);
    if (fresh.length === 0) return;
    const hashes = secretHashesOf(this.id, fresh);
    this.unstoredHashes.push(...hashes);
    this.journal?.addHashes(hashes);
    // A suite's last capture is followed by no frame that would start a write.
    if (this.seq > 0 && !this.ending) this.writing ??= this.write();
  }

  get spellings(): Buffer[] {
    return this.values.spellings;
  }

  scan(seq: number, bytes: Uint8Array): Promise<Scan> | undefined {
    return this.store.scanArrived?.(this.id, seq, bytes);
  }

  scanned(seq: number, scan: Scan): void {
    this.store.keepScan?.(this.id, seq, scan);
  }

  record({ connection, direction, channel, origin, cause, sse, masked, bytes, hidden }: FrameDraft): number {
    if (hidden) this.protect([], hidden);
    if (direction === 'out' && channel === 'rpc' && SECRET_KEYS.some((key) => bufferOf(bytes).includes(key)))
      this.protect(secretsInRequests(bytes));
    const seq = ++this.seq;
    const at = Date.now();
    const mono = performance.now() - this.began;
    this.packer.add({ seq, at, mono, connection, direction, channel, origin, cause, sse, masked, bytes });
    this.writing ??= this.write();
    return seq;
  }

  async rename(name: string): Promise<void> {
    const former = this.info.name;
    this.info.name = name;
    this.journal?.renamed(former);
    await this.store.writer.call('rename', this.id, name, former);
  }

  /** For a tap: after this, the frames recorded so far survive a SIGKILL. */
  writeJournal(): void {
    this.packer.giveAdded();
  }

  /** Deletes the journal of a tap that has dropped frames, since the journal would look complete. */
  dropJournal(): void {
    this.journal?.remove();
  }

  /** Resolves when all that was recorded so far is on disk. */
  async flush(): Promise<void> {
    for (const wanted = this.seq; this.stored < wanted; ) await once(this.store, 'appended');
  }

  /** Throws if the last frames could not be stored. */
  async end(): Promise<void> {
    this.ending = true;
    await this.writing;
    const lost = this.backlog[0] && `Frames from ${this.backlog[0].first} on are missing. ${this.store.trouble}`;
    await this.store.writer.call('end', this.id, lost).finally(() => this.journal?.remove());
    if (lost) throw new Error(lost);
  }

  private queue(block: Block): void {
    this.backlog.push(block);
    this.backlogBytes += weightOf(block);
    if (this.seq > MANY_FRAMES || this.backlogBytes > BACKLOG_BYTES) keepHeapSmall();
    if (this.backlogBytes > BACKLOG_BYTES) this.pushBack();
  }

  private masked(block: Block): Block {
    this.masker ??= blockMaskerOf(this.secrets.values());
    return this.masker(block);
  }

  private pushBack(): void {
    this.pressure ??= new Promise((resolve) => {
      this.relieve = resolve;
    });
  }

  private async write(): Promise<void> {
    await nextTurn();
    for (this.packer.flush(); this.backlog.length + this.unstoredHashes.length > 0; this.packer.flush()) {
      const blocks = this.backlog.slice(0, BLOCKS_PER_WRITE);
      try {
        await this.open();
        const { writer, settings } = this.store;
        const fresh = [...this.unstoredHashes];
        if (fresh.length > 0) await writer.call('keepHashes', this.id, fresh);
        this.unstoredHashes.splice(0, fresh.length);
        if (blocks.length === 0) continue;
        await writer.call('append', this.id, blocks, [...this.secrets.values()], settings.storeLimitBytes);
      } catch (error) {
        this.pushBack();
        this.store.report(messageOf(error));
        if (this.ending) break;
        await delay(RETRY_MS);
        continue;
      }
      const before = this.stored;
      this.stored = this.backlog.splice(0, blocks.length).at(-1)?.last ?? 0;
      for (const block of blocks) {
        this.backlogBytes -= weightOf(block);
        discard(block);
      }
      this.journal?.stored(this.stored);
      this.store.report(undefined);
      this.store.emit('appended', this.id);
      if (this.backlogBytes > BACKLOG_BYTES / 2) continue;
      this.pressure = undefined;
      this.relieve?.();
      if (this.backlog.length === 0 && this.stored - before >= FLOOD_FRAMES && !this.ending)
        await delay(FLOOD_GATHER_MS);
    }
    this.writing = undefined;
  }
}
