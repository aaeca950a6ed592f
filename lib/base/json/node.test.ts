import fc from 'fast-check';
import { expect, test } from 'vitest';
import { INTO_TEXT, parseJson, readJson } from './node';
import { jsonPathOf, pointerOf, stepsOf } from './path';
import { decode, encode } from './utf8';
import { compact, pretty } from './write';

const seeded = { seed: 20260728, numRuns: 500 };
const parses = (text) => {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
};

test('any JSON value is rewritten to the same value, whatever its spacing', () => {
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: 'binary' }), fc.constantFrom('', ' ', '\t', '\r\n'), (value, space) => {
      const node = parseJson(`${space}${JSON.stringify(value, null, space)}${space}`);
      expect(compact(node)).toBe(JSON.stringify(value));
      expect(pretty(node)).toBe(JSON.stringify(value, null, 2));
    }),
    seeded,
  );
});

test('damaged JSON is accepted exactly when JSON.parse accepts it', () => {
  const insert = fc.constantFrom('', ...'{}[]",:\\-+.eE01u \n\0', 'true', 'nul');
  fc.assert(
    fc.property(fc.json(), fc.nat(), fc.nat(2), insert, (json, position, cut, added) => {
      const at = position % (json.length + 1);
      const bytes = encode(json.slice(0, at) + added + json.slice(at + cut));
      expect(readJson(bytes) !== undefined).toBe(parses(decode(bytes)));
    }),
    { ...seeded, numRuns: 5000 },
  );
});

test('digits, key order and duplicate keys survive', () => {
  const node = parseJson('{ "b": 9007199254740993, "2": 4.0, "b": 1e400 }');
  expect(compact(node)).toBe('{"b":9007199254740993,"2":4.0,"b":1e400}');
  expect(node.get('b').text).toBe('1e400');
});

test('members after a large value are found', () => {
  const node = parseJson(JSON.stringify({ a: ['"'.repeat(40_000), { b: 1 }], c: 2 }));
  expect([node.at([0, 1, 0]).text, node.get('c').number]).toEqual(['1', 2]);
});

test('what the scan of a long text notes leads to the same values as JSON.parse', () => {
  const repeated = (value) =>
    fc.tuple(value, fc.constantFrom(1, 40, 1100)).map(([item, count]) => Array(count).fill(item));
  const inner = repeated(fc.jsonValue({ maxDepth: 1 }));
  const nested = fc.tuple(inner, fc.nat(5)).map(([items, depth]) =>
    Array(depth)
      .fill()
      .reduce((held, _, level) => (level % 2 ? [0, held, [1]] : { held }), items),
  );
  const rebuilt = (node) =>
    node.type === 'array'
      ? Array.from(node.findItemStarts(), (start, index) => rebuilt(node.itemAt(start, index)))
      : node.type === 'object'
        ? Object.fromEntries(node.members.map((member) => [member.key, rebuilt(member)]))
        : JSON.parse(node.text);
  fc.assert(
    fc.property(fc.array(nested, { maxLength: 3 }), fc.constantFrom('', ' '), (values, space) => {
      const value = ['x'.repeat(20_000), ...values];
      expect(JSON.stringify(rebuilt(parseJson(JSON.stringify(value, null, space))))).toBe(JSON.stringify(value));
    }),
    { ...seeded, numRuns: 60 },
  );
});

test('an array with more items than the scan notes is whole, and so is the next', () => {
  const node = parseJson(JSON.stringify([Array(1_000_100).fill(1), Array(2000).fill(2)]));
  expect(node.items.map((items) => items.findItemStarts().length)).toEqual([1_000_100, 2000]);
});

test('a path can enter JSON held in a string', () => {
  const node = parseJson(JSON.stringify({ text: '\n{"a":[4.0]}' })).at([0, INTO_TEXT, 0, 0]);
  expect([node.text, node.path, jsonPathOf(node.steps)]).toEqual(['4.0', [0, INTO_TEXT, 0, 0], '$.a[0]']);
});

test('a syntax error gives its line and column', () => {
  expect(() => parseJson('{\n  "é": 1\n  "b": 2}')).toThrow('line 3, column 3: expected a comma or }');
});

test('nesting is read to 1,000 levels and refused beyond', () => {
  const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
  expect(compact(parseJson(nested(1000)))).toBe(nested(1000));
  expect(() => parseJson(nested(1001))).toThrow('limit of 1,000 levels');
});

test('pointers keep any key', () => {
  fc.assert(
    fc.property(fc.array(fc.string()), (steps) => void expect(stepsOf(pointerOf(steps))).toEqual(steps)),
    seeded,
  );
});
