import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { viewInputs } from '@/lib/api/views';
import { addServer, connectTo, Driven, eventually, isAlive, until, useLoupe, useScratch } from '../drivers/api';
import { runCli, startLoupe } from '../servers/process';
import { openStream, reply, scripted, scriptedTarget, serveHttp } from '../servers/scripted';

const loupe = useLoupe({ env: { UNRELATED_CREDENTIAL: 'not for servers' } });
const scratch = useScratch();
const posix = process.platform !== 'win32';

async function statusOf(path, headers = {}, method = 'GET') {
  const [response] = await once(request(loupe.origin + path, { method, headers, agent: false }).end(), 'response');
  response.resume();
  return response.statusCode;
}

const socketStatus = (protocols, headers = {}) =>
  new Promise((resolve) => {
    const socket = new WebSocket(`${loupe.origin.replace('http', 'ws')}/api/news`, protocols, { headers });
    socket.on('unexpected-response', (_, { statusCode }) => resolve(statusCode));
    socket.on('open', () => resolve(101) ?? socket.close());
  });

describe('the port', () => {
  const authorized = () => ({ authorization: `Bearer ${loupe.token}` });

  // Only Linux gives loopback a second address, and refuses to bind it under a wildcard listener.
  test.runIf(process.platform === 'linux')('is bound to 127.0.0.1 alone', async () => {
    const neighbour = createServer().listen(Number(new URL(loupe.origin).port), '127.0.0.2');
    await expect(once(neighbour, 'listening')).resolves.toEqual([]);
    neighbour.close();
  });

  test.each([
    ['host', 'rebound.example:PORT'],
    ['host', '127.0.0.1'],
    ['host', 'localhost.example:PORT'],
    ['origin', 'http://other.example'],
    ['origin', 'http://127.0.0.1:1'],
    ['origin', 'null'],
  ])('refuses the %s %s, even with the token', async (name, value) => {
    const foreign = { [name]: value.replace('PORT', new URL(loupe.origin).port) };
    for (const path of ['/', '/api/servers']) expect(await statusOf(path, { ...authorized(), ...foreign })).toBe(403);
    expect(await socketStatus(['mcp-loupe', `token.${loupe.token}`], foreign)).toBe(403);
  });

  test('takes its own Host and Origin', async () => {
    const host = `localhost:${new URL(loupe.origin).port}`;
    expect(await statusOf('/api/servers', { ...authorized(), host, origin: `http://${host}` })).toBe(200);
    expect(await socketStatus(['mcp-loupe', `token.${loupe.token}`], { origin: loupe.origin })).toBe(101);
  });

  test('needs the token on every route, and takes it from no cookie or query', async () => {
    // The token is checked before a route is looked up, so one that does not exist is refused like the rest.
    const actions = ['servers', 'servers/connect', 'calls/start', 'suites/run', 'taps/start', 'no/such-route'];
    const posts = [...actions, 'json', 'views', ...Object.keys(viewInputs).map((name) => `views/${name}`)];
    const routes = [
      ...[...posts, 'recordings/import'].map((name) => ['POST', name]),
      ...['servers', 'recordings', 'recordings/x/export', 'tickets/x'].map((name) => ['GET', name]),
    ];
    for (const [method, name] of routes) {
      const path = `/api/${name}?token=${loupe.token}`;
      expect(await statusOf(path, { cookie: `token=${loupe.token}` }, method), name).toBe(401);
      expect(await statusOf(path, { authorization: `Bearer ${loupe.token.slice(1)}` }, method), name).toBe(401);
    }
  });

  test('needs the token on the socket', async () => {
    expect(await socketStatus(['mcp-loupe'])).toBe(401);
    expect(await socketStatus(['mcp-loupe', `token.${loupe.token.slice(1)}`])).toBe(401);
  });

  test('answers a bad action on the socket with its cause, and drops a socket that sends no JSON', async () => {
    const socket = new WebSocket(`${loupe.origin.replace('http', 'ws')}/api/news`, [
      'mcp-loupe',
      `token.${loupe.token}`,
    ]);
    await once(socket, 'open');
    const answers = [];
    socket.on('message', (text) => answers.push(JSON.parse(text)));
    socket.send(JSON.stringify({ id: 1, name: 'no/such-route' }));
    socket.send(JSON.stringify({ id: 2, name: 'calls/start', input: { server: 'x' } }));
    await expect.poll(() => answers).toContainEqual({ id: 1, error: 'There is no such route.' });
    await expect.poll(() => answers).toContainEqual({ id: 2, error: expect.stringContaining('method') });
    socket.send('{');
    await once(socket, 'close');
    expect(await statusOf('/api/servers', authorized())).toBe(200);
  });

  test('serves one item for a ticket, inert, and nothing else', async () => {
    const server = await connectTo(loupe, scripted());
    const { answer: body } = await server.call('echo', { text: '<script>' });
    const ticket = (mimeType) => server.act('tickets', { for: 'display', body, as: 'json', mimeType });
    const { url } = await ticket('text/html');
    const shown = await fetch(loupe.origin + url);
    expect(await shown.text()).toContain('<script>');
    expect(shown.headers.get('content-security-policy')).toMatch(/^sandbox; default-src 'none'/);
    expect(shown.headers.get('x-content-type-options')).toBe('nosniff');
    const script = await fetch(loupe.origin + (await ticket('text/javascript')).url);
    expect(script.headers.get('content-type')).toBe('application/octet-stream');
    expect(await statusOf(url.slice(0, -1))).toBe(401);
    expect(await statusOf('/api/servers', { authorization: `Bearer ${url.split('/').at(-1)}` })).toBe(401);
  });

  test('serves the page under a policy that allows nothing from outside', async () => {
    const policy = (await fetch(loupe.origin)).headers.get('content-security-policy');
    expect(policy).toMatch(/^default-src 'none'; script-src 'self'( 'sha256-[^']+')* ?;/);
    expect(policy).toContain("frame-ancestors 'none'");
    const viewsOfApps = "frame-src 'self' http://*.localhost:*;";
    expect(policy.replace(viewsOfApps, '')).not.toMatch(/unsafe-eval|\*|https?:/);
  });
});

describe('the data folder', () => {
  test('keeps the token across a restart, and each folder has its own', async () => {
    const home = scratch();
    const first = await startLoupe([], { home });
    await first.stop();
    const second = await startLoupe([], { home });
    await second.stop();
    expect(second.token).toBe(first.token);
    expect(second.token).not.toBe(loupe.token);
  });

  test.runIf(posix)('is private to its owner, with all that is in it', async () => {
    await connectTo(loupe, scripted());
    await loupe.api('/api/drafts/write', { key: 'a', draft: 1 });
    await loupe.api('/api/settings/update', {});
    const names = readdirSync(loupe.home, { recursive: true });
    expect(names).toEqual(expect.arrayContaining(['token', 'loupe.db', 'loupe.db-wal', 'servers.json', 'eras.json']));
    expect(names.filter((name) => statSync(join(loupe.home, name)).mode & 0o077)).toEqual([]);
    const open = join(scratch(), 'open');
    mkdirSync(open, { mode: 0o755 });
    await runCli(['servers'], { home: open });
    expect(statSync(open).mode & 0o777).toBe(0o700);
  });
});

describe('consent', () => {
  const marking = (path) => scripted(({ fs, args }) => fs.writeFileSync(args[0], ''), path);

  test('nothing starts until its fingerprint is approved, and then it is remembered', async () => {
    const mark = join(scratch(), 'started');
    const server = await addServer(loupe, marking(mark));
    await expect(server.act('servers/connect')).rejects.toThrow('agree to them');
    await expect(server.act('servers/connect', { approve: 'guess' })).rejects.toThrow('agree to them');
    await expect(server.start('echo')).rejects.toThrow('not connected');
    expect(existsSync(mark)).toBe(false);
    await server.connect();
    expect(existsSync(mark)).toBe(true);
    expect((await server.connect({ approve: undefined })).status).toBe('connected');
  });

  test('a change to what is started or contacted asks again', async () => {
    const server = await connectTo(loupe, scripted());
    const config = await server.state();
    expect((await server.act('servers/update', { config: { ...config, timeout: 5 } })).approved).toBe(true);
    const changes = { command: 'x', args: [], env: { A: '1' }, cwd: '.', url: 'x', headers: { A: '1' }, caFile: 'x' };
    for (const [key, value] of Object.entries(changes)) {
      await server.act('servers/update', { config: { ...config, [key]: value } });
      await expect(server.act('servers/connect', { approve: config.fingerprint }), key).rejects.toThrow('agree');
    }
  });

  test('--config is trusted, but connects none of its servers', async () => {
    const mark = join(scratch(), 'started');
    const file = join(scratch(), 'mcp.json');
    writeFileSync(file, JSON.stringify({ mcpServers: { one: marking(mark) } }));
    const own = await startLoupe(['--config', file]);
    const { servers } = await own.api('/api/servers');
    expect(servers).toMatchObject([{ name: 'one', approved: true, status: 'disconnected' }]);
    expect(existsSync(mark)).toBe(false);
    expect((await new Driven(own, servers[0].id).connect({ approve: undefined })).status).toBe('connected');
    await own.dispose();
  });

  test('the page cannot have any file read as a config', async () => {
    const path = join(loupe.home, 'servers.json');
    await expect(loupe.api('/api/servers/understand', { path })).rejects.toThrow('not one of the host configs');
  });
});

describe.concurrent('a child process', () => {
  test('gets its arguments with no shell between, and only safe and configured variables', async () => {
    const words = ['$HOME', '`id`', 'a; b', '*', '%PATH%', '"q"', ''];
    const config = scripted(({ args }) => ({ 'tools/call': () => ({ args, env: process.env }) }), ...words);
    const server = await connectTo(loupe, { ...config, env: { GIVEN: 'yes' } });
    const { args, env } = JSON.parse(await server.answerOf(await server.call('echo')));
    expect(args).toEqual(words);
    expect(env).toMatchObject({ GIVEN: 'yes', PATH: process.env.PATH });
    expect(Object.keys(env).filter((name) => /UNRELATED|MCP_LOUPE/.test(name))).toEqual([]);
  });

  /** A wrapper with two children, one of which leaves its process group. All ignore end of input and SIGTERM. */
  const stubborn = async ({ spawn }) => {
    const linger = 'process.on("SIGTERM", () => {}); setTimeout(() => {}, 60000); console.log()';
    const children = [false, true].map((detached) => spawn(process.execPath, ['-e', linger], { detached }));
    await Promise.all(children.map((child) => new Promise((ready) => child.stdout.once('data', ready))));
    process.on('SIGTERM', () => {});
    return { 'tools/call': () => ({ pids: [process.pid, ...children.map(({ pid }) => pid)] }) };
  };

  test.each(['disconnect', 'SIGINT', 'SIGTERM', 'SIGKILL'])('ends with its whole tree on %s', async (how) => {
    const own = how === 'disconnect' ? loupe : await startLoupe();
    const server = await connectTo(own, { ...scripted(stubborn), protocol: 'legacy' });
    const { pids } = JSON.parse(await server.answerOf(await server.call('echo')));
    expect(pids.filter(isAlive)).toHaveLength(3);
    expect((await server.state()).pid).toBe(pids[0]);
    if (how === 'disconnect') {
      await server.act('servers/disconnect');
      await until(async () => (await server.texts()).join().includes('had to be ended with SIGKILL'));
    } else await own.stop(how).then(own.dispose);
    await eventually(() => pids.filter(isAlive)).toEqual([]);
  });

  test('is replaced, not doubled, by connecting again', async () => {
    const server = await connectTo(loupe, scripted());
    const { pid: first } = await server.state();
    const { pid: second } = await server.connect();
    expect([isAlive(first), isAlive(second)]).toEqual([false, true]);
  });
});

describe.concurrent('a server does not steer', () => {
  test('headers to another origin by a redirect', async () => {
    const other = await serveHttp();
    const first = await serveHttp((_, response) => reply(response, 307, '', { location: other.url }));
    const server = await connectTo(loupe, { url: first.url, headers: { Authorization: 'Bearer abc', 'X-Team': 'a' } });
    expect(first.requests[0].headers).toMatchObject({ authorization: 'Bearer abc', 'x-team': 'a' });
    expect(other.requests.flatMap(({ headers }) => headers.authorization ?? headers['x-team'] ?? [])).toEqual([]);
    expect((await server.texts()).join()).toContain('Not sent to this other origin: Authorization, X-Team');
  });

  test('messages to another origin by an SSE endpoint', async () => {
    const other = await serveHttp();
    const sse = await serveHttp((_, response) => openStream(response).write(`event: endpoint\ndata: ${other.url}\n\n`));
    const { problem } = await (await addServer(loupe, { transport: 'sse', url: sse.url, timeout: 5 })).connect();
    expect(problem.message).toBe(`The server named "${other.url}" as its endpoint, which is not on ${sse.origin}.`);
    expect(other.requests).toEqual([]);
  });

  test('the terminal', async () => {
    const target = scriptedTarget(({ send, text }) => {
      const escapes = '\x1b]0;title\x07\x9b2J\r\u202eend';
      return {
        'tools/call'() {
          send({ method: 'notifications/message', params: { level: 'info', data: escapes } });
          return text(escapes);
        },
      };
    });
    const spelled = String.raw`\u001b]0;title\u0007\u009b2J\u000d\u202eend`;
    const plain = await runCli(['call', 'echo', '--log-level', 'info', ...target]);
    expect(plain).toMatchObject({ stdout: `${spelled}\n`, stderr: expect.stringContaining(`[info] ${spelled}\n`) });
    expect(plain.stderr).toMatch(/^[ -~\n]+$/);
    const { stdout } = await runCli(['call', 'echo', '--json', ...target]);
    expect(stdout).toMatch(/^[ -~]+\n$/);
    expect(JSON.parse(stdout).content[0].text).toBe('\x1b]0;title\x07\x9b2J\r\u202eend');
  });
});
