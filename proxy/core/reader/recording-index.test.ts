import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { findingsView } from '@/lib/findings/view';
import { exchange, framesOf, legacy, line, listing, stderr, text } from '@/lib/recording/fixtures/frames';
import { Selections } from '@/lib/views/selection';
import { statsView } from '@/lib/views/stats';
import { Packer } from '@/proxy/core/store/block';
import { Database } from '@/proxy/core/store/database';
import { settingsIn } from '@/proxy/core/store/documents';
import { storedBytes } from '@/proxy/core/store/index-files';
import { Writer } from '@/proxy/core/store/writer';
import { buildKey } from './build-key';
import { OpenRecording } from './open-recording';
import { OpenRecordings } from './open-recordings';

vi.mock('./build-key', () => ({ buildKey: vi.fn(() => 'this build') }));

const LIMIT = 1e9;
const ID = 'long';
const call = (id) => exchange('tools/call', { name: 'add' }, id % 7 === 0 ? -32602 : text('fine'), id);
const lines = (count) => Array(count).fill(stderr('working'));
const LONG = framesOf([
  legacy(),
  listing({}),
  line('Hello'),
  lines(20_000),
  [2, 7, 'x'].map(call),
  lines(1500),
  call(14),
]);
/** Where the recording ends when its index is made. A request is still waiting. */
const INDEXED = LONG.length - 1;

const homes: string[] = [];
afterEach(() => {
  for (const home of homes.splice(0)) rmSync(home, { recursive: true, force: true });
});

function storeWith(frames) {
  const home = mkdtempSync(join(tmpdir(), 'loupe-index-'));
  homes.push(home);
  const db = new Database(home);
  const writer = new Writer(db);
  function append(frames, secrets = []) {
    const packer = new Packer((block) => writer.append(ID, [block], secrets, LIMIT));
    for (const frame of frames) packer.add(frame);
    packer.flush();
  }
  writer.create({ id: ID, name: ID, target: ID, startedAt: 0, source: 'command' }, LIMIT);
  append(frames);
  writer.end(ID);
  return {
    home,
    db,
    writer,
    append,
    path: join(home, 'indexes', ID),
    open: () => new OpenRecordings(db, () => {}).whole(ID),
    /** How many frames an opening gets from the index. */
    loaded: () => new OpenRecording(db, ID, 'index').timeline.count,
  };
}

async function indexed() {
  const store = storeWith(LONG.slice(0, INDEXED));
  await store.open();
  expect(store.loaded()).toBe(INDEXED);
  return store;
}

function factsOf(source) {
  const select = (filter) => new Selections().select([source], { grain: 'calls', filter });
  return {
    frames: source.timeline.count,
    errors: select('status:error').length,
    stats: statsView(select('')),
    findings: findingsView(source, { limit: 100 }),
    children: source.timeline.roots.map((row) => source.timeline.children.get(row)?.join()),
  };
}

function readThrough({ db }) {
  const recording = new OpenRecording(db, ID);
  recording.catchUp(Number.POSITIVE_INFINITY);
  return factsOf(recording);
}

test('a long recording gets an index on its first opening, and the next reads only the frames after it', async () => {
  const store = await indexed();
  store.append(LONG.slice(INDEXED));
  expect(store.loaded()).toBe(INDEXED);
  const facts = factsOf(await store.open());
  expect(facts).toMatchObject({ frames: LONG.length, errors: 3 });
  expect(facts).toEqual(readThrough(store));
  if (process.platform !== 'win32') expect(statSync(store.path).mode & 0o777).toBe(0o600);
});

test('a short recording gets none', async () => {
  const store = storeWith(LONG.slice(0, 5000));
  await store.open();
  expect(existsSync(join(store.home, 'indexes'))).toBe(false);
});

