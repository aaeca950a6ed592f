import { expect, test } from 'vitest';
import { joinParts, partOf } from './catalog-parts';

const keys = (count, prefix) => Array.from({ length: count }, (_, at) => ({ key: `${prefix}${at}` }));
const catalogOf = (seq, items, changes = 0) => ({
  seq,
  pages: 1,
  items: keys(items, seq),
  changes: keys(changes, 'c'),
});

test.each([
  [0, 0, 1],
  [6000, 0, 1],
  [6001, 0, 2],
  [3, 12_001, 3],
])('%i items and %i changes come whole, in %i parts', async (items, changes, parts) => {
  const catalog = catalogOf(1, items, changes);
  let fetched = 0;
  expect(await joinParts(async (part) => ++fetched && partOf(catalog, part))).toEqual(catalog);
  expect(fetched).toBe(parts);
});

test('a list that changes between two parts is fetched anew', async () => {
  const newer = catalogOf(2, 6500);
  const answers = [catalogOf(1, 7000)];
  expect(await joinParts(async (part) => partOf(answers.pop() ?? newer, part))).toEqual(newer);
});
