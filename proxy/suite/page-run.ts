import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { type Problem, problemOf } from '@/lib/base/problem';
import { targetOf } from '@/lib/config/describe';
import { type Identity, isSameServer } from '@/lib/config/identity';
import { allSecretsOf } from '@/lib/secrets/configured';
import { Redactor } from '@/lib/secrets/redactor';
import type { RunConsent, RunRequest, RunStatus, SuiteResults } from '@/lib/suite/api';
import { type Bindings, bindingsOf } from '@/lib/suite/bindings';
import { gridOf } from '@/lib/suite/grid';
import { htmlReportOf } from '@/lib/suite/html-report';
import type { Provenance } from '@/lib/suite/placement';
import { needsRerun, type SuiteReport } from '@/lib/suite/report';
import { withProviders } from '@/lib/suite/rerun';
import type { Captured, Mistake, Step, Suite } from '@/lib/suite/suite';
import { variableFor } from '@/lib/suite/variables';
import type { Connection } from '@/proxy/core/client/connection';
import { thisMachine } from '@/proxy/core/config/machine';
import type { Services } from '@/proxy/core/http/services';
import type { LiveServer } from '@/proxy/core/servers/live-server';
import { digestOf } from '@/proxy/core/store/documents';
import { sinceStart, Versions } from '@/proxy/core/watch/evidence/versions';
import { shownPath } from './files';
import { PageLink } from './page-link';
import { PageResults } from './page-results';
import type { SuiteFiles } from './suite-files';
import { type RunHost, SuiteRun } from './suite-run';
import { serverOfSuite } from './suite-server';

export interface RunServices extends Pick<Services, 'registry' | 'reader'> {
  suiteFiles: SuiteFiles;
  /** The last run that was queued for each server. Suites run one at a time on a server, since one may restart it. */
  turns: Map<string, Promise<void>>;
  changed(): void;
}

interface Ready {
  suite: Suite;
  digest: string;
  bindings: Bindings;
  consent: RunConsent;
}

/** The first Stop ends the steps, and the second the clean-up too. */
interface Stops {
  steps: AbortController;
  cleanUp: AbortController;
}

/** The page refetches all results on each notice, so the delay between notices grows with the number of steps. */
const PROGRESS_MS_A_STEP = 0.5;
const MAX_PROGRESS_MS = 2000;
const MAX_REMEMBERED = 200;
const MAX_REMEMBERED_CHARS = 10_000;

const refusal = (mistakes: Mistake[]): Error =>
  new Error(mistakes.map(({ line, message }) => `Line ${line}: ${message}`).join('\n'));

/** One suite in the page: its runs, their results, and Watch. */
export class PageRun {
  server?: string;
  /** The values that the suite's captures have had, used to recognise them in calls made by hand. */
  captured: Captured[] = [];
  /** The secrets that were replaced by variables in this run of Loupe, so that the suite runs before those are set. */
  readonly secrets = new Map<string, string>();
  /** The recorded calls that its steps were saved from. */
  provenance: Provenance = [];
  readonly results = new PageResults();
  private last?: { reports: SuiteReport[]; redactor: Redactor };
  private readonly versions = new Versions();
  private phase?: string;
  private readonly agreed = new Set<string>();
  private running?: Stops;
  private current?: SuiteResults['current'];
  private error?: Problem;
  private endedAt?: number;
  /** The suite text and connection of the last run, so that Watch does not repeat that run. */
  private used: { digest?: string; connection?: Connection } = {};
  private watch?: { request: RunRequest; identity: Identity; missed: boolean; end(): void };

  constructor(
    private readonly path: string,
    private readonly services: RunServices,
  ) {}

  statusOf(suite: Suite | undefined): RunStatus | undefined {
    if (this.running) return 'running';
    const hasFindings = this.last?.reports.some(({ findings }) => findings?.length);
    return suite && (this.error || hasFindings) ? 'failed' : this.results.statusOf(suite);
  }

  view(suite: Suite | undefined): Omit<SuiteResults, 'elsewhere'> {
    const { server, current, phase, error, endedAt, results } = this;
    const { reports = [] } = this.last ?? {};
    return {
      ...results.of(suite),
      server,
      current,
      phase,
      error,
      endedAt,
      setting: results.setting,
      grid: gridOf(reports),
      findings: reports.flatMap(({ findings = [], recording }) => findings.map((each) => ({ ...each, recording }))),
      running: !!this.running,
      watching: !!this.watch,
    };
  }

  /** The last run as an HTML page. After a rerun of failures, it has the earlier results of the other steps. */
  report(): string {
    if (!this.last || this.running) throw new Error('There is no report until the suite has run.');
    const { reports, redactor } = this.last;
    const whole = reports.map((report) => (report.revision ? report : { ...report, steps: this.results.all }));
    return htmlReportOf(whole, (text) => redactor.learnAndRedact(text), new Date(this.endedAt ?? 0));
  }

