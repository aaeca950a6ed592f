import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { seeded } from '@/lib/base/random';
import { statusOf } from '@/lib/search/status';
import { pack } from '@/proxy/core/store/block';
import { Database } from '@/proxy/core/store/database';
import { Writer } from '@/proxy/core/store/writer';
import { Searcher } from './searcher';
import { MAX_SET_BYTES } from './trigrams';

const NO_LIMIT = Number.POSITIVE_INFINITY;
const ALL = { offset: 0, limit: 1000 };

/** The writer and the searcher have a connection each, as two processes would. A slice is one block. */
function newFolder(sample?: string) {
  const home = mkdtempSync(join(tmpdir(), 'loupe-search-'));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  if (sample) cpSync(sample, home, { recursive: true });
  const db = new Database(home);
  const writer = new Writer(db);
  const searcher = new Searcher(new Database(home), 0);
  const counts = new Map<string, number>();
  function append(id: string, texts: string[], secrets = []) {
    const before = counts.get(id) ?? 0;
    counts.set(id, before + texts.length);
    const head = { at: 1, mono: 1, connection: 1, direction: 'in', channel: 'stderr', origin: 'server' };
    const frames = texts.map((text, index) => ({ ...head, seq: before + index + 1, bytes: Buffer.from(text) }));
    writer.append(id, [pack(frames)], secrets, NO_LIMIT);
  }
  function add(id: string, blocks: string[][] = [], { isLive = false, ...info } = {}) {
    writer.create({ id, name: id, target: 'node x.js', source: 'command', startedAt: 0, ...info }, NO_LIMIT);
    for (const texts of blocks) append(id, texts);
    if (!isLive) writer.end(id);
  }
  const step = (text: string, names = {}) => searcher.search({ text, ...ALL }, names);
  function search(text: string, names = {}) {
    let answer = step(text, names);
    while (answer.left > 0) answer = step(text, names);
    return answer;
  }
  const found = (text: string, names = {}) =>
    search(text, names).hits.map(({ info, match }) => (match ? `${info.id}:${match.seq}` : info.id));
  function index(limit = NO_LIMIT) {
    const indexer = new Searcher(db, 0);
    while (indexer.extendIndex(limit) !== undefined);
  }
  const indexed = () => db.all('SELECT recording FROM trigrams ORDER BY 1').map(({ recording }) => recording);
  return { home, db, writer, add, append, step, search, found, index, indexed };
}

test('a name, a target, a server, an id and a date match before any frame does', () => {
  const { add, found } = newFolder();
  add('a', [['nothing']], { name: 'Shop', startedAt: +new Date(2025, 2, 3, 12) });
  add('b', [['nothing']], { name: 'workshop', server: 's1' });
  add('20250101-120000-abcdef', [['nothing']], { name: 'c', target: 'node SHOP.js' });
  add('d', [['hello'], ['hello', 'the shop timed out']], { startedAt: +new Date(2025, 2, 4) });
  expect(found('shop')).toEqual(['a', '20250101-120000-abcdef', 'b', 'd:3']);
  expect(found('billing', { s1: 'Billing' })).toEqual(['b']);
  expect(found('20250101-12')).toEqual(['20250101-120000-abcdef']);
  expect(found('3 March 2025')).toEqual(['a']);
  expect(found('march 2025 shop')).toEqual(['a', 'd:3']);
  expect(found('')).toHaveLength(4);
});

test('words may be in different frames, a phrase may not, and the match has its surroundings', () => {
  const { add, found, search } = newFolder();
  add('a', [
    ['create_order', 'time'],
    ['out', `${'é'.repeat(99)}.Refused.${'é'.repeat(99)}`],
    ['con', 'tent'],
  ]);
  expect(found('refused create_order')).toEqual(['a:4']);
  for (const text of ['"create_order time"', 'timeout', 'content', 'refused absent']) expect(found(text)).toEqual([]);
  expect(search('refused').hits[0].match).toEqual({
    seq: 4,
    before: `…${'é'.repeat(15)}.`,
    text: 'Refused',
    after: `.${'é'.repeat(59)}…`,
  });
});

