import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CallTable } from './call-table';
import { Children } from './frame-maps';
import { TextColumn } from './text-column';

const seeded = { seed: 7, numRuns: 50 };

test('a column of texts reads and finds what a Map would', () => {
  const edges = ['0', '7', '007', '-1', '1.5', '999999999', '4294967296', '"7"', '"é😀"', `"${'x'.repeat(310_000)}"`];
  const text = fc.oneof(fc.constantFrom(...edges), fc.json({ maxDepth: 1 }));
  const writes = fc.array(fc.tuple(fc.integer({ min: 1, max: 40 }), fc.option(text, { nil: undefined })), {
    minLength: 30,
  });
  const property = fc.property(writes, text, (all, wanted) => {
    const column = new TextColumn();
    for (const [seq, each] of all) column.set(seq, each);
    const texts = Array.from({ length: 41 }, (_, seq) => new Map(all).get(seq));
    expect(texts.map((_, seq) => column.get(seq))).toEqual(texts);
    const hits = new Uint8Array(41);
    column.mark(wanted, hits);
    expect([...hits]).toEqual(texts.map((each) => Number(each === wanted)));
  });
  fc.assert(property, seeded);
});

test('a row lists its frames in order, however many it has', () => {
  const property = fc.property(fc.array(fc.constantFrom(1, 1, 1, 2, 3), { maxLength: 80, size: 'max' }), (rows) => {
    const children = new Children();
    for (const [index, row] of rows.entries()) children.add(row, index + 4);
    for (const row of [1, 2, 3])
      expect([...(children.get(row) ?? [])]).toEqual(rows.flatMap((each, index) => (each === row ? index + 4 : [])));
  });
  fc.assert(property, seeded);
});

test('each of thousands of calls keeps its last progress, and is a run of its tool', () => {
  const table = new CallTable();
  const seqs = Array.from({ length: 2500 }, (_, index) => 2 * index + 1);
  for (const seq of seqs) {
    const head = { connection: 1, method: 'tools/call', subject: `tool ${seq % 3}`, direction: 'out', origin: 'user' };
    table.add(seq, String(seq), head).progress = { progress: 0 };
    expect(table.runs.get('tools/call').get(head.subject).at(-1)).toBe(seq);
  }
  for (const seq of seqs) table.get(seq).progress = { progress: seq };
  expect([...table.values()].map(({ progress }) => progress.progress)).toEqual(seqs);
  expect(table.runs.get('tools/call').get('tool 0')).toEqual(seqs.filter((seq) => seq % 3 === 0));
});