  remember(captured: Captured[]): void {
    this.captured = [...this.captured, ...captured].slice(-MAX_REMEMBERED);
  }

  /** Starts a run. If the user has yet to approve it, returns the consent to ask for instead. */
  async start(request: RunRequest): Promise<RunConsent | undefined> {
    const ready = await this.prepare(request);
    if (this.running) throw new Error('The suite is running already.');
    if (request.base !== undefined && request.base !== ready.digest)
      throw new Error('The suite was not run, because its file has changed. Look it over, and run it again.');
    const { consent } = ready;
    if (request.approve === consent.token) this.agreed.add(consent.token);
    if (!this.isAgreed(consent)) return consent;
    this.unwatch();
    if (request.watch) this.startWatch({ ...request, only: undefined, updateSnapshots: false }, consent);
    this.launch(ready, request);
    return undefined;
  }

  stop(): void {
    const { steps, cleanUp } = this.running ?? {};
    (steps?.signal.aborted ? cleanUp : steps)?.abort();
  }

  unwatch(): void {
    this.watch?.end();
    this.watch = undefined;
    this.services.changed();
  }

  /**
   * With Watch on, runs again if the suite or the connection has changed since the last run. A change of the `file` may
   * be the server's doing, so it counts only if the text is new and the server is cleared of it.
   */
  async refresh(cause: 'user' | 'file' = 'user'): Promise<void> {
    const { watch } = this;
    if (!watch) return;
    try {
      const ready = await this.prepare(watch.request);
      const live = this.services.registry.live(ready.consent.server.id);
      const isNew = (): boolean => ready.digest !== this.used.digest;
      if (cause === 'file' && !(isNew() && !watch.missed && (await this.isUsersEdit(live)))) return;
      watch.missed = this.running !== undefined;
      if (watch.missed || this.watch !== watch) return;
      const isEdited = isNew();
      if (!isEdited && (live.status !== 'connected' || live.connection === this.used.connection)) return;
      if (!this.isAgreed(ready.consent) || !isSameServer(ready.consent.server.identity, watch.identity))
        throw new Error("The suite's server or its variables have changed. Press Run to look them over.");
      this.launch(ready, { ...watch.request, restart: watch.request.restart && isEdited });
    } catch (error) {
      this.used = {};
      this.error = { ...problemOf(error), fault: 'user' };
      this.services.changed();
    }
  }

  /** Without a watcher, as for a URL, only a write during the suite's own run is put down to the server. */
  private async isUsersEdit(live: LiveServer): Promise<boolean> {
    const writtenAt = statSync(this.path).ctimeMs;
    const wasRunning = this.running !== undefined || writtenAt <= (this.endedAt ?? 0);
    const report = { path: this.path, since: sinceStart(writtenAt), at: performance.now() };
    const write = await this.versions.writeOf(report, () => undefined);
    void this.versions.flush(this.path);
    const isCleared = (await live.watcher?.rulesOut(write)) ?? !wasRunning;
    return isCleared || !live.reruns.hold(`${basename(this.path)} changed`);
  }

  private isAgreed({ server, variables, token }: RunConsent): boolean {
    return (server.approved && variables.length === 0) || this.agreed.has(token);
  }

  private async prepare({ server: chosen, environment, vars }: RunRequest): Promise<Ready> {
    const { registry, suiteFiles } = this.services;
    const { reading, digest } = await suiteFiles.load(this.path);
    const { suite } = reading;
    if (!suite) throw refusal(reading.mistakes);
    const { variable } = thisMachine();
    const configured = [...(chosen ? allSecretsOf(registry.configOf(chosen)) : [])];
    const lookUp = (name: string): string | undefined =>
      variable(name) || this.secrets.get(name) || configured.find(([label]) => variableFor(label) === name)?.[1];
    const bindings = bindingsOf(suite, { environment, vars }, !chosen, lookUp);
    if (bindings.missing.length > 0) throw refusal(bindings.missing);
    const read = (inSteps: boolean): string[] => [
      ...new Set(
        bindings.reads.flatMap(({ name, place }) => ((place === 'step') === inSteps && variable(name) ? [name] : [])),
      ),
    ];
    const own = chosen ? undefined : serverOfSuite(suite, this.path, bindings);
    const server = own ? registry.offer(this.path, own, read(false)) : registry.list().find(({ id }) => id === chosen);
    if (!server) throw new Error('The suite names no server. Choose one to run it against.');
    const variables = read(true);
    const token = digestOf([server.id, server.fingerprint, variables.toSorted()]);
    return { suite, digest, bindings, consent: { server, variables, token } };
  }

