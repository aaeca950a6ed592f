import { setTimeout as delay } from 'node:timers/promises';
import { plural } from '@/lib/base/format';
import type { Problem } from '@/lib/base/problem';
import type { Identity } from '@/lib/config/identity';
import { comparedNothing, summaryOf } from '@/lib/diff/summary';
import type { ListKind } from '@/lib/protocol/lists';
import type { RecordingInfo } from '@/lib/recording/info';
import type { RedactOptions } from '@/lib/secrets/redactor';
import type { SuiteReport } from '@/lib/suite/report';
import { RecordingRedactor } from '@/proxy/core/reader/recording-redactor';
import { RuleRunner } from '@/proxy/core/reader/rule-runner';
import { Database } from '@/proxy/core/store/database';
import { settingsIn } from '@/proxy/core/store/documents';
import { diffStored } from '@/proxy/diff/stored-diff';
import { renderDiff, renderNotes } from '@/proxy/diff/terminal-report';
import { type Answer, pageOf } from './answer';
import { describeCall, describeConnection, describeList, problemText } from './calls';
import { type MaskedRecording, MaskedRecordings } from './masked-recordings';
import { countReadable, type Narrowed, readableRecordings } from './readable';
import { describeFindings, describePreview, type PreviewQuery, suiteText } from './reports';
import { describeFrame, describeTraffic, type TrafficQuery } from './traffic';

/** How long an answer waits for the rules. A server that keeps logging could keep them busy for ever. */
const RULES_MS = { call: 2000, findings: 20_000 };

/** Turns recordings into answers, on a thread of its own. It reads only the database, so any process may be the writer. */
export class AgentReader {
  private readonly db: Database;
  private readonly ruleRunner: RuleRunner;
  private readonly masked: MaskedRecordings;

  constructor(
    private readonly home: string,
    private readonly unmask: string[],
  ) {
    this.db = new Database(home);
    this.ruleRunner = new RuleRunner(home);
    this.masked = new MaskedRecordings(this.db, this.ruleRunner, () => this.options());
  }

  recordings(servers: Identity[], narrowed: Narrowed): RecordingInfo[] {
    return readableRecordings(this.db, servers, narrowed);
  }

  countRecordings(servers: Identity[], before?: string): number {
    return countReadable(this.db, servers, before);
  }

  /** Masks texts that are from no recording's frames. */
  mask(texts: string[]): string[] {
    const masking = new RecordingRedactor(this.db, this.options());
    return texts.map((text) => masking.text(text));
  }

  async problem(id: string | undefined, problem: Problem): Promise<string> {
    return problemText(problem, id ? (await this.masked.open(id)).mask : (text) => this.mask([text]).join());
  }

  async connection(id: string): Promise<Answer> {
    return describeConnection(await this.masked.open(id));
  }

  async list(id: string, kind: ListKind, name?: string, offset?: number): Promise<Answer> {
    return describeList(await this.masked.open(id), kind, name, offset);
  }

  async result(id: string, seq: number): Promise<Answer> {
    return describeCall(await this.reviewed(id, RULES_MS.call), seq);
  }

  async findings(id: string, offset?: number): Promise<Answer> {
    const recording = await this.reviewed(id, RULES_MS.findings);
    return describeFindings(recording, this.ruleRunner.isPending(recording.stored), offset);
  }

  async traffic(id: string, query: TrafficQuery): Promise<Answer> {
    return describeTraffic(await this.masked.open(id), query);
  }

  async frame(id: string, seq: number, offset?: number): Promise<Answer> {
    return describeFrame(await this.masked.open(id), seq, offset);
  }

  async preview(id: string, query: PreviewQuery): Promise<Answer> {
    return describePreview(await this.masked.open(id), query);
  }

  async suite(id: string, report: SuiteReport): Promise<string> {
    return suiteText(await this.masked.open(id), report);
  }

  async diff(before: string, after: string, ignore: string[], offset?: number): Promise<Answer> {
    const { home: store } = this;
    const { diff } = await diffStored({ store, id: before }, { store, id: after }, { ...this.options(), ignore });
    const found = `${plural(diff.catalog.length + diff.calls.length, 'difference')}.`;
    return {
      says: `From ${before} to ${after}: ${comparedNothing(diff) ? summaryOf(diff) : found}`,
      ...pageOf([renderDiff(diff), renderNotes(diff)].filter(Boolean).join('\n'), offset),
    };
  }

  private async reviewed(id: string, withinMs: number): Promise<MaskedRecording> {
    const { stored } = await this.masked.open(id);
    await Promise.race([this.ruleRunner.follow(stored), delay(withinMs, undefined, { ref: false })]);
    this.ruleRunner.loadMutes(stored);
    return this.masked.open(id);
  }

  /** Read each time, since the user may add a mask in the page. */
  private options(): RedactOptions {
    const { maskKeys, maskPatterns } = settingsIn(this.home).read();
    return { maskKeys, maskPatterns, unmask: this.unmask };
  }
}
