import { spawn } from 'node:child_process';
import {
  chmodSync,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, useDemo, useLoupe, useScratch } from '../drivers/api';
import { hostOn, transportTo } from '../drivers/tap';
import { serveCollector } from '../servers/collector';
import { CLI, runCli } from '../servers/process';

const loupe = useLoupe();
const urls = useDemo();
const scratch = useScratch();
const SECRET = 'plain-word';
const isWindows = process.platform === 'win32';

const cli = (...args: string[]) => runCli(args, { home: loupe.home });
const read = (path: string) => readFileSync(path, 'utf8');
const entryIn = (path: string) => JSON.parse(read(path)).mcpServers.shop;
function configWith(shop: object) {
  const path = join(scratch(), 'mcp.json');
  writeFileSync(path, JSON.stringify({ mcpServers: { shop } }));
  return path;
}

test('a wrapped server gets the folder, the variables and the arguments that it got before', async () => {
  const args = ['-p', 'JSON.stringify([process.cwd(), process.env, process.argv])', '--', '--cli', SECRET, ''];
  const path = configWith({ command: process.execPath, args, env: { A: SECRET } });
  const cwd = scratch();
  function start() {
    const { command, args, env } = entryIn(path);
    return text(spawn(command, args, { cwd, env: { PATH: '/nowhere', ...env } }).stdout);
  }
  const direct = await start();
  const shown = await cli('wrap', '--config', path);
  expect(shown).toMatchObject({ code: 1, stdout: expect.stringContaining('"tap"') });
  expect(shown.stdout + shown.stderr).not.toContain(SECRET);
  expect(entryIn(path).args).toEqual(args);
  expect((await cli('wrap', '--config', path, '--yes')).code).toBe(0);
  expect(await start()).toBe(direct);
  expect(JSON.parse((await cli('servers', '--config', path, '--json')).stdout).servers).toMatchObject([{ args }]);
  expect((await loupe.api('/api/recordings')).recordings).toMatchObject([{ source: 'tap' }]);
  expect((await cli('wrap', '--config', path, '--yes')).stderr).toContain('wrapped already');
  expect((await cli('unwrap', '--config', path)).code).toBe(0);
});

test.skipIf(isWindows)('the mode, a symlink and a hard link survive, and the backup is private', async () => {
  const [user, dotfiles] = [scratch(), scratch()];
  const real = join(dotfiles, 'config.toml');
  const link = join(user, '.codex', 'config.toml');
  const before = "\ufeff# mine\r\n[mcp_servers.shop]\r\ncommand = 'npx'";
  writeFileSync(real, before);
  chmodSync(real, 0o664);
  mkdirSync(join(user, '.codex'));
  symlinkSync(real, link);
  const options = { home: scratch(), cwd: user, env: { HOME: user, CODEX_HOME: '', XDG_CONFIG_HOME: '' } };
  const backup = /Backup: (.*)/.exec((await runCli(['wrap', '--server', 'shop', '--yes'], options)).stdout)[1];
  expect([read(backup), statSync(backup).mode & 0o777]).toEqual([before, 0o600]);
  expect([lstatSync(link).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o664]);
  expect((await runCli(['wrap'], options)).stdout).toContain('shop (wrapped)  npx');
  linkSync(real, join(dotfiles, 'twin'));
  await runCli(['unwrap'], options);
  expect([read(link), read(join(dotfiles, 'twin')), existsSync(backup)]).toEqual([before, before, false]);
  chmodSync(real, 0o444);
  expect((await runCli(['wrap', '--server', 'shop', '--yes'], options)).stderr).toContain('read-only');
});

test('a file that changed since the diff was shown is not written', async () => {
  const path = configWith({ command: 'npx' });
  const { seen } = await loupe.api('/api/taps/plan', { path, server: 'shop' });
  const changed = `${read(path)}\n`;
  writeFileSync(path, changed);
  await expect(loupe.api('/api/taps/wrap', { path, server: 'shop', seen })).rejects.toThrow('has changed since');
  expect(read(path)).toBe(changed);
});

