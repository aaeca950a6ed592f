import { createRequire } from 'node:module';
import { Packer } from '@/proxy/core/store/block';
import { Database } from '@/proxy/core/store/database';
import { Writer } from '@/proxy/core/store/writer';

// The store loads SQLite with `require`, which the build provides and Playwright does not.
globalThis.require ??= createRequire(import.meta.url);

/** The store refuses frames past this size. */
const MAX_BYTES = 3e9;
const TOOLS = Array.from({ length: 20 }, (_, number) => ({
  name: `tool_${number}`,
  description: 'Looks an order up.',
  inputSchema: { type: 'object' },
  outputSchema: number % 4 ? undefined : { type: 'object', properties: { order: { type: 'number' } } },
}));

type Add = (direction: string, channel: string, text: string) => void;
const rpc = (members: object): string => JSON.stringify({ jsonrpc: '2.0', ...members });

/** Each adds two frames. */
const TRAFFIC = {
  notifications(add: Add, number: number) {
    for (const data of [`log #${number}`, `again #${number}`])
      add('in', 'rpc', `{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"${data}"}}`);
  },
  stderr(add: Add, number: number) {
    add('in', 'stderr', `INFO order ${number} was read from the database\n`);
    add('in', 'stderr', `INFO order ${number} was sent\n`);
  },
  /** Half of the ids are strings, a quarter of the results have a schema, and one call in a hundred fails. */
  calls(add: Add, number: number) {
    const start = `{"jsonrpc":"2.0","id":${number % 2 ? `"request-${number}"` : number}`;
    add('out', 'rpc', `${start},"method":"tools/call","params":{"name":"tool_${number % 20}","arguments":{}}}`);
    const error = number % 100 === 1 ? ',"isError":true' : '';
    add('in', 'rpc', `${start},"result":{"content":[],"structuredContent":{"order":${number}}${error}}}`);
  },
  /** A fifth of the frames are of calls, and a tenth are stderr. */
  mixed(add: Add, number: number) {
    TRAFFIC[number % 10 < 2 ? 'calls' : number % 10 === 2 ? 'stderr' : 'notifications'](add, number);
  },
};
export type Traffic = keyof typeof TRAFFIC;

/** Stores a recording that no page had open, named after its traffic. Its last frame is a line that is not JSON. */
export function storeLongRecording(home: string, traffic: Traffic, frames: number): void {
  const writer = new Writer(new Database(home));
  const startedAt = Date.now();
  writer.create({ id: traffic, name: traffic, target: 'node server.js', source: 'command', startedAt }, MAX_BYTES);
  let blocks = [];
  const packer = new Packer((block) => {
    if (blocks.push(block) < 50) return;
    writer.append(traffic, blocks, [], MAX_BYTES);
    blocks = [];
  });
  let seq = 0;
  const add: Add = (direction, channel, text) => {
    const origin = direction === 'out' ? 'user' : 'server';
    const mono = ++seq / 10;
    const at = startedAt + Math.floor(mono);
    packer.add({ seq, at, mono, connection: 1, direction, channel, origin, bytes: Buffer.from(text) });
  };
  const greeting = { protocolVersion: '2025-11-25', capabilities: { tools: {}, logging: {} } };
  const info = { name: 'long', version: '1.0.0' };
  add(
    'none',
    'lifecycle',
    JSON.stringify({ event: 'connecting', message: 'Starting.', transport: 'stdio', attempt: 1 }),
  );
  add('out', 'rpc', rpc({ id: 'hello', method: 'initialize', params: { ...greeting, clientInfo: info } }));
  add('in', 'rpc', rpc({ id: 'hello', result: { ...greeting, serverInfo: info } }));
  add('out', 'rpc', rpc({ method: 'notifications/initialized' }));
  add('none', 'lifecycle', JSON.stringify({ event: 'connected', message: 'Connected.', revision: '2025-11-25' }));
  add('out', 'rpc', rpc({ id: 'list', method: 'tools/list' }));
  add('in', 'rpc', rpc({ id: 'list', result: { tools: TOOLS } }));
  for (let number = 0; seq < frames - 1; number++) TRAFFIC[traffic](add, number);
  add('in', 'rpc', 'The last line');
  packer.flush();
  writer.append(traffic, blocks, [], MAX_BYTES);
  writer.end(traffic);
}
