import fc from 'fast-check';
import { expect, test } from 'vitest';
import { frameMaskerOf } from '@/proxy/core/store/masker';
import { ProtectedValues } from '@/proxy/core/store/protected-values';
import { StderrLines } from './stderr-lines';

const SECRET = 'made up/sécret-0123456789';
const SECRETS = [['KEY', SECRET]];
const maskFrame = frameMaskerOf(SECRETS);
const masked = (bytes) => Buffer.from(maskFrame({ channel: 'stderr', bytes }).bytes).toString();

function cutter(secrets = SECRETS) {
  const values = new ProtectedValues();
  values.add(secrets);
  const frames = [];
  return { frames, lines: new StderrLines(values, (bytes) => frames.push(bytes)) };
}

test('no pause splits a secret or a character, and nothing is lost', () => {
  const part = fc.constantFrom(SECRET, encodeURIComponent(SECRET), 'made up', 'm', ' ', '€', '😀');
  const property = fc.property(fc.array(part), fc.infiniteStream(fc.integer({ min: 1, max: 40 })), (parts, sizes) => {
    const whole = Buffer.from(parts.join(''));
    const { frames, lines } = cutter();
    for (let at = 0, end = 0; at < whole.length; at = end) {
      end = at + sizes.next().value;
      lines.feed(whole.subarray(at, end));
      lines.showUnfinished();
    }
    lines.end();
    expect(Buffer.concat(frames).equals(whole)).toBe(true);
    expect(frames.map(masked).join('')).toBe(masked(whole));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([3, 6, 12, 24])('a long line is not cut %i bytes into a secret', (known) => {
  const whole = Buffer.from(`${'x'.repeat(1_000_000)}${SECRET} and more`);
  const { frames, lines } = cutter();
  lines.feed(whole.subarray(0, 1_000_000 + known));
  lines.feed(whole.subarray(1_000_000 + known));
  lines.end();
  expect(frames.map((frame) => masked(frame).slice(-30))).toEqual(['x'.repeat(30), '[masked:KEY] and more']);
});

test('a long line is cut between words, so a token that nobody named stays whole', () => {
  const { frames, lines } = cutter([]);
  lines.feed(Buffer.from(`${'x'.repeat(1_000_000)} ghp_first`));
  lines.feed(Buffer.from('second\n'));
  expect(frames.map((frame) => frame.toString().slice(-15))).toEqual([`${'x'.repeat(14)} `, 'ghp_firstsecond']);
});

test('a prompt is shown without waiting for its newline', () => {
  const { frames, lines } = cutter();
  lines.feed(Buffer.from('Continue? '));
  lines.showUnfinished();
  expect(frames.map(String)).toEqual(['Continue? ']);
});
