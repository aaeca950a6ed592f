import * as z from 'zod';
import type { ExportSummary } from '@/lib/api/export';
import { type RouteGroup, Router } from '@/lib/api/router';
import { maskedView } from '@/lib/findings/masked-view';
import { findingsView } from '@/lib/findings/view';
import type { BodyRef } from '@/lib/recording/call';
import type { Note } from '@/lib/recording/info';
import type { RedactOptions, Secret } from '@/lib/secrets/redactor';
import type { Masked } from '@/lib/secrets/tally';
import { textOf } from '@/lib/views/text';
import { keepScan, scanArrived } from '@/proxy/core/store/arrived';
import { Database } from '@/proxy/core/store/database';
import { notesOf } from '@/proxy/core/store/recordings';
import { join } from '@/proxy/core/threads/large';
import { type Thread, tell } from '@/proxy/core/threads/thread';
import { BackgroundIndexer } from './background-indexer';
import { type ExportRequest, exportRecordings, summariseExport } from './export';
import { OpenRecordings, type RecordingNews } from './open-recordings';
import { RecordingRedactor } from './recording-redactor';
import { RuleRunner } from './rule-runner';
import { bytesAt, bytesForPage, coreViews } from './views';
import { warmUp } from './warm-up';

export type ReaderThread = Thread<Reader, RecordingNews>;

/** The methods that the reader thread serves to the main thread. */
export class Reader {
  private readonly db: Database;
  private readonly ruleRunner: RuleRunner;
  private readonly recordings: OpenRecordings;
  private readonly views: Router<OpenRecordings>;
  private readonly exports = new Map<string, Iterator<string>>();
  private lastSearched?: { id: string; masking: RecordingRedactor };

  constructor(home: string, featureViews: RouteGroup<OpenRecordings>[]) {
    this.db = new Database(home);
    this.ruleRunner = new RuleRunner(home, ({ id, timeline }) =>
      tell({ recording: id, frames: timeline.count, catalog: false } satisfies RecordingNews),
    );
    this.recordings = new OpenRecordings(this.db, tell, this.ruleRunner);
    const core = { load: async () => coreViews(this.db, this.recordings, this.ruleRunner) };
    this.views = new Router([core, ...featureViews], this.recordings);
    const indexer = new BackgroundIndexer(this.db, (id) => this.recordings.isOpen(id));
    this.recordings.watch(() => indexer.turn());
  }

  /** Returns a view as JSON text, so that the main thread can pass it on without parsing it. */
  async view(name: string, input: unknown): Promise<string> {
    const view = await this.views.find(name);
    if (!view) throw new Error(`There is no view "${name}".`);
    try {
      return JSON.stringify(await view(input));
    } catch (error) {
      throw error instanceof z.ZodError ? new Error(z.prettifyError(error)) : error;
    }
  }

  readonly scanArrived = scanArrived;
  readonly keepScan = keepScan;
  readonly warmUp = warmUp;

  appended(id: string): void {
    this.recordings.appended(id);
  }

  grew(id: string): void {
    this.recordings.grew(id);
  }

  edited(id: string): void {
    this.recordings.edited(id);
  }

  note(id: string, seq: number): Note {
    return notesOf(this.db, id).find((note) => note.seq === seq) ?? { seq, bookmarked: false, text: '' };
  }

  poll(): void {
    this.recordings.poll();
  }

  saveIndexes(): void {
    this.recordings.saveIndexes();
  }

  mute(id: string, rule: string, muted: boolean): void {
    this.ruleRunner.mute(this.recordings.open(id), rule, muted);
  }

  bytes(body: BodyRef, as: 'json' | 'text' | 'base64'): Uint8Array {
    const source = this.recordings.open(body.recording);
    const text = as === 'json' || !body.path ? undefined : textOf(source, body);
    const bytes = text === undefined ? bytesAt(source, body) : Buffer.from(text, as === 'base64' ? 'base64' : 'utf8');
    return join([bytes], bytes.length);
  }

  json(body: BodyRef): Uint8Array {
    const bytes = bytesForPage(this.recordings.open(body.recording), body);
    return join([bytes], bytes.length);
  }

  async startExport(key: string, request: ExportRequest): Promise<void> {
    this.exports.set(key, (await exportRecordings(this.db, this.recordings, request)).chunks);
  }

  summariseExport(request: ExportRequest): Promise<ExportSummary> {
    return summariseExport(this.db, this.recordings, request);
  }

  async redact(id: string, texts: string[], options: RedactOptions): Promise<{ texts: string[]; masked: Masked[] }> {
    const masking = new RecordingRedactor(this.db, options);
    await masking.learn(id, texts.join('\n'));
    return { texts: texts.map((text) => masking.text(text)), masked: masking.redactor.tally.list };
  }

  async sarif(id: string, options: RedactOptions): Promise<{ sarif: string; masked: Masked[] }> {
    const { sarifOf, uriOfPath } = await import('@/lib/findings/sarif');
    const recording = await this.recordings.whole(id);
    await this.ruleRunner.follow(recording);
    this.ruleRunner.loadMutes(recording);
    const masking = new RecordingRedactor(this.db, options);
    await masking.learn(id);
    const view = maskedView(findingsView(recording, { limit: Number.POSITIVE_INFINITY }), (text) => masking.text(text));
    const artifact = uriOfPath([masking.text(recording.name)]);
    const unfinished = view.pending ? 'The rules had not caught up with the traffic.' : undefined;
    return { sarif: sarifOf(view, { artifact, unfinished }), masked: masking.redactor.tally.list };
  }

  /**
   * The secrets found in a recording. A dialog asks at each keystroke, so the last recording's search is kept and
   * extended.
   */
  async secretsIn(id: string, typed: string): Promise<Secret[]> {
    if (this.lastSearched?.id !== id) this.lastSearched = { id, masking: new RecordingRedactor(this.db, {}) };
    const { masking } = this.lastSearched;
    await masking.learn(id, typed);
    return masking.redactor.secrets;
  }

  continueExport(key: string): string | undefined {
    return this.exports.get(key)?.next().value;
  }

  endExport(key: string): void {
    this.exports.delete(key);
  }
}