test('an index that is cut or changed anywhere is not loaded, and is made again', async () => {
  const store = await indexed();
  const sound = readFileSync(store.path);
  const places = [0, 1, 7, ...[0.1, 0.5, 0.9].map((share) => Math.floor(share * sound.length)), -200, -9, -8, -5, -1];
  for (const at of places) {
    for (const damaged of [sound.subarray(0, at), sound.with(at, sound.at(at) ^ 1)]) {
      writeFileSync(store.path, damaged);
      expect(store.loaded(), `at ${at}`).toBe(0);
    }
  }
  expect(factsOf(await store.open())).toEqual(readThrough(store));
  expect(store.loaded()).toBe(INDEXED);
});

test("another build's index is not loaded, and is made again", async () => {
  const store = await indexed();
  vi.mocked(buildKey).mockReturnValue('the next build');
  expect(store.loaded()).toBe(0);
  await store.open();
  expect(store.loaded()).toBe(INDEXED);
});

test('an index is not loaded once its recording is known to lack frames', async () => {
  const store = await indexed();
  store.writer.end(ID, 'It was cut off.');
  expect(store.loaded()).toBe(0);
});

test('an index is not loaded if its last frames are gone', async () => {
  const store = await indexed();
  store.db.run('DELETE FROM blocks WHERE last = ?', INDEXED);
  expect(store.loaded()).toBe(0);
});

test('a change to any earlier frame is found, and the recording is read through', async () => {
  const store = await indexed();
  const before = readThrough(store);
  store.db.run(
    "UPDATE blocks SET bytes = CAST(replace(CAST(bytes AS TEXT), 'Hello', 'Howdy') AS BLOB) WHERE first = 1",
  );
  const facts = factsOf(await store.open());
  expect(facts).not.toEqual(before);
  expect(facts).toEqual(readThrough(store));
  expect(readFileSync(store.path).includes('Hello')).toBe(false);
});

test('a recording opens the same where no index can be written', async () => {
  const store = storeWith(LONG);
  writeFileSync(join(store.home, 'indexes'), 'A file is in the way.');
  expect(factsOf(await store.open())).toEqual(readThrough(store));
  store.writer.remove([ID]);
});

test("an index counts as storage, is not written past the store's limit, and gives way to frames", async () => {
  const store = await indexed();
  const total = storedBytes(store.db);
  expect(total).toBe(store.db.usedBytes + statSync(store.path).size);
  store.writer.create({ id: 'next', name: 'next', target: '', startedAt: 0, source: 'command' }, total - 1);
  expect(existsSync(store.path)).toBe(false);
  settingsIn(store.home).update((settings) => ({ ...settings, storeLimitBytes: total - 1 }));
  await store.open();
  expect(readdirSync(join(store.home, 'indexes'))).toEqual([]);
});

test('deleting a recording removes its index, and what a killed process had half written', async () => {
  const store = await indexed();
  writeFileSync(`${store.path}.${2 ** 22 + 1}.0`, 'half');
  store.writer.remove([ID]);
  expect(readdirSync(join(store.home, 'indexes'))).toEqual([]);
});

test('a recording that is deleted while it is open leaves no index', () => {
  const store = storeWith(LONG);
  const recordings = new OpenRecordings(store.db, () => {});
  recordings.open(ID).catchUp(Number.POSITIVE_INFINITY);
  store.writer.remove([ID]);
  recordings.saveIndexes();
  expect(readdirSync(join(store.home, 'indexes'))).toEqual([]);
});

test("a failure of Loupe's own rules is not kept in an index", () => {
  const store = storeWith(LONG);
  const recordings = new OpenRecordings(store.db, () => {});
  const recording = recordings.open(ID);
  recording.catchUp(Number.POSITIVE_INFINITY);
  recording.review.examined([], { found: [], unchecked: [[3, "Loupe's rules failed: out of memory"]] });
  recordings.saveIndexes();
  expect(existsSync(store.path)).toBe(false);
});

test('a recording that is deleted while a command reads it ends that command', async () => {
  const store = storeWith(LONG);
  store.db.run('DELETE FROM blocks WHERE last > 5000');
  await expect(store.open()).rejects.toThrow('deleted while it was being read');
});
