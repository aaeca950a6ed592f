import { cpSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { serverConfig } from '@/lib/config/server';
import { Tokens, tokensIn } from '@/proxy/core/auth/tokens';
import { eraMemoryIn } from '@/proxy/core/servers/eras';
import { identify } from '@/proxy/core/store/identity';
import { mutedRules, mutesIn } from '@/proxy/core/store/mutes';
import { serversIn } from '@/proxy/core/store/saved-servers';
import { ChatFolder } from '@/proxy/playground/chat/folder';
import { useScratch } from '../drivers/api';
import { runCli, startLoupe } from '../servers/process';

// Version 1 of the sample was made by using Loupe in two folders, and version 2 by opening that. In it:
// - shop ran in one folder, roamer in both, and unused never. twin-a and twin-b differ in a variable.
// - `node named.js` and a URL with ?team=blue were named on the command line.
// - staging, solo and that URL are signed in. production differs from staging in the query.
// - shop, roamer, twin-b and named.js have a mute. shop and named.js have a draft and an allowed tool.
const SHOP = '/tmp/loupe-sample/shop';
const BLOG = '/tmp/loupe-sample/blog';
const scratch = useScratch();

function sampleHome(version) {
  const home = scratch();
  cpSync(fileURLToPath(new URL(`../samples/${version}/look-alikes`, import.meta.url)), home, { recursive: true });
  return home;
}

async function loupeIn(home, cwd, ...target) {
  const loupe = await startLoupe(target, { home, cwd });
  onTestFinished(() => loupe.stop());
  const { servers } = await loupe.api('/api/servers');
  return { ...loupe, servers: Object.fromEntries(servers.map((server) => [server.name, server])) };
}

describe.each(['v1', 'v2'])('the data folder of %s', (version) => {
  test('opens whole, and what was shared goes only to a server that it was surely for', async () => {
    const home = sampleHome(version);
    const cwd = realpathSync(scratch());
    const { servers, api } = await loupeIn(home, cwd, '--', 'node', 'named.js');
    const { shop, named } = servers;
    const saved = Object.values(servers).filter((server) => server.saved);
    const namesOf = (test) => saved.filter(test).map(({ name }) => name);
    expect(saved).toHaveLength(8);

    expect(shop).toMatchObject({ cwd: SHOP, approved: true });
    for (const name of ['roamer', 'unused']) {
      expect(servers[name]).toMatchObject({ cwd, approved: false });
      await expect(api('/api/servers/connect', { server: servers[name].id })).rejects.toThrow('agree');
    }
    const [{ config }] = serversIn(home).read().servers;
    expect(eraMemoryIn(home, shop.identity).recall(config)).toBe('legacy');

    expect(namesOf(({ signedIn }) => signedIn)).toEqual(['solo']);
    const { grants } = tokensIn(home).read();
    expect(grants).toHaveLength(3);
    const tokenOf = (url) => {
      const identity = identify(home, serverConfig.parse({ name: 'a', transport: 'auto', url }));
      return new Tokens(home, identity, grants[2].server).grant?.accessToken;
    };
    const queries = ['?team=blue', '?team=red', ''];
    expect(queries.map((query) => tokenOf(grants[2].server + query))).toEqual([
      grants[2].accessToken,
      undefined,
      undefined,
    ]);

    const isMuted = (identity) => mutedRules(home, { id: '', target: 'node named.js', ...identity }).length > 0;
    expect(namesOf(({ identity }) => isMuted(identity))).toEqual(['shop']);
    expect(isMuted(named.identity)).toBe(false);
    if (process.platform !== 'win32')
      expect(isMuted(identify(home, { ...config, args: ['named.js'], cwd: BLOG }))).toBe(true);
    const { recordings } = await api('/api/recordings');
    const earlier = recordings.filter(({ reach }) => !reach);
    expect(earlier).toHaveLength(9);
    for (const recording of earlier.filter(({ target }) => target.startsWith('node')))
      expect(mutedRules(home, recording), recording.name).toEqual(['missing-description']);

    const draftOf = async ({ id }) =>
      (await api('/api/drafts/read', { key: JSON.stringify([id, 'tools', 'echo']) })).draft?.meta;
    expect([await draftOf(shop), await draftOf(named)]).toEqual(['{"of":"shop"}', '{"of":"named"}']);

    const chat = () => api('/api/chats/read', { chat: 'sample' });
    const { off, allowed } = await chat();
    expect(off).toEqual([`${named.id}/other`, servers['twin-a'].id]);
    expect([shop, named].map(({ id }) => allowed.includes(`${id}/echo`))).toEqual([true, false]);
    await api('/api/servers/update', { server: shop.id, config: { ...shop, env: { DB: 'production' } } });
    expect((await chat()).allowed).not.toContain(`${shop.id}/echo`);
  });

  test('runs no relative command whose folder is unknown', async () => {
    const ran = await runCli(['list', 'tools', '--server', 'roamer'], { home: sampleHome(version) });
    expect(ran).toMatchObject({ code: 1, stderr: expect.stringContaining('saved without a folder') });
  });
});

test('what was shared stays unassigned, and an allowed tool lapses, whatever is changed first', async () => {
  const { servers, api } = await loupeIn(sampleHome('v1'));
  const { shop, staging } = servers;
  await api('/api/servers/update', { server: staging.id, config: { ...staging, url: 'http://127.0.0.1:1/mcp' } });
  await api('/api/servers/update', { server: shop.id, config: { ...shop, env: { DB: 'production' } } });
  expect((await api('/api/servers')).servers.find(({ name }) => name === 'production').signedIn).toBe(false);
  expect((await api('/api/chats/read', { chat: 'sample' })).allowed).not.toContain(`${shop.id}/echo`);
});

test.each([
  ['servers.json', (home) => serversIn(home).read()],
  ['tokens.json', (home) => tokensIn(home).read()],
  ['mutes.json', (home) => mutesIn(home).read()],
  ['eras.json', (home) => eraMemoryIn(home, { server: '', reach: '' }).recall({})],
  ['identity.json', (home) => identify(home, serverConfig.parse({ name: 'a', transport: 'stdio' }))],
  ['chats/sample/chat.json', (home) => new ChatFolder(home, 'sample').read()],
])('the next version of %s is refused and left as it is', (name, read) => {
  const home = sampleHome('v2');
  const path = join(home, name);
  const stored = JSON.parse(readFileSync(path, 'utf8'));
  const newer = JSON.stringify({ ...stored, version: stored.version + 1 });
  writeFileSync(path, newer);
  expect(() => read(home)).toThrow('a newer MCP Loupe');
  expect(readFileSync(path, 'utf8')).toBe(newer);
});

test('a database of version 3 gives back a frame that it holds in parts', async () => {
  const home = scratch();
  writeFileSync(
    join(home, 'loupe.db'),
    gunzipSync(readFileSync(new URL('../samples/v3/loupe.db.gz', import.meta.url))),
  );
  const [, , answer] = (await runCli(['export'], { home })).stdout.split('\n');
  expect(JSON.parse(JSON.parse(answer).text).result.content[0].text === '0123456789'.repeat(220_000)).toBe(true);
});
