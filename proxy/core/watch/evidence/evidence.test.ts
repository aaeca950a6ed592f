import { expect, test } from 'vitest';
import type { ProcessEntry } from '@/proxy/core/transports/system/process-table';
import { delegates } from './delegation';
import { ListedCounters } from './listed-counters';
import { type Reading, routineOf, type Write, writerOf } from './readings';

const reading = (at: number, counts: Partial<Reading> = {}): Reading => ({
  began: at,
  ended: at,
  settled: at + 1,
  gaps: 0,
  isHidden: false,
  steps: at,
  bytes: 0,
  dirtied: 0,
  isStill: true,
  ...counts,
});
const SAVE: Write = { noticed: 50, from: 50, until: 55, leastBytes: 10 };
const CLEAN = { dirties: { orCopies: Number.POSITIVE_INFINITY } };

test.each<[string, Partial<Reading>, Partial<Write>, string]>([
  ['wrote too little', { bytes: 9 }, {}, 'outside'],
  ['wrote enough', { bytes: 10 }, {}, 'possibly-server'],
  ['wrote only to pipes', { bytes: 9000 }, CLEAN, 'outside'],
  ['may have copied', { bytes: 9000 }, { dirties: { orCopies: 500 } }, 'possibly-server'],
  ['made a page dirty with no write call', { dirtied: 4096 }, CLEAN, 'possibly-server'],
  ['ran, and the change needs no write', {}, { leastBytes: 0 }, 'possibly-server'],
  ['did not run', { steps: 0 }, { leastBytes: 0 }, 'outside'],
  ['lost a process', { gaps: 1, steps: 0 }, CLEAN, 'possibly-server'],
  ['is in a container', { isHidden: true, steps: 0 }, CLEAN, 'hidden'],
])('a server that %s', (_, counts, write, writer) => {
  expect(writerOf([reading(0), reading(60, counts)], { ...SAVE, ...write })).toBe(writer);
});

test('a reading that was taken between a write and its notice does not count as before it', () => {
  const wrote = { bytes: 10 };
  expect(writerOf([reading(0), reading(49, { ...wrote, settled: 51 }), reading(60, wrote)], SAVE)).toBe(
    'possibly-server',
  );
  expect(writerOf([reading(0), reading(40, wrote), reading(60, wrote)], SAVE)).toBe('outside');
});

test.each<[string, number, [number, number], Partial<Write>, string]>([
  ["a database's usual commit", 8240, [2, 8240], {}, 'outside'],
  ['that commit and one byte', 8240, [3, 8241], {}, 'possibly-server'],
  ['as many bytes in other calls', 8240, [3, 8240], {}, 'possibly-server'],
  ["a usual write of the file's own size", 8240, [2, 8240], { size: 8232 }, 'possibly-server'],
  ['a usual small write that would do', 13, [2, 13], {}, 'possibly-server'],
  ['a usual write too small to do', 13, [2, 13], { leastBytes: 14 }, 'outside'],
])('a save that coincides with %s', (_, usual, [writes, bytes], write, writer) => {
  const before = [0, 1, 2, 3].map((n) => reading(1 + n * 10, { writes: 2 * n, bytes: usual * n, dirtied: 4096 * n }));
  const readings = [...before, reading(60, { writes: 6 + writes, bytes: 3 * usual + bytes, dirtied: 4 * 4096 })];
  const save = { ...SAVE, ...CLEAN, size: 700, ...write };
  expect(writerOf(readings, save, routineOf(readings, 0, 50))).toBe(writer);
  expect(writerOf(readings, save, routineOf(readings, 5, 50)), 'two bursts are no routine').toBe('possibly-server');
});

test('a thread that is still running may not have had its write counted', () => {
  const readings = [reading(0), reading(56, { isStill: false }), reading(60, { bytes: 10 })];
  expect(writerOf(readings, SAVE)).toBe('possibly-server');
});

test('what macOS and Windows list shows whether the server or a child did anything, or that they will not say', async () => {
  const server = { pid: 10, parent: 1, started: 5000, operations: 7 };
  const child = { pid: 11, parent: 10, started: 5100, operations: 3 };
  let table: ProcessEntry[] = [server, child];
  const counters = new ListedCounters(async () => table);
  counters.add({ pid: 10, from: 5000 });
  const readings = [{ ...(await counters.read()), began: 0, ended: 0, settled: 1 }];
  async function writerAfter(...next: ProcessEntry[]): Promise<string> {
    table = next;
    return writerOf([...readings, { ...(await counters.read()), began: 60, ended: 60 }], SAVE);
  }
  expect(await writerAfter(server, child, { pid: 20, parent: 1, started: 6000, operations: 9 })).toBe('outside');
  expect(await writerAfter(server, { ...child, operations: 4 })).toBe('possibly-server');
  expect(await writerAfter(server, { ...child, operations: undefined })).toBe('hidden');
  expect(await writerAfter()).toBe('hidden');
});

test.each([
  ['node server.js', false],
  ['docker run -i --rm image', false],
  ['docker run -i -v .:/app image', true],
  ['podman run -i --mount=type=bind,src=.,dst=/app image', true],
  ['/usr/bin/docker compose run server', true],
  ['docker exec -i app node server.js', true],
  ['wsl.exe node server.js', true],
])('whether "%s" writes out of sight', (line, expected) => {
  expect(delegates(line.split(' '))).toBe(expected);
  expect(delegates(['sh', '-c', `cd app && ${line}`])).toBe(expected);
});
