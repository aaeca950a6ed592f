import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { LoupeProcess } from '../servers/process';
import { connectTo, until } from './api';

/** A server whose one tool runs `onCall`, and whose description is its version. */
export const source = (version: string, onCall = '', onStart = '') => `
import fs from 'node:fs';
import { createInterface } from 'node:readline';
${onStart}
createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method } = JSON.parse(line);
  if (method === 'tools/call') { ${onCall} }
  const result = {
    initialize: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 'a', version: '1' } },
    'tools/list': { tools: [{ name: 'add', description: 'version ${version}', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [] },
  }[method];
  if (id) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: result ?? {} }));
});`;

/** Connects to a server in a new folder of these files, with Watch on. */
export const watchedIn =
  (loupe: LoupeProcess, scratch: () => string) =>
  async (files: Record<string, string>, script: string, settings = {}) => {
    const cwd = scratch();
    const write = (name: string, text: string): void => {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, name), text);
    };
    for (const [name, text] of Object.entries(files)) write(name, text);
    const config = { transport: 'stdio', command: process.execPath, args: [script], protocol: 'legacy' } as const;
    const server = await connectTo(loupe, { ...config, cwd, watch: true, ...settings });
    await server.listed();
    const notes = async (pattern: RegExp) =>
      (await server.texts('kind:lifecycle'))
        .map((text) => JSON.parse(text).message)
        .filter((note) => pattern.test(note));
    async function callAndRerun(): Promise<void> {
      const call = { method: 'tools/call', item: 'add' };
      await server.act('servers/rerun', { ...call, on: true });
      const { seq } = await server.act<{ seq: number }>('calls/start', { ...call, params: '{"name":"add"}' });
      await server.callReaches(seq);
    }
    return {
      server,
      cwd,
      write,
      notes,
      callAndRerun,
      read: (name: string) => readFileSync(join(cwd, name), 'utf8'),
      runs: (version: string) => until(async () => (await server.texts()).join().includes(`version ${version}`)),
      calls: () => server.statuses('method:tools/call'),
      edit: async (change: object) =>
        server.act('servers/update', { config: { ...(await server.state()), ...change } }),
    };
  };