test('a search says what it has yet to read, and "no match" only at its end', () => {
  const { add, step } = newFolder();
  add('a', [['one'], ['two']]);
  add('b', [['one'], ['two']]);
  const answers = [1, 2, 3, 4].map(() => step('absent'));
  expect(answers.map(({ share }) => share)).toEqual([0.25, 0.5, 0.75, 1]);
  expect(answers.slice(2).map(statusOf)).toEqual([
    '0 found so far, with 1 of 2 recordings still to search.',
    'No match in 2 recordings.',
  ]);
});

test('a recording with a block missing is reported, with or without the index', () => {
  const { add, db, search, index } = newFolder();
  add('a', [['one'], ['needle'], ['three']]);
  db.run('DELETE FROM blocks WHERE last = 2');
  index();
  expect(statusOf(search('needle'))).toBe('0 found, but 1 of 1 recording could not be read.');
});

test('a search follows what another process adds, renames and deletes', () => {
  const { add, append, writer, found, index, indexed } = newFolder();
  add('old', [['needle']]);
  add('live', [['hay']], { isLive: true });
  index();
  expect([indexed(), found('needle')]).toEqual([['old'], ['old:1']]);
  append('live', ['needle']);
  expect(found('needle')).toEqual(['live:2', 'old:1']);
  writer.rename('old', 'a needle');
  expect(found('needle')).toEqual(['old', 'live:2']);
  writer.remove(['old']);
  expect([indexed(), found('needle')]).toEqual([[], ['live:2']]);
});

test('trigrams of fewer frames than a recording has are not trusted, and are made again', () => {
  const { add, append, db, found, index } = newFolder();
  add('a', [['hay']]);
  index();
  append('a', ['needle']);
  expect(found('needle')).toEqual(['a:2']);
  index();
  expect(db.all('SELECT frames FROM trigrams')).toEqual([{ frames: 2 }]);
});

test('a recording that is deleted while it is indexed leaves nothing', () => {
  const { add, db, writer, indexed } = newFolder();
  add('a', [['one']]);
  const indexer = new Searcher(db, 0);
  indexer.extendIndex(NO_LIMIT);
  writer.remove(['a']);
  while (indexer.extendIndex(NO_LIMIT) !== undefined);
  expect(indexed()).toEqual([]);
});

test('the index waits for heavy traffic, and takes no room near the limit', () => {
  const { add, append, db, index, indexed } = newFolder();
  add('a', [['one']]);
  index(db.usedBytes);
  add('flood', [], { isLive: true });
  const indexer = new Searcher(db);
  append('flood', ['x'.repeat(200_000)]);
  expect([indexer.extendIndex(NO_LIMIT), indexed()]).toEqual([1000, []]);
  while (indexer.extendIndex(NO_LIMIT) !== undefined);
  expect(indexed()).toEqual(['a']);
});

test('a secret that storage masks is not found, and changes no bit of the index', () => {
  const { add, append, writer, db, found, index } = newFolder();
  for (const [id, secret] of [
    ['a', 'hunter2-hunter2'],
    ['b', 'swordfish-12345'],
  ]) {
    add(id, [], { isLive: true });
    append(id, [`key ${secret}`], [['KEY', secret]]);
    writer.end(id);
  }
  index();
  expect(found('hunter2')).toEqual([]);
  expect(db.all('SELECT DISTINCT bits FROM trigrams')).toHaveLength(1);
});

