import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readJson } from '@/lib/base/json/node';
import { decode, encode } from '@/lib/base/json/utf8';
import { longTextOf } from './long-text';
import { textView } from './text';

const PIECE_BYTES = 32 * 1024;
const written = fc.constantFrom('a', 'B', 'u', 'é', '€', '😀', '\\n', '\\\\', '\\"', '\\u00e9', '\\ud83d\\ude00');
/** The start of a JSON string's content, and an end that lies across the first cut. */
const acrossACut = fc
  .tuple(fc.nat(30), fc.array(written, { minLength: 10, maxLength: 30, size: 'max' }))
  .map(([before, parts]) => `${'-'.repeat(PIECE_BYTES - before)}${parts.join('')}`);

const viewOf = (json, query) => {
  const root = readJson(encode(json));
  return textView({ reading: () => ({ root }) }, { seq: 1, path: [] }, { offset: 0, limit: 1000, ...query });
};

test('a string read in pieces has the text and the size that it has whole', () => {
  const property = fc.property(acrossACut, (content) => {
    const whole = JSON.parse(`"${content}"`);
    const text = longTextOf(readJson(encode(`"${content}"`)));
    expect(text.slice(PIECE_BYTES - 40, text.length)).toBe(whole.slice(PIECE_BYTES - 40));
    expect([text.length, text.size]).toEqual([whole.length, encode(whole).length]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('bytes that are not UTF-8 read in pieces as they do whole', () => {
  const property = fc.property(fc.array(fc.constantFrom(65, 0x80, 0x9f, 0xc3, 0xe2, 0xf0), { minLength: 8 }), (end) => {
    const bytes = new Uint8Array(PIECE_BYTES - 5 + end.length).fill(45);
    bytes.set(end, PIECE_BYTES - 5);
    expect([...longTextOf({ bytes }).pieces()].join('').slice(-30)).toBe(decode(bytes).slice(-30));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('rows hold all the text, split no character, and mark each match across a cut', () => {
  const property = fc.property(acrossACut, fc.constantFrom('--', '-a', 'ab', 'É€'), (content, query) => {
    const whole = JSON.parse(`"${content}"`);
    const { rows, matches } = viewOf(`"${content}"`, { columns: PIECE_BYTES - 10, query });
    expect(rows.map(({ text }) => text).join('') === whole.replaceAll('\n', '')).toBe(true);
    expect(rows.every(({ text }) => text.isWellFormed() && text.length <= PIECE_BYTES - 10)).toBe(true);
    expect(matches).toBe(whole.toLowerCase().split(query.toLowerCase()).length - 1);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test.each([
  ['', []],
  ['\n', ['']],
  ['abc\n\nabcd', ['abc', '', 'abc', 'd']],
  ['abcdef\n', ['abc', 'def']],
])('%j wraps at three columns', (text, rows) => {
  expect(viewOf(JSON.stringify(text), { columns: 3 }).rows.map((row) => row.text)).toEqual(rows);
});