  private startWatch(request: RunRequest, { server }: RunConsent): void {
    const { registry } = this.services;
    const { onReady } = registry.live(server.id);
    const listener = (): void => void this.refresh();
    const isWatched = (): boolean | undefined => registry.list().find(({ id }) => id === server.id)?.watch;
    const borrows = server.transport === 'stdio' && !isWatched();
    if (borrows) registry.setWatch(server.id, true);
    onReady.add(listener);
    void this.versions.remember([this.path], () => true);
    const end = (): void => {
      onReady.delete(listener);
      if (borrows && isWatched()) registry.setWatch(server.id, false);
    };
    this.watch = { request, identity: server.identity, missed: false, end };
  }

  private launch(ready: Ready, request: RunRequest): void {
    const { turns, changed } = this.services;
    const { suite, consent } = ready;
    const { id, identity, fingerprint } = consent.server;
    const { environment, vars, eachRevision, restartBetweenSteps, failOn } = request;
    const { results } = this;
    results.begin(suite, digestOf([id, identity, fingerprint]), {
      environment,
      vars,
      eachRevision,
      restartBetweenSteps,
      failOn,
    });
    const passed = new Set(results.of(suite).steps.flatMap((step) => (needsRerun(step) ? [] : [step.name])));
    // A verdict on findings, or on every revision, needs the whole run.
    const isPartial = request.only && !failOn && !eachRevision;
    const only = isPartial ? withProviders(suite.steps, ({ key }) => !passed.has(key)) : undefined;
    results.keepOnly((key) => only !== undefined && !only.has(key) && passed.has(key));
    const running = { steps: new AbortController(), cleanUp: new AbortController() };
    this.last = undefined;
    this.running = running;
    this.server = id;
    this.error = undefined;
    this.used = { digest: ready.digest };
    changed();
    const turn = (turns.get(id) ?? Promise.resolve())
      .then(() => this.run(ready, request, only, running))
      .catch((error: unknown) => {
        this.error = problemOf(error);
      })
      .then(() => {
        this.running = this.current = this.phase = undefined;
        this.endedAt = Date.now();
        changed();
        if (this.watch?.missed) void this.refresh();
      });
    turns.set(id, turn);
  }

  private async run(ready: Ready, request: RunRequest, only: Set<string> | undefined, stops: Stops): Promise<void> {
    const { suite, bindings, consent } = ready;
    const { path } = this;
    const { environment, eachRevision, restartBetweenSteps, failOn, updateSnapshots } = request;
    const link = new PageLink(this.services, consent.server);
    const redactor = new Redactor()
      .know(bindings.secrets)
      .know(allSecretsOf(this.services.registry.configOf(consent.server.id)));
    const heading = { name: suite.name, file: shownPath(path), server: targetOf(consent.server), environment };
    const modes = { eachRevision, restartBetweenSteps, failOn, updateSnapshots, only };
    const signals = { signal: stops.steps.signal, abandon: stops.cleanUp.signal };
    const run = new SuiteRun(
      { suite, path, bindings, redactor, heading, ...modes, ...signals },
      this.hostFor(suite, request, link, stops),
    );
    this.last = { reports: run.reports, redactor };
    await run.run();
    await link.unpin(stops.cleanUp.signal);
    this.used.connection = link.connection;
    this.error = run.reports.find(({ error }) => error)?.error;
  }

  private hostFor(suite: Suite, request: RunRequest, link: PageLink, stops: Stops): RunHost {
    const byKey = new Map(suite.steps.map((step) => [step.key, step]));
    let isDue = false;
    const notify = (): void => {
      isDue = false;
      this.services.changed();
    };
    const changed = (): void => {
      if (!isDue) setTimeout(notify, Math.min(MAX_PROGRESS_MS, suite.steps.length * PROGRESS_MS_A_STEP));
      isDue = true;
    };
    const setPhase = (phase: string | undefined): void => {
      this.phase = phase;
      changed();
    };
    return {
      open: async (report, pin, work) => {
        setPhase(pin && `Trying ${pin.protocol}.`);
        if (request.failOn) await link.markStart();
        const connection = await link.open(pin, request.restart || !!request.eachRevision, stops.steps.signal);
        const { recording = '' } = link;
        report.recording = recording;
        const onSent = ({ key }: Step, frame: number): void => {
          this.current = frame ? { name: key, recording, frame } : undefined;
          changed();
        };
        await work({ connection, onSent, reconnect: () => link.reconnect(stops.cleanUp.signal) });
      },
      findings: () => link.findings(stops.steps.signal),
      onStart: ({ revision }) => setPhase(revision && `Running in ${revision}.`),
      onPhase: setPhase,
      onStep: (report, step, result, runner) => {
        this.current = undefined;
        this.results.add(step, result, report);
        const values = step.captures.map(({ name }) => ({ name, value: runner.values.get(name) ?? '' }));
        if (values.length > 0)
          this.remember(values.filter(({ value }) => value !== '' && value.length < MAX_REMEMBERED_CHARS));
        changed();
      },
      onEnd: (report) => {
        for (const result of report.steps) this.results.add(byKey.get(result.name) as Step, result, report);
      },
    };
  }
}
