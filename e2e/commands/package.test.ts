import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import spawn from 'cross-spawn';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { proxyOptions } from '@/scripts/bundles.mjs';
import { root } from '@/scripts/run.mjs';
import { useScratch } from '../drivers/api';
import { runCli, startLoupe } from '../servers/process';

const scratch = useScratch();
const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));

function run(command, args, cwd) {
  const { status, stderr } = spawn.sync(command, args, { cwd, encoding: 'utf8' });
  expect(status, stderr).toBe(0);
}

const ROOM_FOR_COMPILED_CODE = 9_000_000;

/** Lays out what npm would install. */
function install(folder) {
  run('npm', ['pack', '--offline', '--no-update-notifier', '--pack-destination', folder], root);
  run('tar', ['-xzf', ...readdirSync(folder)], folder);
  return join(folder, 'package');
}

/** The name and version of each package that has code in dist/, as the bundler tells it. */
async function bundledPackages() {
  const { metafile } = await build({ ...proxyOptions(), write: false });
  const inputs = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  return [...folders]
    .map((folder) => readJson(root, folder, 'package.json'))
    .map(({ name, version }) => `${name} ${version}`);
}

test('the tarball serves its page and calls a tool, outside the checkout and with no build tool', async () => {
  const cwd = scratch();
  const installed = install(cwd);
  const { bin, dependencies } = readJson(installed, 'package.json');
  expect(dependencies).toBeUndefined();
  expect(existsSync(join(installed, 'dist', 'compiled'))).toBe(false);
  const installedFiles = readdirSync(cwd, { recursive: true }).filter((path) => !path.endsWith('.tgz'));
  const sizes = installedFiles.map((path) => statSync(join(cwd, path)).size);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(45_000_000 - ROOM_FOR_COMPILED_CODE);

  const cli = join(installed, bin['mcp-loupe']);
  expect(readFileSync(cli, 'utf8')).toMatch(/^#!\/usr\/bin\/env node\n/);
  const demo = ['--', process.execPath, cli, 'demo'];
  expect(await runCli(['call', 'echo', '--arg', 'text=hi', ...demo], { cli, cwd })).toMatchObject({
    code: 0,
    stdout: 'hi\n',
  });
  const loupe = await startLoupe([], { cli, cwd });
  onTestFinished(loupe.dispose);
  const page = await (await fetch(loupe.origin)).text();
  const assets = [...page.matchAll(/(?:src|href)="(\/[^"]+)"/g)].map(([, path]) => fetch(loupe.origin + path));
  expect(new Set((await Promise.all(assets)).map(({ status }) => status))).toEqual(new Set([200]));

  expect(readFileSync(join(installed, 'LICENSE'), 'utf8')).toContain('MIT License');
  const notices = readFileSync(join(installed, 'THIRD-PARTY-NOTICES.txt'), 'utf8');
  const bundled = await bundledPackages();
  expect(bundled).toContainEqual(expect.stringMatching(/^commander /));
  // The page's bundler does not say what it took, so its main packages are named here.
  const names = [...bundled, '@photostructure/sqlite', 'next', 'react-dom', 'monaco-editor', 'tailwindcss'];
  expect(names.filter((name) => !notices.includes(`-\n${name} `))).toEqual([]);
});

test('every command has --help with examples of itself', async () => {
  const { stdout } = await runCli(['--help']);
  const [, commands, examples] = stdout.split(/^(?:Commands|Examples):\n/m);
  const names = [...commands.matchAll(/^ {2}(\S+)/gm)].map(([, name]) => name);
  expect([examples, names]).toEqual([expect.stringContaining('mcp-loupe '), expect.arrayContaining(['list', 'demo'])]);
  const helps = await Promise.all(names.map((name) => runCli([name, '--help'])));
  expect(helps).toMatchObject(
    names.map((name) => ({
      code: 0,
      stdout: expect.stringMatching(new RegExp(`^Examples:\\n.*mcp-loupe ${name}`, 'ms')),
    })),
  );
});
