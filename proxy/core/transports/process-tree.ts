import type { ChildProcess, StdioOptions } from 'node:child_process';
import spawn from 'cross-spawn';
import type { ServerConfig } from '@/lib/config/server';
import { within } from './active-timer';
import { END_OF_INPUT_MS, endProcesses, SIGTERM_MS, signal } from './end-processes';
import { guardTree, release } from './orphans';
import { environmentFor } from './system/environment';
import { type Root, readProcesses, treeOf } from './system/process-table';

const WINDOWS = process.platform === 'win32';

type TreeListener = (config: ServerConfig, root: Root) => void;

const running = new Map<ChildProcess, { config: ServerConfig; root: Root }>();
const listeners = new Set<TreeListener>();

function killGroup(child: ChildProcess, { pid, until: exitedAt }: Root): void {
  if (exitedAt !== undefined) return;
  if (WINDOWS) child.kill();
  else signal(-pid, 'SIGKILL');
}

// What this misses is left to the guard.
process.on('exit', () => {
  for (const [child, { root }] of running) killGroup(child, root);
});

/** Starts a command with no shell. It and what it starts end at `endTree`, or else when Loupe does. */
export function startTree(config: ServerConfig, cwd: string, stdio: StdioOptions = 'pipe'): ChildProcess {
  const from = Date.now();
  const child = spawn(config.command ?? '', config.args, {
    cwd,
    env: environmentFor(config) as NodeJS.ProcessEnv,
    stdio,
    // In a process group of its own, what a wrapper such as npx started can be found after the wrapper has gone.
    detached: !WINDOWS,
    windowsHide: true,
  });
  if (child.pid === undefined) return child;
  const root = guardTree(child, child.pid, from);
  running.set(child, { config, root });
  for (const listener of listeners) listener(config, root);
  return child;
}

async function exitOf(child: ChildProcess, root: Root, ms: number): Promise<void> {
  if (root.until === undefined) await within(ms, new Promise((done) => child.once('exit', done)));
}

/** Tells of each tree that runs now or is started later, until the function that it returns is called. */
export function followTrees(listener: TreeListener): () => void {
  for (const { config, root } of running.values()) listener(config, root);
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** Closes the child's stdin, then signals whatever is left of its tree. Returns the signal that was needed, if any. */
export async function endTree(child: ChildProcess): Promise<'SIGTERM' | 'SIGKILL' | undefined> {
  const root = running.get(child)?.root;
  if (!root) return undefined;
  const exited = (): boolean => root.until !== undefined;
  try {
    // Descendants that left the group can be found only while their parents live.
    const before = treeOf(await readProcesses(), root);
    child.stdin?.end();
    await exitOf(child, root, END_OF_INPUT_MS);
    const groupIsLeft = !WINDOWS && signal(-root.pid, 0);
    const needed = await endProcesses(groupIsLeft ? [...before, ...treeOf(await readProcesses(), root)] : before);
    // The system would not list its processes, so only the child itself is known.
    const isUnlisted = before.length === 0 && !exited();
    if (isUnlisted) killGroup(child, root);
    await exitOf(child, root, SIGTERM_MS);
    return isUnlisted ? 'SIGKILL' : needed;
  } finally {
    running.delete(child);
    release(root);
  }
}
