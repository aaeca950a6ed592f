import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline/promises';
import { quoteCommand } from '@/lib/base/shell/quote';
import type { EntryView, HostConfigView, WrapPlan } from '@/lib/tap/wrap/api';
import { confirm } from '@/proxy/core/cli/ask';
import { oneLine, print, warn } from '@/proxy/core/cli/terminal';
import { openHome } from '@/proxy/core/store/home';
import { type SpanFlags, spansOf } from '../setup/span-flags';
import { Backups } from './backups';
import { listHostConfigs } from './list';
import { unusedAmong } from './unused';
import { EntryWrap } from './wrap';

export interface WrapOptions extends SpanFlags {
  config?: string;
  server?: string;
  yes?: boolean;
}

type Listed = EntryView & { path: string };

const commandFor = (verb: string, { path, label }: Listed): string =>
  quoteCommand(
    ['mcp-loupe', verb, '--config', path, '--server', label],
    process.platform === 'win32' ? 'powershell' : 'posix',
  );

const entriesIn = (configs: HostConfigView[]): Listed[] =>
  configs.flatMap(({ path, entries }) => entries.map((entry) => ({ ...entry, path })));

function only(verb: string, entries: Listed[], { server }: WrapOptions, none: string): Listed {
  const named = entries.filter(({ label }) => !server || label === server || label.replace(/#\d+$/, '') === server);
  const [first, second] = named;
  if (first && !second) return first;
  const choices = (first ? named : entries).map(
    (entry) => `  ${commandFor(verb, entry)}${entry.project ? `  # ${oneLine(entry.project)}` : ''}`,
  );
  throw new Error([first ? 'Choose one:' : none, ...choices].join('\n'));
}

function printConfigs(configs: HostConfigView[]): void {
  if (configs.length === 0) warn("No host's config with a server was found. Name one with --config FILE.");
  for (const { host, path, problem, entries } of configs) {
    print(host ? `${host}: ${path}` : path);
    if (problem) warn(`  ${problem}`);
    for (const { label, isWrapped, target } of entries)
      print(`  ${oneLine(label)}${isWrapped ? ' (wrapped)' : ''}  ${oneLine(target)}`);
  }
}

function printPlan({ path, hunks, notes }: WrapPlan): void {
  print(path);
  for (const { line, removed, added } of hunks)
    print([`@@ line ${line}`, ...removed.map((text) => `- ${text}`), ...added.map((text) => `+ ${text}`)].join('\n'));
  for (const note of notes) warn(note);
}

async function agrees(): Promise<boolean> {
  if (!process.stdin.isTTY) throw new Error('Nothing was written. Add --yes to write this.');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const left = new Promise<boolean>((resolve) => terminal.once('close', () => resolve(false)));
  const answered = confirm((label) => terminal.question(label), 'Write this?').catch(() => false);
  return Promise.race([answered, left]).finally(() => terminal.close());
}

export async function wrap(options: WrapOptions): Promise<void> {
  const home = openHome();
  const spans = spansOf(options);
  const configs = listHostConfigs(home, options.config);
  if (options.server === undefined && options.config === undefined && !spans) return printConfigs(configs);
  const entry = only(
    'wrap',
    entriesIn(configs),
    options,
    options.server === undefined ? 'No server was found.' : `There is no server named "${options.server}".`,
  );
  const open = (): EntryWrap => new EntryWrap(home, entry.path, entry.label, spans);
  if (entry.port !== undefined) {
    warn(`"${entry.label}" is wrapped already. Starting its tap on port ${entry.port}.`);
    return open().resume();
  }
  const plan = await open().plan();
  printPlan(plan);
  if (!options.yes && !(await agrees())) throw new Error('Nothing was written.');
  const backup = await open().apply(plan);
  print(`Wrapped. Restart ${plan.host ?? 'the host'}.\nBackup: ${backup}\nUndo: ${commandFor('unwrap', entry)}`);
}

/** A backup holds secrets, so one whose entry was removed or moved is named. */
function warnOfStrayBackups(home: string): void {
  const backups = new Backups(home);
  for (const stray of unusedAmong(backups.all, backups)) {
    const backup = backups.pathOf(stray);
    if (existsSync(backup))
      warn(
        `"${oneLine(stray.label)}" was wrapped in ${stray.path}, and is no longer there. If it moved, name its file with --config. If not, delete its backup, ${backup}`,
      );
  }
}

export function unwrap(options: WrapOptions): void {
  const home = openHome();
  const wrapped = entriesIn(listHostConfigs(home, options.config)).filter(({ isWrapped }) => isWrapped);
  if (wrapped.length === 0) warnOfStrayBackups(home);
  const none = `No server${options.server ? ` named "${options.server}"` : ''} is wrapped.`;
  const { path, label } = only('unwrap', wrapped, options, none);
  new EntryWrap(home, path, label).undo();
  print(`"${oneLine(label)}" is no longer wrapped in ${path}. Restart the host.`);
  warnOfStrayBackups(home);
}
