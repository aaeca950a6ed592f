import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { storeLongRecording } from '../drivers/long-recording';
import { runCli, startLoupe } from '../servers/process';

const LOAD = ['--', process.execPath, join(import.meta.dirname, '../servers/load-server.mjs')];

function scratchHome(): string {
  const home = mkdtempSync(join(tmpdir(), 'mcp-loupe-'));
  onTestFinished(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  return home;
}

async function loupeIn(home: string, args: string[] = []) {
  const loupe = await startLoupe(args, { home });
  onTestFinished(loupe.dispose);
  const view = (name, input) => loupe.api(`/api/views/${name}`, input);
  const traffic = (recording, filter = '') =>
    view('traffic', { recordings: [recording], grain: 'calls', filter, offset: 'tail', limit: 50, expanded: [] });
  const findings = (recording) => view('findings', { recording, limit: 100 });
  return { ...loupe, view, traffic, findings };
}

const indexesIn = (home: string): string[] =>
  existsSync(join(home, 'indexes')) ? readdirSync(join(home, 'indexes')).filter((name) => !name.includes('.')) : [];

test('the next run gives the same views and findings from the index, and deleting the recording frees it', async () => {
  const home = scratchHome();
  storeLongRecording(home, 'mixed', 21_000);
  const viewsIn = (loupe) =>
    Promise.all([
      loupe.findings('mixed'),
      ...['', 'status:error', 'tool:tool_1', 'id:request-101', '"order 72 "'].map((each) =>
        loupe.traffic('mixed', each),
      ),
      loupe.view('stats', { recordings: ['mixed'], filter: '' }),
      loupe.view('catalog', { recording: 'mixed', kind: 'tools' }),
    ]);
  const first = await loupeIn(home);
  const { usedBytes } = await first.api('/api/recordings');
  await expect.poll(async () => (await first.findings('mixed')).pending, { timeout: 50_000 }).toBe(false);
  const views = await viewsIn(first);
  expect(views[0].findings).toContainEqual(expect.objectContaining({ frame: 21_000 }));
  await first.stop();

  const path = join(home, 'indexes', 'mixed');
  const { ino, size } = statSync(path);
  const second = await loupeIn(home);
  await expect.poll(async () => (await second.findings('mixed')).pending).toBe(false);
  expect(await viewsIn(second)).toEqual(views);
  expect((await second.api('/api/recordings')).usedBytes).toBeGreaterThanOrEqual(usedBytes + size);
  await second.stop();
  // A run that had read the frames through would have written the index again.
  expect(statSync(path).ino).toBe(ino);

  await (await loupeIn(home)).api('/api/recordings/remove', { recordings: ['mixed'] });
  expect(indexesIn(home)).toEqual([]);
}, 120_000);

test("a command's long recording is indexed by a running Loupe that never opens it, and holds no secret", async () => {
  const home = scratchHome();
  const loupe = await loupeIn(home);
  await loupe.api('/api/recordings');
  const secret = 'sk-test-0f9e8d7c6b5a40312233';
  // The server answers with a line that is no message, which a finding quotes.
  const server = `
    const flood = setInterval(() => console.error('working\\n'.repeat(3000)), 100);
    console.log('The key is ' + process.env.API_KEY);
    setTimeout(() => { clearInterval(flood); import(process.argv[1]); }, 2500);`;
  const target = ['--', process.execPath, '-e', server, new URL('../servers/load-server.mjs', import.meta.url).href];
  await runCli(['call', 'echo', '--arg', 'text=hi', '--env', `API_KEY=${secret}`, ...target], { home });
  await expect.poll(() => indexesIn(home), { timeout: 40_000 }).toHaveLength(1);
  const index = readFileSync(join(home, 'indexes', indexesIn(home)[0]));
  expect(index.includes('The key is [masked:API_KEY]')).toBe(true);
  expect(index.includes(secret)).toBe(false);
}, 120_000);

test('a flood that the page has just seen is indexed when Loupe ends', async () => {
  const home = scratchHome();
  const loupe = await loupeIn(home, LOAD);
  const server = async () => (await loupe.api('/api/servers')).servers[0];
  await expect.poll(async () => (await server()).status).toBe('connected');
  const { id, recording } = await server();
  const params = JSON.stringify({ name: 'flood', arguments: { count: 21_000 } });
  await loupe.api('/api/calls/start', { server: id, method: 'tools/call', params });
  await expect.poll(async () => (await loupe.traffic(recording)).frames).toBeGreaterThan(21_000);
  await loupe.stop();
  expect(indexesIn(home)).toEqual([recording]);
});
