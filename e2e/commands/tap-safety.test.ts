import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { describe, expect, test } from 'vitest';
import { addServer, until, useDemo, useLoupe, useScratch } from '../drivers/api';
import { serverScript } from '../drivers/screen';
import { hostOn, listenTap, transportTo } from '../drivers/tap';
import { CLI, runCli } from '../servers/process';

const loupe = useLoupe();
const urls = useDemo();
const scratch = useScratch();

const TOKEN = ['--header', 'Authorization: Bearer made-up-token'];
const PING = '{"jsonrpc":"2.0","id":1,"method":"ping"}';
const keyIn = (url: string) => /\/([\da-f]{32})\//.exec(url)[1];
const ping = (url: string, headers = {}) => fetch(url, { method: 'POST', body: PING, headers });

function allFilesIn(home: string) {
  const paths = readdirSync(home, { recursive: true }).map((name) => join(home, name));
  return paths.flatMap((path) => (statSync(path).isFile() ? readFileSync(path, 'latin1') : [])).join();
}

/** Notes the head of each request, and redirects `/old` to `/mcp`. */
async function notingServer() {
  const heads = [];
  const server = createServer((request, response) => {
    heads.push(`${request.url} ${request.rawHeaders.join(' ')}`);
    if (request.url === '/old') response.writeHead(307, { Location: '/mcp' }).end();
    else response.writeHead(200, { 'Content-Type': 'application/json' }).end('{"jsonrpc":"2.0","id":1,"result":{}}');
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { heads, host: `127.0.0.1:${server.address().port}` };
}

describe.concurrent('a tap that adds credentials', () => {
  test.each(['http', 'sse', 'ws'])('serves only its own URL on %s', async (way) => {
    const home = scratch();
    const tap = await listenTap(home, urls[way], ...TOKEN);
    const key = keyIn(tap.url);
    for (const guess of [tap.url.replace(`/${key}`, ''), tap.url.replace(key, '0'.repeat(32))])
      await expect(hostOn(transportTo(way, guess), 'stranger')).rejects.toThrow(/403|only the whole URL/);
    const host = await hostOn(transportTo(way, tap.url), 'owner');
    expect(await host.echo('hi')).toBe('hi');
    await host.client.close();
    await tap.stop();
    expect(allFilesIn(home)).toContain('owner');
    expect(allFilesIn(home)).not.toMatch(new RegExp(`${key}|stranger`));
  });

  test.each([
    ['a header', 'http://HOST/old', TOKEN, 'made-up-token'],
    ['a login', 'http://me:made-up-password@HOST/mcp', [], 'Basic '],
    ['a query', 'http://HOST/mcp?sig=made-up', [], '?sig=made-up'],
  ])('lends %s to nobody else, and keeps its key from the server', async (_, url, flags, lent) => {
    const { heads, host } = await notingServer();
    const tap = await listenTap(scratch(), url.replace('HOST', host), ...flags);
    for (const path of ['/', '/mcp']) expect((await ping(new URL(path, tap.url).href)).status).toBe(403);
    expect(heads).toEqual([]);
    expect((await ping(tap.url, { Referer: tap.url })).status).toBe(200);
    expect(heads.at(-1)).toContain(lent);
    expect(heads.join()).not.toContain(keyIn(tap.url));
    await tap.stop();
  });

  test('has the same URL after a restart with a new token, from the page or the command line', async () => {
    const server = await addServer(loupe, { transport: 'http', url: urls.http, headers: { 'X-Auth': 'old' } });
    const { url } = await server.act('taps/start', { port: 0 });
    const { pid } = await until(async () => (await server.act('taps')).taps.find((tap) => tap.url === url));
    await server.act('taps/stop', { pid });
    await until(() =>
      ping(url).then(
        () => false,
        () => true,
      ),
    );
    const again = await listenTap(loupe.home, urls.http, ...TOKEN, '--listen', new URL(url).port);
    const otherPort = await listenTap(loupe.home, urls.http, ...TOKEN);
    await Promise.all([again.stop(), otherPort.stop()]);
    expect(again.url).toBe(url);
    expect(keyIn(otherPort.url)).not.toBe(keyIn(url));
  });
});

test("a tap that adds nothing has the server's path", async () => {
  const tap = await listenTap(scratch(), urls.http);
  await tap.stop();
  expect(new URL(tap.url).pathname).toBe(new URL(urls.http).pathname);
});

describe.concurrent('a tap that is killed as soon as its host has an answer', () => {
  const SECRET = 'sk-made-up-0123456789abcdef';
  const call = (name: string, args: object) =>
    `${JSON.stringify({ jsonrpc: '2.0', id: name, method: 'tools/call', params: { name, arguments: args } })}\n`;

  test.each([1, 50_000])('has recorded all of %i notifications and the answer, masked', async (count) => {
    const home = scratch();
    const args = [CLI, 'tap', '--', process.execPath, serverScript('load-server.mjs')];
    const tap = spawn(process.execPath, args, { env: { MCP_LOUPE_HOME: home, SHOP_API_KEY: SECRET } });
    tap.stdin.write(call('flood', { count }));
    for await (const line of createInterface({ input: tap.stdout })) {
      if (line.includes('flood done')) tap.stdin.write(call('echo', { text: SECRET }));
      if (line.includes('echo done')) break;
    }
    tap.kill('SIGKILL');
    await once(tap, 'exit');
    expect(allFilesIn(home).includes(SECRET)).toBe(false);

    const [header, ...frames] = (await runCli(['export'], { home })).stdout.trimEnd().split('\n');
    expect(JSON.parse(header).notice).toBeUndefined();
    expect(frames.filter((frame) => frame.includes('log #')).length).toBe(count);
    expect(frames.slice(-2)).toEqual([
      expect.stringContaining('echo done [masked:SHOP_API_KEY]'),
      expect.stringContaining('The tap was killed'),
    ]);
    expect(readdirSync(join(home, 'journals'))).toEqual([]);
  });
});

describe.concurrent('a secret on stderr that a pause cuts in two', () => {
  const SERVER = `const key = process.env.SHOP_API_KEY;
    process.stderr.write('The key is ' + key.slice(0, 15));
    setTimeout(() => console.error(key.slice(15) + '.'), 1500);`;

  test.each([['tap'], ['list', 'tools', '--protocol-era', 'legacy', '-e', 'SHOP_API_KEY=sk-made-up-0123456789abcdef']])(
    'is masked by %s',
    async (...command) => {
      const home = scratch();
      const env = { SHOP_API_KEY: 'sk-made-up-0123456789abcdef' };
      await runCli([...command, '--', process.execPath, '-e', SERVER], { home, env });
      expect(allFilesIn(home)).not.toMatch(/sk-made-up-0|456789abcdef/);
      expect((await runCli(['export'], { home })).stdout).toContain('[masked:SHOP_API_KEY]."');
    },
  );
});

describe.concurrent('a tap with a bad data folder', () => {
  const tapPing = (home: string) =>
    runCli(['tap', '--', process.execPath, serverScript('load-server.mjs')], { home, input: `${PING}\n` });

  test.each(['settings.json', 'loupe.db'])('records in spite of a damaged %s, and says so in a line', async (name) => {
    const home = scratch();
    for (const other of [name, 'servers.json', 'mutes.json', 'eras.json', 'tokens.json', 'token'])
      writeFileSync(join(home, other), '{"version":1,"storeLimitBytes":'.padEnd(200));
    const { stdout, stderr } = await tapPing(home);
    expect(stdout).toContain('"result"');
    const damaged = stderr
      .trimEnd()
      .split('\n')
      .map((line) => /([\w.]+) was damaged/.exec(line)?.[1]);
    expect(damaged.sort()).toEqual([name, 'servers.json'].sort());
    writeFileSync(join(home, 'settings.json'), '{"version":1}');
    expect((await runCli(['export'], { home })).stdout).toContain('ping');
  });

  test.each([
    ['the folder is a file', (home) => join(home, 'settings.json')],
    ['the store is full', (home) => home],
  ])('says that it cannot record when %s', async (_, homeIn) => {
    const home = scratch();
    writeFileSync(join(home, 'settings.json'), '{"version":1,"storeLimitBytes":1}');
    const { stdout, stderr } = await tapPing(homeIn(home));
    expect(stdout).toContain('"result"');
    expect(stderr.trimEnd().split('\n')).toEqual([expect.stringContaining('cannot be recorded')]);
  });
});
