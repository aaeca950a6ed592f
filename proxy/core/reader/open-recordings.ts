import { messageOf } from '@/lib/base/problem';
import type { ValueBatch } from '@/lib/findings/value-batches';
import type { ValueToCheck } from '@/lib/recording/timeline';
import type { RedactOptions } from '@/lib/secrets/redactor';
import type { Database } from '@/proxy/core/store/database';
import { listVersion, liveRecordings, recordingsWith } from '@/proxy/core/store/recordings';
import { validateBatchInWorker } from '@/proxy/core/threads/validator';
import { checkValues } from './check-values';
import { Indexer, QUIET_FRAMES } from './indexer';
import { type Midway, midwayOf } from './midway';
import { OpenRecording } from './open-recording';
import { RecordingRedactor } from './recording-redactor';
import type { RuleRunner } from './rule-runner';

/** A change that the reader thread reports to the main thread. */
export type RecordingNews =
  { recording: string; frames: number; catalog: boolean; midway?: Midway } | { recordings: true } | { grown: true };

/** How long one recording may be read before other recordings, and the page's requests, get a turn. */
const SLICE_MS = 10;
const POLL_MS = 250;
const IDLE_MS = 120_000;
/** Indexes are saved after a span of this length in which hardly a frame was read. */
const QUIET_MS = 1000;
/** The page gets its first views before the frames are compared with their index. */
const VERIFY_AFTER_MS = 500;

interface Entry {
  recording: OpenRecording;
  indexer: Indexer;
  /** Resolves once a recording that began from an index has been found true to its frames, or replaced. */
  verified: Promise<void>;
  usedAt: number;
  scheduled: boolean;
  catalogVersion: number;
  /** How many frames the page has been told of. */
  told?: number;
  /** Why the rest of the recording cannot be read. */
  failure?: Error;
}

/** The recordings that are being viewed, kept up to date with the database. */
export class OpenRecordings {
  private readonly entries = new Map<string, Entry>();
  /** The recordings that this process writes. They are never closed for being idle. */
  private readonly own = new Set<string>();
  private checks: Promise<void> = Promise.resolve();
  /** Apart from `checks`, so that a tool's result does not wait behind a flood. */
  private batchChecks: Promise<void> = Promise.resolve();
  private listed = '';
  private sizes = '';
  private isWatching = false;
  /** How many frames were read since indexes were last considered. */
  private framesRead = 0;

  constructor(
    readonly db: Database,
    private readonly tell: (news: RecordingNews) => void,
    private readonly ruleRunner?: RuleRunner,
  ) {}

  /** Starts polling for what other processes write, and saving indexes when no flood is being read. */
  watch(whenQuiet: () => void): void {
    this.isWatching = true;
    setInterval(() => this.poll(), POLL_MS).unref();
    setInterval(() => {
      const isQuiet = this.framesRead < QUIET_FRAMES;
      this.framesRead = 0;
      if (!isQuiet) return;
      for (const { indexer } of this.entries.values()) indexer.save();
      whenQuiet();
    }, QUIET_MS).unref();
  }

  isOpen(id: string): boolean {
    return this.entries.has(id);
  }

  /** Call before the process ends. */
  saveIndexes(): void {
    for (const { indexer } of this.entries.values()) indexer.save(true);
  }

  /** Opens a recording. A long one is returned partly read, and a change is reported as each further part is read. */
  open(id: string): OpenRecording {
    const entry = this.entries.get(id) ?? this.begin(new OpenRecording(this.db, id, 'index'));
    if (entry.failure) throw entry.failure;
    entry.usedAt = performance.now();
    return entry.recording;
  }

  /** The recording up to its present end, with every output check done. */
  async whole(id: string): Promise<OpenRecording> {
    this.open(id);
    await this.entries.get(id)?.verified;
    const recording = this.open(id);
    const [{ frames = 0, live = false } = {}] = recordingsWith(this.db, [id]);
    while (recording.timeline.count < frames && this.entries.has(id)) {
      const entry = this.entries.get(id) as Entry;
      if (entry.failure) throw entry.failure;
      this.advance(entry);
      if (!entry.scheduled && !entry.failure && recording.timeline.count < frames)
        throw new Error('The recording was deleted while it was being read.');
      await new Promise(setImmediate);
    }
    await this.checks;
    await this.batchChecks;
    if (!this.isWatching && !live) this.entries.get(id)?.indexer.save();
    return recording;
  }

  /** The recording, read at least as far as the frame. */
  async upTo(id: string, seq: number): Promise<OpenRecording> {
    const recording = this.open(id);
    return recording.timeline.count >= seq ? recording : this.whole(id);
  }

  /** For masking what is made from a recording in order to be shared. */
  redactor(options: RedactOptions): RecordingRedactor {
    return new RecordingRedactor(this.db, options);
  }

