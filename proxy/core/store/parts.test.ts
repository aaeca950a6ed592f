import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { scanJson } from '@/lib/base/json/scan';
import { keepScan, scanArrived, scanOfArrived, takeScan } from './arrived';
import { pack, unpack } from './block';
import { Database } from './database';
import { PART_BYTES } from './parts';
import { blockAt, bytesAt } from './recordings';
import { newRecordingId } from './store';
import { Writer } from './writer';

const home = mkdtempSync(join(tmpdir(), 'mcp-loupe-'));
const db = new Database(home);
const writer = new Writer(db);
afterAll(() => process.platform === 'win32' || rmSync(home, { recursive: true }));

const HEAD = { seq: 1, at: 1.5, mono: 2, connection: 1, direction: 'in', channel: 'rpc', origin: 'server' };
const blockOf = (bytes) => pack([{ ...HEAD, bytes }]);

function stored(bytes, secrets = [], id = newRecordingId()) {
  writer.create({ id, name: 'large', target: 'large', source: 'cli', startedAt: 0 }, Infinity);
  writer.append(id, [blockOf(bytes)], secrets, Infinity);
  writer.end(id);
  return id;
}

test.each([-1, 0, 1, PART_BYTES, PART_BYTES + 1])('a frame of a part and %i bytes comes back exact', (more) => {
  const bytes = randomBytes(PART_BYTES + more);
  const id = stored(bytes);
  expect([bytes.equals(blockAt(db, id, 1).bytes), bytes.equals(bytesAt(db, id, 1).bytes)]).toEqual([true, true]);
  writer.remove([id]);
  expect(db.all('SELECT start FROM block_parts WHERE recording = ?', id)).toEqual([]);
});

test('a large block that an earlier version stored in one row opens', () => {
  const { heads, bytes } = blockOf(randomBytes(2 * PART_BYTES));
  db.run('INSERT INTO blocks VALUES (?, 1, 1, ?, ?)', 'earlier', heads, bytes);
  expect(bytes.equals(blockAt(db, 'earlier', 1).bytes)).toBe(true);
});

test('a missing part is an error, and never a frame with a hole', () => {
  const id = stored(randomBytes(3 * PART_BYTES));
  db.run('DELETE FROM block_parts WHERE recording = ? AND start = ?', id, PART_BYTES);
  expect(() => blockAt(db, id, 1)).toThrow('Part of frame 1 is missing');
});

test('a message is taken as it arrived only if masking left it alone', () => {
  const secret = 'made-up-0123456789';
  const bytes = Buffer.from(`"${'x'.repeat(PART_BYTES - 9)}${secret}"`);
  const [plain, masked] = [[], [['KEY', secret]]].map((secrets) => {
    const id = newRecordingId();
    scanArrived(id, 1, bytes);
    return unpack(blockAt(db, stored(bytes, secrets, id), 1))[0].bytes;
  });
  expect([plain.buffer === bytes.buffer, scanOfArrived(plain)?.ok]).toEqual([true, true]);
  expect([masked.toString().slice(-14), scanOfArrived(masked)]).toEqual(['x[masked:KEY]"', undefined]);
});

test('the heads of a full block come back, whatever their extras hold', () => {
  for (const sse of [undefined, { id: '],['.repeat(50) }]) {
    const frames = Array.from({ length: 1000 }, (_, at) => ({ ...HEAD, seq: at + 1, at, sse, bytes: Buffer.of(at) }));
    expect(unpack(pack(frames))).toEqual(frames);
  }
});

test("the main thread's scan is used only if masking left the message alone", () => {
  const secret = 'made-up-0123456789';
  const bytes = Buffer.from(`["${secret}","${'x'.repeat(100_000)}"]`);
  const scan = scanJson(bytes);
  const taken = [[], [['KEY', secret]]].map((secrets) => {
    const id = newRecordingId();
    keepScan(id, 1, scan);
    return takeScan(id, unpack(blockAt(db, stored(Buffer.from(bytes), secrets, id), 1))[0]);
  });
  expect(taken).toEqual([scan, undefined]);
});