test('a wrapped URL leads through a tap, which ends on undo', async () => {
  const path = configWith({ type: 'http', url: `${urls.http}?who=${SECRET}` });
  const before = read(path);
  const { stdout } = await cli('wrap', '--config', path, '--yes');
  const { url } = entryIn(path);
  try {
    for (const hidden of [SECRET, new URL(url).pathname.split('/')[1]]) expect(stdout).not.toContain(hidden);
    const host = await hostOn(transportTo('http', url), 'wrapped');
    expect(await host.echo('hello')).toBe('hello');
    await host.client.close();
  } finally {
    await cli('unwrap', '--config', path);
  }
  expect(read(path)).toBe(before);
  await eventually(() => fetch(url).then(String, () => 'gone')).toEqual('gone');
});

/** A wrapped `shop` in a data folder of its own. Deleting the backups ends any tap that a failed test leaves. */
async function wrappedShop(shop: object) {
  const home = scratch();
  const path = configWith(shop);
  const run = (...args: string[]) => runCli(args, { home, env: { HOME: home } });
  await run('wrap', '--config', path, '--yes');
  const write = (mcpServers: object, to = path) => writeFileSync(to, JSON.stringify({ mcpServers }));
  return { path, run, write, wrapped: entryIn(path), backups: () => readdirSync(join(home, 'backups')) };
}
const SHOPS = [
  ['URL', () => ({ url: `${urls.http}?api_key=${SECRET}` })],
  ['command', () => ({ command: 'npx', env: { KEY: SECRET } })],
] as const;

test.for(SHOPS)('a wrapped %s and its copy are both restored', async ([, shop]) => {
  const { path, run, write, wrapped, backups } = await wrappedShop(shop());
  write({ shop: wrapped, copy: wrapped });
  await run('unwrap', '--server', 'copy');
  expect(backups()).toHaveLength(1);
  await run('unwrap', '--server', 'shop');
  expect([JSON.parse(read(path)).mcpServers, backups()]).toEqual([{ shop: shop(), copy: shop() }, []]);
});

test.for(SHOPS)('a wrapped %s is known after its file is moved and it is renamed', async ([, shop]) => {
  const { path, run, write, wrapped, backups } = await wrappedShop(shop());
  const moved = join(scratch(), 'other.json');
  write({ store: wrapped });
  renameSync(path, moved);
  expect((await run('unwrap')).stderr).toContain('If it moved, name its file with --config');
  expect((await run('wrap', '--config', moved)).stderr).toContain('wrapped already');
  await run('unwrap', '--config', moved, '--server', 'store');
  expect([JSON.parse(read(moved)).mcpServers, backups()]).toEqual([{ store: shop() }, []]);
});

test('a command that was renamed and edited leaves no backup', async () => {
  const { run, write, wrapped, backups } = await wrappedShop({ command: 'npx' });
  write({ store: { ...wrapped, args: [...wrapped.args, 'more'] } });
  expect([(await run('unwrap')).code, backups()]).toEqual([0, []]);
});

test.each(['command', 'URL'])('a wrapped %s posts spans to the collector that was given', async (kind) => {
  const collector = await serveCollector();
  onTestFinished(collector.close);
  const path = configWith(kind === 'URL' ? { url: urls.http } : { command: process.execPath, args: [CLI, 'demo'] });
  const before = read(path);
  const wrap = (...flags: string[]) => cli('wrap', '--config', path, '--yes', ...flags);
  expect((await wrap('--otlp', 'localhost:4318')).stderr).toContain('starts with http://');
  expect(read(path)).toBe(before);
  await wrap('--otlp', collector.url, '--with-content');
  try {
    const { url, ...command } = entryIn(path);
    const host = await hostOn(url ? transportTo('http', url) : new StdioClientTransport(command), 'wrapped');
    await host.echo('traced');
    await eventually(() => collector.spans.map(({ attributes }) => attributes['gen_ai.tool.call.arguments'])).toContain(
      '{"text":"traced"}',
    );
    await host.client.close();
    if (url) expect((await wrap('--otlp', `${collector.url}/other`)).stderr).toContain('Unwrap it first');
    else
      expect(JSON.parse((await cli('servers', '--config', path, '--json')).stdout).servers[0].args).toEqual([
        CLI,
        'demo',
      ]);
  } finally {
    await cli('unwrap', '--config', path);
  }
  expect(read(path)).toBe(before);
});