test('the index spares reading, is bounded, and loses no match in any spelling', () => {
  const { home, add, db, index, step } = newFolder();
  const random = seeded(20);
  const below = (count: number) => Math.floor(random.next() * count);
  const alphabet = [...'abcdefghijklmnopqrstuvwxyzABCXYZ0123456789_ .,:-/\\é世'];
  const textOf = (length: number) => Array.from({ length }, () => alphabet[below(alphabet.length)]).join('');
  const escaped = (text: string) =>
    JSON.stringify(text)
      .replaceAll('/', '\\/')
      .replace(/[é世]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const texts = Array.from({ length: 30 }, (_, number) => textOf(number === 0 ? 100_000 : 20 + below(2000)));
  for (const [number, text] of texts.entries()) add(`r${number}`, [['first'], [number % 2 ? text : escaped(text)]]);
  index();
  expect(db.get('SELECT max(length(bits)) AS most FROM trigrams').most).toBe(MAX_SET_BYTES);
  const searcher = new Searcher(new Database(home), NO_LIMIT);
  for (let round = 0; round < 200; round++) {
    const number = below(texts.length);
    const start = below(texts[number].length - 12);
    const part = texts[number].slice(start, start + 1 + below(12));
    const { hits } = searcher.search({ text: `"${round % 2 ? part.toUpperCase() : part}"`, ...ALL }, {});
    expect(
      hits.map(({ info }) => info.id),
      part,
    ).toContain(`r${number}`);
  }
  const reads = vi.spyOn(Database.prototype, 'all');
  onTestFinished(() => reads.mockRestore());
  while (step('connection_refused').left > 0);
  expect(reads.mock.calls.filter(([sql]) => sql.includes('FROM blocks')).length).toBeLessThan(5);
});

test('text in the last part of a large frame is found, and a damaged one holds up no other', () => {
  const { add, db, found, search, index, indexed } = newFolder();
  for (const id of ['damaged', 'large']) add(id, [[`${'x'.repeat(3_000_000)} needle`]]);
  db.run("DELETE FROM block_parts WHERE recording = 'damaged' AND start < 2000000");
  index();
  expect([indexed(), found('needle'), search('needle').unreadable]).toEqual([['large'], ['large:1'], 1]);
});

test('the bits that are stored for a text never change', () => {
  const { add, db, index } = newFolder();
  add('a', [['{"id":7,"text":"Zebra_09 a.b,c:d-e/f"}']]);
  index();
  expect(db.get('SELECT hex(bits) AS bits FROM trigrams').bits).toMatchInlineSnapshot(
    `"02200000080000040000010000000E0800000011800001008200000210008080"`,
  );
});

test.each(['v1', 'v2'])('the recordings of a %s folder are found, before and after they are indexed', (version) => {
  const { db, found, index, indexed } = newFolder(`e2e/samples/${version}/look-alikes`);
  const before = found('protocolVersion');
  expect(before.length).toBeGreaterThan(5);
  index();
  expect(indexed()).toHaveLength(db.all('SELECT id FROM recordings').length);
  expect(found('PROTOCOLVERSION')).toEqual(before);
});

test('notes are searched as they are written, changed and removed, and rank between names and frames', () => {
  const { add, writer, found, search, index } = newFolder();
  add('kumquats');
  add('a', [['one', 'timeout']]);
  add('b', [['kumquat']]);
  index();
  expect(found('kumquat')).toEqual(['kumquats', 'b:1']);
  writer.note('a', { seq: 1, bookmarked: false, text: 'The Kumquat bug' });
  expect(found('kumquat')).toEqual(['kumquats', 'a:1', 'b:1']);
  expect(search('kumquat').hits[1].match).toEqual({
    seq: 1,
    before: 'The ',
    text: 'Kumquat',
    after: ' bug',
    isNote: true,
  });
  expect(found('kumquat timeout')).toEqual(['a:2']);
  writer.note('a', { seq: 1, bookmarked: false, text: 'mended' });
  expect([found('kumquat timeout'), found('mended')]).toEqual([[], ['a:1']]);
  writer.note('a', { seq: 1, bookmarked: false, text: '' });
  expect(found('mended')).toEqual([]);
});

test('a folder from before notes were searched notices a new note', () => {
  const { home, db, add, writer, found } = newFolder();
  add('a', [['one']]);
  db.exec('DROP TRIGGER note_written; DROP TRIGGER note_deleted');
  new Database(home);
  expect(found('kumquat')).toEqual([]);
  writer.note('a', { seq: 1, bookmarked: false, text: 'kumquat' });
  expect(found('kumquat')).toEqual(['a:1']);
});

test('names, targets and servers match with or without their accents', () => {
  const { add, found } = newFolder();
  add('a', [], { name: 'Café' });
  add('b', [], { target: 'node cafe\u0301.js' });
  add('c', [], { server: 's1' });
  add('d', [], { name: 'cafeteria' });
  for (const text of ['cafe', 'CAFÉ']) expect(found(text, { s1: 'Le Café' })).toEqual(['a', 'd', 'c', 'b']);
});
