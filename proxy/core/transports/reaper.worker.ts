// A process of its own, which ends the servers that a killed Loupe left behind. See orphans.ts.
import { text } from 'node:stream/consumers';
import { areGone, END_OF_INPUT_MS, endProcesses, until } from './end-processes';
import { type Root, readProcesses, treeOf } from './system/process-table';

async function reap(): Promise<void> {
  const lastLine = (await text(process.stdin)).split('\n').at(-2);
  const roots: Root[] = JSON.parse(lastLine || '[]');
  // Windows ends Loupe's own children with it, which frees their ids.
  const freedAt = process.platform === 'win32' ? Date.now() : undefined;
  const table = roots.length > 0 ? await readProcesses() : [];
  const left = roots.flatMap((root) => treeOf(table, { until: freedAt, ...root }));
  await until(() => areGone(left), END_OF_INPUT_MS);
  await endProcesses(left);
}

void reap();
