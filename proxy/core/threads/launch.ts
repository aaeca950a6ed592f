// Every process and thread starts here. scripts/bundles.mjs writes the one-line files that call it.
import { accessSync, constants, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';
import { isMainThread, threadId } from 'node:worker_threads';
import { INSPECTOR_MODE, isInspectorMode } from '@/lib/config/inspector-mode';
import { withDefaultHeap } from './heap';

/** By then a process or thread that goes on has compiled what it needs to start. A thread is ended without notice. */
const SETTLED_MS = isMainThread ? 5000 : 500;
/** To keep an installation small, code is kept only for what people wait for. Any other command shares most of it. */
const KEPT_ENTRIES = ['cli', 'reader.worker', 'writer.worker', 'rules.worker', 'validator.worker'];
const KEPT_USES = ['-', INSPECTOR_MODE, 'list', 'call', 'read', 'prompt', 'check', 'test'];

interface Compiled {
  /** The commands whose functions it holds. */
  uses: string[];
  code?: Buffer;
}

function readCompiled(path: string): Compiled {
  try {
    const bytes = readFileSync(path);
    const lineEnd = bytes.indexOf(10);
    return { uses: bytes.toString('latin1', 0, lineEnd).split(' '), code: bytes.subarray(lineEnd + 1) };
  } catch {
    return { uses: [] };
  }
}

function writeCompiled(path: string, script: Script, uses: string[]): void {
  const temporary = `${path}.${process.pid}.${threadId}`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    accessSync(dirname(path), constants.W_OK);
    const code = withDefaultHeap(() => script.createCachedData());
    try {
      writeFileSync(temporary, Buffer.concat([Buffer.from(`${uses.join(' ')}\n`), code]), { flush: true });
      renameSync(temporary, path);
    } finally {
      rmSync(temporary, { force: true });
    }
  } catch {
    // An installation that cannot be written to only starts more slowly.
  }
}

/** The command's name. Any other first word opens the page, or is a mistake. */
function useOfThisRun(): string {
  const words = isMainThread ? process.argv.slice(2) : [];
  if (isInspectorMode(words)) return INSPECTOR_MODE;
  return /^[a-z]{1,12}$/.exec(words[0] ?? '')?.[0] ?? '-';
}

/**
 * Runs an entry of a bundle. Compiling takes most of a start, so what V8 compiled is kept beside the bundle. V8 compiles
 * a function when it is first called, so the first run of a command can add to what is kept. Node's own compile cache
 * is not in Node 20, and holds only what runs while a file loads.
 */
export function launch(from: NodeJS.Module, entry: string, whole: string, byCommand: Record<string, string>): void {
  const use = useOfThisRun();
  const bundle = (Object.hasOwn(byCommand, use) && byCommand[use]) || whole;
  const filename = join(from.path, 'bundles', `${bundle}.js`);
  const { path, script, uses } = withDefaultHeap(() => {
    // V8 refuses what another version of it compiled. That is then replaced, so the folder does not grow with upgrades.
    const path = join(from.path, 'compiled', `${entry}.${bundle}`);
    const kept = readCompiled(path);
    const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData: kept.code });
    return { path, script, uses: script.cachedDataRejected ? [] : kept.uses };
  });
  const isWanted = KEPT_ENTRIES.includes(entry) && (uses.length === 0 || KEPT_USES.includes(use));
  if (isWanted && !uses.includes(use) && !process.argv.includes('--help')) {
    const keep = (): void => {
      process.off('exit', keep);
      if (!process.exitCode) writeCompiled(path, script, [...uses, use]);
    };
    process.once('exit', keep);
    setTimeout(keep, SETTLED_MS).unref();
  }
  script.runInThisContext()(entry, from.require.bind(from), from.filename, pathToFileURL(from.filename).href);
}
