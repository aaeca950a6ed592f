#!/usr/bin/env node
// A dependency-free stdio MCP server (protocol 2025-11-25) that produces heavy traffic on demand.
// Usage: node load-server.mjs [--tools N] [--stderr]
// Every result starts with the marker "<tool> done <first argument>", e.g. "flood done 1000".
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { crc32, deflateSync } from 'node:zlib'; // crc32 needs Node 20.15+

const PAGE_SIZE = 500;
const MEGABYTE = 1_000_000;
const { values: options } = parseArgs({
  options: { tools: { type: 'string', default: '0' }, stderr: { type: 'boolean' } },
});

async function send(message) {
  if (!process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)) await once(process.stdout, 'drain');
}
const text = (value) => ({ type: 'text', text: value });
const field = (type, description, rest) => ({ type, description, ...rest });
const rpcError = (code, message) => Object.assign(new Error(message), { code });

/** A square greyscale PNG of noise, stored uncompressed so that its size is predictable. */
function noisePng(bytes) {
  const side = Math.max(1, Math.round(Math.sqrt(bytes)));
  const uint32 = (n) => Buffer.from([n >>> 24, n >>> 16, n >>> 8, n]);
  const chunk = (type, ...data) => {
    const body = Buffer.concat([Buffer.from(type), ...data]);
    return Buffer.concat([uint32(body.length - 4), body, uint32(crc32(body))]);
  };
  const scanlines = randomBytes(side * (side + 1));
  for (let row = 0; row < side; row++) scanlines[row * (side + 1)] = 0; // filter type: none
  const signature = Buffer.from('89504e470d0a1a0a', 'hex');
  const header = chunk('IHDR', uint32(side), uint32(side), Buffer.from([8, 0, 0, 0, 0]));
  return Buffer.concat([signature, header, chunk('IDAT', deflateSync(scanlines, { level: 0 })), chunk('IEND')]);
}

const handlers = {
  echo: (args) => ({ content: [text(`echo done ${args.text}`)] }),
  async flood({ count, bytes = 100 }) {
    for (let n = 1; n <= count; n++) {
      const data = `log #${n} `.padEnd(bytes, 'lorem ipsum ');
      await send({ method: 'notifications/message', params: { level: 'info', logger: 'flood', data } });
    }
    return { content: [text(`flood done ${count}`)] };
  },
  big_text: ({ megabytes }) => ({
    content: [
      text(
        `big_text done ${megabytes}\n`.padEnd(megabytes * MEGABYTE, 'The quick brown fox jumps over the lazy dog.\n'),
      ),
    ],
  }),
  async big_stderr({ megabytes }) {
    const piece = ''.padEnd(MEGABYTE, 'The quick brown fox jumps over the lazy dog. ');
    for (let n = 0; n < megabytes; n++) await new Promise((done) => process.stderr.write(piece, done));
    return { content: [text(`big_stderr done ${megabytes}`)] };
  },
  big_json({ rows }) {
    const row = (_, id) => ({ id, name: `user-${id}`, score: (id % 1000) / 10, active: id % 3 === 0 });
    return { content: [text(`big_json done ${rows}`)], structuredContent: { rows: Array.from({ length: rows }, row) } };
  },
  big_image({ megabytes }) {
    const data = noisePng(megabytes * MEGABYTE).toString('base64');
    return { content: [text(`big_image done ${megabytes}`), { type: 'image', mimeType: 'image/png', data }] };
  },
};

/** A tool definition whose first property is required. */
function tool(name, description, properties) {
  return {
    name,
    description,
    inputSchema: { type: 'object', properties, required: Object.keys(properties).slice(0, 1) },
  };
}
const generatedTool = (n) =>
  tool(
    `search_records_${n}`,
    `Search collection ${n} and return one page of matching records, newest first unless a sort order is given.`,
    {
      query: field('string', 'Full-text query. Supports quoted phrases and the AND, OR and NOT operators.', {
        minLength: 1,
      }),
      status: field('string', 'Only return records in this state.', { enum: ['draft', 'open', 'closed', 'archived'] }),
      limit: field('integer', 'Largest number of records to return.', { minimum: 1, maximum: 200, default: 25 }),
      labels: field('array', 'Only return records that carry all of these labels.', { items: { type: 'string' } }),
      since: field('string', 'Only return records changed after this instant.', { format: 'date-time' }),
      sort: field('object', 'How to order the results.', {
        properties: {
          by: field('string', 'Name of the field to sort on.'),
          descending: field('boolean', 'Reverse the order.'),
        },
      }),
    },
  );
const tools = [
  tool('echo', 'Return the text.', { text: field('string', 'Text to return.') }),
  tool('flood', 'Emit log notifications, then return.', {
    count: field('integer', 'How many.'),
    bytes: field('integer', 'Size of each (100).'),
  }),
  tool('big_text', 'Return a long text.', { megabytes: field('number', 'Size of the text.') }),
  tool('big_json', 'Return a table as structuredContent.', { rows: field('integer', 'Number of rows.') }),
  tool('big_image', 'Return a PNG.', { megabytes: field('number', 'Size before base64.') }),
  ...(options.stderr
    ? [tool('big_stderr', 'Write to stderr, with no newline.', { megabytes: field('integer', 'How much.') })]
    : []),
  ...Array.from({ length: Number(options.tools) }, (_, index) => generatedTool(index + 1)),
];

const methods = {
  initialize: () => ({
    protocolVersion: '2025-11-25',
    capabilities: { tools: {}, logging: {} },
    serverInfo: { name: 'load-server', version: '1.0.0' },
  }),
  ping: () => ({}),
  'logging/setLevel': () => ({}), // accepted but ignored: a flood is always sent in full
  'tools/list'({ cursor = '0' }) {
    const end = Number(cursor) + PAGE_SIZE;
    return { tools: tools.slice(Number(cursor), end), nextCursor: end < tools.length ? String(end) : undefined };
  },
  'tools/call'({ name, arguments: args = {} }) {
    if (Object.hasOwn(handlers, name)) return handlers[name](args);
    if (tools.some((known) => known.name === name)) return { content: [text(`${name} done ${args.query}`)] };
    throw rpcError(-32602, `Unknown tool: ${name}`);
  },
};

async function handleLine(line) {
  let request;
  try {
    request = JSON.parse(line);
    if (request?.id === undefined || !request.method) return; // a notification or a response
    if (!Object.hasOwn(methods, request.method)) throw rpcError(-32601, `Method not found: ${request.method}`);
    await send({ id: request.id, result: await methods[request.method](request.params ?? {}) });
  } catch (error) {
    const code = !request ? -32700 : Number.isInteger(error.code) ? error.code : -32603;
    await send({ id: request?.id, error: { code, message: error.message } });
  }
}

process.stdout.on('error', () => process.exit(0)); // the client went away
createInterface({ input: process.stdin }).on('line', handleLine);
