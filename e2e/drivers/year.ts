import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pack } from '@/proxy/core/store/block';
import { Database } from '@/proxy/core/store/database';
import { insertBlock } from '@/proxy/core/store/inserts';

// The store loads SQLite with `require`, which the build provides and Playwright does not.
globalThis.require ??= createRequire(import.meta.url);

const YEAR_MS = 365 * 86_400_000;
const MAX_BYTES = 1e9;
const WORDS =
  `account address amount archive balance billing branch calendar cancel channel comment commit contact create
  customer database delete deploy document draft email event export filter folder invoice issue label list message order
  owner page payment project query record refund release report review search session status ticket update upload user`.split(
    /\s+/,
  );

const digest = (seed: string): Buffer => createHash('sha256').update(seed).digest();
const words = (seed: string, count: number, separator = ' '): string =>
  [...digest(seed).subarray(0, count)].map((byte) => WORDS[byte % WORDS.length]).join(separator);

/** A text that only the recording with this number holds, in the result of its last call. */
export const receiptOf = (number: number): string => `rcpt-${digest(`receipt ${number}`).toString('hex', 0, 6)}`;
export const idOf = (number: number): string => `year-${number}`;

const toolsOf = (server: number, count: number) =>
  Array.from({ length: count }, (_, tool) => ({
    name: words(`${server} ${tool}`, 2, '_'),
    description: words(`about ${server} ${tool}`, 24),
    inputSchema: { type: 'object', properties: { query: { type: 'string', description: words(`q ${tool}`, 12) } } },
  }));

/** A handshake, a list of tools and three calls. */
function messagesOf(number: number, tools: { name: string }[]): [direction: string, message: object][] {
  const exchange = (id: number, method: string, params: object, result: object) => [
    ['out', { id, method, params }],
    ['in', { id, result }],
  ];
  const call = (id: number, ending = '') => {
    const rows = [1, 2, 3, 4].map(
      (row) => `${digest(`${number} ${id} ${row}`).toString('hex', 0, 8)} ${words(`${number} ${id} ${row}`, 12)}`,
    );
    const params = { name: tools[id % tools.length].name, arguments: { query: words(`${number} ${id}`, 3) } };
    return exchange(id, 'tools/call', params, { content: [{ type: 'text', text: rows.join('\n') + ending }] });
  };
  const greeting = { protocolVersion: '2025-11-25', capabilities: { tools: {} } };
  const info = { name: 'year', version: '1.0.0' };
  return [
    ...exchange(1, 'initialize', { ...greeting, clientInfo: info }, { ...greeting, serverInfo: info }),
    ['out', { method: 'notifications/initialized' }],
    ...exchange(2, 'tools/list', {}, { tools }),
    ...call(3),
    ...call(4),
    ...call(5, `\nPaid, with receipt ${receiptOf(number)} for Zoë`),
  ];
}

/**
 * Fills a data folder as a year of use would: recordings of about 13 kB in 6 blocks, spread evenly over the year, of
 * `server-1` and on. Recording 0 is the oldest, and the only one of `retired`. It holds one recording in memory at a time.
 */
export function makeYear(home: string, { recordings, servers = 100, tools = 20 }): { oldestAt: number; bytes: number } {
  mkdirSync(home, { recursive: true });
  const saved = Array.from({ length: servers }, (_, index) => ({
    id: `saved-${index + 1}`,
    config: { name: `server-${index + 1}`, transport: 'stdio', command: 'node', args: [`s${index + 1}.js`], cwd: home },
  }));
  writeFileSync(join(home, 'servers.json'), JSON.stringify({ version: 2, servers: saved }));
  const lists = Array.from({ length: servers + 1 }, (_, server) => toolsOf(server, tools));
  const db = new Database(home);
  const oldestAt = Date.now() - YEAR_MS;

  function add(number: number): void {
    const server = number === 0 ? 0 : 1 + (number % servers);
    const at = Math.round(oldestAt + (number * YEAR_MS) / recordings);
    const [name, target] = server ? [`server-${server}`, `node s${server}.js`] : ['first try', 'node retired.js'];
    db.run(
      `INSERT INTO recordings (id, name, server, reach, target, source, started_at, created_at)
      VALUES (?, ?, ?, 'reach', ?, 'command', ?, ?)`,
      ...[idOf(number), name, `saved-${server}`, target, at, at],
    );
    const frames = messagesOf(number, lists[server]).map(([direction, message], index) => ({
      seq: index + 1,
      at: at + index,
      mono: index,
      connection: 1,
      direction,
      channel: 'rpc',
      origin: direction === 'out' ? 'user' : 'server',
      bytes: Buffer.from(JSON.stringify({ jsonrpc: '2.0', ...message })),
    }));
    for (let first = 0; first < frames.length; first += 2)
      insertBlock(db, idOf(number), pack(frames.slice(first, first + 2)));
  }

  for (let done = 0; done < recordings; done += 500) {
    if (db.usedBytes > MAX_BYTES) throw new Error(`The folder passed 1 GB after ${done} recordings.`);
    db.transaction(() => {
      for (let number = done; number < Math.min(done + 500, recordings); number++) add(number);
    });
  }
  db.all('PRAGMA wal_checkpoint(TRUNCATE)');
  return { oldestAt, bytes: db.usedBytes };
}
