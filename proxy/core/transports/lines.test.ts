import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LineSplitter } from './lines';

test('gives the same lines however the bytes are cut', () => {
  const chunk = fc.array(fc.constantFrom(10, 13, 65, 0xc3, 0xa9, 0xff)).map((bytes) => Buffer.from(bytes));
  const property = fc.property(fc.array(chunk), (chunks) => {
    const lines = [];
    const splitter = new LineSplitter((line) => lines.push(line.toString('latin1')));
    for (const each of chunks) splitter.feed(each);
    const expected = Buffer.concat(chunks).toString('latin1').split('\n');
    const rest = expected.pop();
    expect([lines, splitter.held, splitter.peek(3).toString('latin1')]).toEqual([
      expected,
      rest.length,
      rest.slice(0, 3),
    ]);
    splitter.flush();
    expect(lines).toEqual(rest ? [...expected, rest] : expected);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('gives a line of several megabytes whole, and leaves it alone while the next one comes', () => {
  const long = [3_000_001, 1_048_576].map((size) => Buffer.from(randomBytes(size).toString('hex').slice(size)));
  const stream = Buffer.concat(long.flatMap((line) => [line, Buffer.of(10)]));
  const lines = [];
  const splitter = new LineSplitter((line) => lines.push(line));
  for (let at = 0; at < stream.length; at += 65_531) splitter.feed(stream.subarray(at, at + 65_531));
  expect(lines.map((line, index) => line.equals(long[index]))).toEqual([true, true]);
});
