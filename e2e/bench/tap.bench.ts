import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { CLI, expect, test } from '../drivers/loupe';
import { serverScript } from '../drivers/screen';
import { megabytes, peakRssOf, rssOf } from './memory';
import { ms, report } from './report';
import { sample } from './stopwatch';

const DIRECT = [serverScript('load-server.mjs'), '--stderr'];
const TAPPED = [CLI, 'tap', '--', process.execPath, ...DIRECT];

/** A host that only counts lines, and hashes all that it gets. */
function startHost(args: string[], home: string, stderr = 'inherit') {
  const child = spawn(process.execPath, args, {
    stdio: ['pipe', 'pipe', stderr],
    env: { PATH: process.env.PATH, MCP_LOUPE_HOME: home },
  });
  const hash = createHash('sha256');
  let id = 0;
  let owed = 0;
  let answered = () => {};
  child.stdout.on('data', (chunk: Buffer) => {
    hash.update(chunk);
    for (let at = chunk.indexOf(10); at !== -1; at = chunk.indexOf(10, at + 1)) if (--owed === 0) answered();
  });
  async function ask(method: string, params: object, lines = 1): Promise<number> {
    const began = performance.now();
    owed = lines;
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: ++id, method, params })}\n`);
    await new Promise<void>((resolve) => {
      answered = resolve;
    });
    return performance.now() - began;
  }
  return {
    greet: () => ask('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'bench' } }),
    call: (name: string, args: object, lines = 1) => ask('tools/call', { name, arguments: args }, lines),
    rss: () => rssOf(child.pid),
    peakRss: () => peakRssOf(child.pid),
    async end(): Promise<string> {
      child.stdin.end();
      await once(child, 'close');
      return hash.digest('hex');
    },
  };
}

test('the stdio tap', async ({ start }) => {
  const loupe = await start();
  async function measure(args: string[]) {
    const startUp = await sample(11, async () => {
      const began = performance.now();
      const host = startHost(args, loupe.home);
      await host.greet();
      const took = performance.now() - began;
      await host.end();
      return took;
    });
    const host = startHost(args, loupe.home);
    await host.greet();
    const trip = await sample(2001, () => host.call('echo', { text: 'hello' }));
    const flood = await host.call('flood', { count: 100_000 }, 100_001);
    const afterFlood = host.rss();
    await host.call('flood', { count: 1_000_000 }, 1_000_001);
    const afterMillion = host.rss();
    const large = await host.call('big_text', { megabytes: 50 });
    return { startUp, trip, flood, large, memory: [afterFlood, afterMillion, host.rss()], hash: await host.end() };
  }
  const direct = await measure(DIRECT);
  const tapped = await measure(TAPPED);
  const added = (key: string) => `${ms(tapped[key])} − ${ms(direct[key])} = ${ms(tapped[key] - direct[key])}`;
  report('Tap: round trip', added('trip'), '< 1 ms', tapped.trip - direct.trip < 1);
  report('Tap: start-up', added('startUp'), '< 150 ms', tapped.startUp - direct.startUp < 150);

  expect(tapped.hash).toBe(direct.hash);
  const [{ frames, notice }] = (await loupe.api('/api/recordings')).recordings;
  // Each request and answer, the floods, and five events of the connection.
  expect({ frames, notice }).toEqual({ frames: 2 * 2005 + 1_100_000 + 5, notice: undefined });
  report('Tap: 100,000 messages', added('flood'), 'byte for byte, all recorded', true);
  report('Tap: a 50 MB message', added('large'), 'byte for byte, all recorded', true);
  const memory = tapped.memory.map(megabytes).join(', ');
  report('Tap: RSS after 100,000, 1,000,000 more, and 50 MB', memory, '≤ 160 MB', Math.max(...tapped.memory) <= 160);
});

test('stderr with no newline through the tap', async ({ start }) => {
  const loupe = await start();
  const host = startHost(TAPPED, loupe.home, 'ignore');
  await host.greet();
  await host.call('big_stderr', { megabytes: 100 });
  const peak = host.peakRss();
  await host.end();
  const [{ bytes, notice }] = (await loupe.api('/api/recordings')).recordings;
  expect([bytes > 100e6, notice]).toEqual([true, undefined]);
  report('Tap: peak RSS with 100 MB of stderr and no newline', megabytes(peak), '≤ 200 MB', peak <= 200);
});