  appended(id: string): void {
    this.own.add(id);
    const entry = this.entries.get(id);
    if (entry) this.advance(entry);
    else this.open(id);
  }

  /** Call when another process has added to a recording. It is read only if it is open. */
  grew(id: string): void {
    const entry = this.entries.get(id);
    if (entry) this.advance(entry);
  }

  edited(id: string): void {
    const entry = this.entries.get(id);
    entry?.recording.reload();
    if (entry) this.announce(entry);
    this.poll();
  }

  poll(): void {
    const infos = recordingsWith(this.db, [...this.entries.keys()]);
    for (const [id, entry] of this.entries) {
      const info = infos.find((each) => each.id === id);
      const idle = !this.own.has(id) && !info?.live && performance.now() - entry.usedAt > IDLE_MS;
      if (!info || idle) {
        if (info) entry.indexer.save(true);
        this.close(entry);
      } else if (info.frames > entry.recording.timeline.count) this.advance(entry);
    }
    const live = liveRecordings(this.db);
    const listed = listVersion(this.db, live);
    const sizes = live.map(({ frames }) => frames).join();
    if (listed !== this.listed) this.tell({ recordings: true });
    else if (sizes !== this.sizes) this.tell({ grown: true });
    this.listed = listed;
    this.sizes = sizes;
  }

  private begin(recording: OpenRecording): Entry {
    const indexer = new Indexer(this.db, recording);
    const verified = indexer.verify(this.isWatching ? VERIFY_AFTER_MS : 0).then((isTrue) => {
      if (!isTrue) this.startOver(entry);
    });
    const usedAt = performance.now();
    const entry: Entry = { recording, indexer, verified, usedAt, scheduled: false, catalogVersion: 0 };
    this.entries.set(recording.id, entry);
    this.advance(entry, 10 * SLICE_MS);
    return entry;
  }

  private startOver(entry: Entry): void {
    const { id, version } = entry.recording;
    this.close(entry);
    try {
      const recording = new OpenRecording(this.db, id);
      // Views keep what they have worked out by version.
      recording.version += version + 1;
      const fresh = this.begin(recording);
      fresh.catalogVersion = -1;
      this.announce(fresh);
    } catch {
      // It has been deleted, as the next attempt to open it will say.
    }
  }

  private close({ recording, indexer }: Entry): void {
    indexer.stop();
    recording.close();
    this.ruleRunner?.forget(recording);
    this.entries.delete(recording.id);
  }

  private advance(entry: Entry, sliceMs = SLICE_MS): void {
    const { recording } = entry;
    if (entry.scheduled || entry.failure || this.entries.get(recording.id) !== entry) return;
    const before = recording.version;
    if (!this.read(entry, sliceMs)) {
      entry.scheduled = true;
      setImmediate(() => {
        entry.scheduled = false;
        this.advance(entry);
      });
    }
    const values = recording.review.takeValuesToCheck();
    if (values.length > 0) this.checks = this.checks.then(() => this.check(entry, values));
    for (const batch of recording.review.takeBatches())
      this.batchChecks = this.batchChecks.then(() => this.checkBatch(entry, batch));
    void this.ruleRunner?.follow(recording);
    if (recording.version !== before) this.announce(entry);
  }

  /**
   * Reads for one time slice, and returns whether there is no more to read. Errors are kept, so that one damaged
   * recording does not end the thread.
   */
  private read(entry: Entry, sliceMs: number): boolean {
    const { recording } = entry;
    const before = recording.timeline.count;
    try {
      return recording.catchUp(performance.now() + sliceMs);
    } catch (error) {
      entry.failure = new Error(
        `This recording is damaged after frame ${recording.timeline.count}. ${messageOf(error)}`,
      );
      entry.indexer.stop();
      recording.version++;
      return true;
    } finally {
      this.framesRead += recording.timeline.count - before;
    }
  }

  private async check(entry: Entry, values: ValueToCheck[]): Promise<void> {
    for await (const verdicts of checkValues(values)) {
      for (const [asked, verdict] of verdicts) entry.recording.review.checked(asked, verdict);
      entry.recording.version++;
      this.announce(entry);
    }
  }

  private async checkBatch(entry: Entry, batch: ValueBatch): Promise<void> {
    entry.recording.review.checkedBatch(batch, await validateBatchInWorker(batch.schema, batch.values));
    entry.recording.version++;
    this.announce(entry);
  }

  private announce(entry: Entry): void {
    const { id, timeline } = entry.recording;
    const catalog = timeline.catalog.version !== entry.catalogVersion;
    const midway = catalog ? undefined : midwayOf(timeline, entry.told ?? timeline.count);
    this.tell({ recording: id, frames: timeline.count, catalog, midway });
    entry.told = timeline.count;
    entry.catalogVersion = timeline.catalog.version;
  }
}
