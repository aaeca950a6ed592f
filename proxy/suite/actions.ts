import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { actionRoutes, type Routes } from '@/lib/api/router';
import { type SuiteView, suiteInputs } from '@/lib/suite/api';
import { provenanceOf, writtenSteps } from '@/lib/suite/placement';
import type { Step, Suite } from '@/lib/suite/suite';
import { readView, type Services } from '@/proxy/core/http/services';
import { Adding } from './adding';
import { nameOf, readSuiteText, shownPath } from './files';
import { OpenedSuites } from './opened';
import { PageRun, type RunServices } from './page-run';
import { Snapshots } from './snapshots';
import { SuiteFiles } from './suite-files';
import { suiteThread } from './thread';
import { suiteView } from './views';

function required(step: Step | undefined): Step {
  if (!step) throw new Error('The suite no longer has that step.');
  return step;
}

const plain = (text: string): string => text.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');

function holds(path: string, text: string): boolean {
  try {
    return plain(readSuiteText(path)) === plain(text);
  } catch {
    return false;
  }
}

/** Finding, editing and running suites. */
export const suiteActions = ({ store, registry, reader, news }: Services): Routes => {
  const runs = new Map<string, PageRun>();
  const suiteFiles = new SuiteFiles(new OpenedSuites(store.home), (path, byPage) => {
    news.tell({ actions: ['suites', 'suites/read', 'suites/results', 'suites/statuses'] });
    void runs.get(path)?.refresh(byPage ? 'user' : 'file');
  });
  const changed = (): void => news.tell({ actions: ['suites/results', 'suites/statuses'] });
  const services: RunServices = { registry, reader, suiteFiles, changed, turns: new Map() };

  function runOf(file: string): PageRun {
    const path = resolve(file);
    const run = runs.get(path) ?? new PageRun(path, services);
    runs.set(path, run);
    return run;
  }

  const view = async (file: string): Promise<SuiteView> => suiteView(await suiteFiles.load(file), registry);

  const adding = new Adding(services, suiteFiles, runOf);
  /** Undefined if the file is gone or has mistakes. */
  const suiteAt = async (path: string): Promise<Suite | undefined> =>
    (await suiteFiles.load(path).catch(() => undefined))?.reading.suite;

  return actionRoutes(suiteInputs, {
    async suites() {
      const suites = (await suiteFiles.list()).map((path) => ({ file: shownPath(path), name: nameOf(path) }));
      return { suites, folder: process.cwd() };
    },
    'suites/statuses': async () =>
      Object.fromEntries(
        await Promise.all([...runs].map(async ([path, run]) => [shownPath(path), run.statusOf(await suiteAt(path))])),
      ),
    'suites/read': ({ file }) => view(file),
    'suites/check': async ({ text }) => ({ mistakes: (await suiteThread.call('readSuite', text, '')).mistakes ?? [] }),
    'suites/write'({ file, base, text }) {
      suiteFiles.write(file, base, text);
      return view(file);
    },
    async 'suites/remove-step'({ file, base, index }) {
      const { path, text, reading } = await suiteFiles.load(file);
      const { steps = [] } = reading.suite ?? {};
      const { section, index: at } = required(steps[index]);
      const shorter = await suiteThread.call('removeStep', text, { section, index: at });
      // Snapshots that 0.1.0 named by their step's position are renamed while the positions still hold.
      new Snapshots(path).update(steps, new Map());
      suiteFiles.write(file, base, shorter);
      const left = steps.filter((step) => step.section !== section || step.index !== at);
      new Snapshots(path).carry(((await suiteAt(path))?.steps ?? []).map((step, place) => [step, left[place]]));
      const run = runOf(path);
      const removed = writtenSteps(steps).findIndex((step) => step.section === section && step.index === at);
      run.provenance = provenanceOf(steps, run.provenance).toSpliced(removed, 1);
      return view(file);
    },
    async 'suites/scrub'({ file, base, step, scrub, ignore }) {
      const { text, reading } = await suiteFiles.load(file);
      const { section, index } = required(reading.suite?.steps.find(({ key, snapshot }) => key === step && snapshot));
      suiteFiles.write(file, base, await suiteThread.call('scrubStep', text, { section, index }, { scrub, ignore }));
      return view(file);
    },
    'suites/create'({ file, text }) {
      suiteFiles.create(file, text);
      return view(file);
    },
    async 'suites/import'({ file, text }) {
      const twins = (await suiteFiles.list()).filter((path) => holds(path, text));
      const twin = twins.find((path) => basename(path) === file) ?? twins[0];
      if (twin) return { file: shownPath(twin), isCopy: false };
      const stem = nameOf(file);
      let name = `${stem}.suite.yaml`;
      for (let number = 2; existsSync(name); number++) name = `${stem}-${number}.suite.yaml`;
      suiteFiles.create(name, text);
      return { file: name, isCopy: true };
    },
    'suites/locate': ({ file }) => ({ path: resolve(file) }),
    'suites/report': ({ file }) => ({ html: runOf(file).report() }),
    'suites/calls': (stretch) => readView(reader, 'suites/calls', stretch),
    async 'suites/pick'({ answer, path, member }) {
      const { recording, seq } = answer;
      // A call that cannot be a step is refused when it is saved.
      const [call] = await readView(reader, 'suites/steps', { recording, seqs: [seq] }).catch(() => []);
      const bytes = await reader.call('bytes', answer, 'json');
      return suiteThread.call('pick', bytes, path.slice(answer.path?.length), member, call?.params);
    },
    'suites/preview': (request) => adding.add(request, false),
    'suites/add': (request) => adding.add(request, true),
    'suites/run': async (request) => ({ consent: await runOf(request.file).start(request) }),
    'suites/stop': ({ file }) => runOf(file).stop(),
    'suites/unwatch': ({ file }) => runOf(file).unwatch(),
    async 'suites/results'({ file }) {
      const { reading } = await suiteFiles.load(file);
      const run = runOf(file);
      const others = [...runs.values()].filter((other) => other !== run && other.server === run.server);
      const elsewhere = others.flatMap(({ results }) =>
        results.all.map(({ method, subject }) => ({ method, subject })),
      );
      return { ...run.view(reading.suite), elsewhere };
    },
  });
};
