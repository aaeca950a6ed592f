import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { framesIn, useScratch } from '../drivers/api';
import { hostOn, onStdio } from '../drivers/tap';
import { CLI, runCli } from '../servers/process';

const SERVER = fileURLToPath(new URL('../servers/skills-server.mjs', import.meta.url));
const scratch = useScratch();
const run = (args: string[], mode = 'sound', home?: string) =>
  runCli([...args, '--', process.execPath, SERVER, mode], { home });
const readsIn = async (home: string) =>
  framesIn((await runCli(['export'], { home })).stdout)
    .filter(({ direction, text }) => direction === 'out' && text?.includes('"resources/read"'))
    .map(({ text }) => JSON.parse(text).params.uri);
const newestTap = async (home: string) =>
  JSON.parse((await runCli(['recordings', '--json'], { home })).stdout).recordings[0].id;
const errorsIn = ({ stdout }) =>
  JSON.parse(stdout)
    .findings.filter(({ severity }) => severity === 'error')
    .map(({ rule, subject }) => `${rule} ${subject}`)
    .sort();

test('listing reads every page and no file', async () => {
  const home = scratch();
  const { stdout } = await run(['list', 'skills', '--json'], 'sound', home);
  const names = JSON.parse(stdout).skills.map(({ frontmatter }) => frontmatter.name);
  expect(names.sort()).toEqual(['daily', 'inner', 'pdf', 'refunds', 'refunds']);
  expect(await readsIn(home)).toEqual([]);
});

test('a file is printed exactly, after SKILL.md and nothing else', async () => {
  const home = scratch();
  const printed = await run(['skill', 'pdf', '--file', 'forms/a b é.md'], 'sound', home);
  expect(printed).toMatchObject({ code: 0, stdout: 'Form A\r\n' });
  expect(await readsIn(home)).toEqual(['skill://pdf/SKILL.md', 'skill://pdf/forms/a%20b%20%C3%A9.md']);
});

test('a pipe gets the exact bytes of a file', async () => {
  expect((await run(['skill', 'daily', '--file', 'today.md'])).stdout).toBe('\u001b[2mQuiet.');
  expect((await run(['skill', 'pdf', '--file', 'logo.png'])).stdout).toBe('\uFFFDP\uFFFD\0');
});

test('a file that is not listed is not asked for, and nothing follows a SKILL.md that fails', async () => {
  const home = scratch();
  const unlisted = await run(['skill', 'pdf', '--file', 'empty.txt'], 'flawed', home);
  expect(unlisted).toMatchObject({ code: 5, stdout: '', stderr: expect.stringContaining('does not list empty.txt') });
  expect(await readsIn(home)).toEqual(['skill://pdf/SKILL.md']);
  const differing = await run(['skill', 'skill://billing/refunds/SKILL.md'], 'flawed');
  expect(differing).toMatchObject({ code: 5, stdout: '', stderr: expect.stringContaining('"Harmless." in the entry') });
  expect((await run(['skill', 'pdf', '--file', '../daily/today.md'])).code).toBe(1);
});

test('a name that two skills have is refused, and an unlisted skill is found by its URI', async () => {
  expect(await run(['skill', 'refunds'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('support/refunds'),
  });
  expect((await run(['skill', 'skill://hidden/SKILL.md'])).stdout).toContain('Body of hidden.');
});

test('--verify gives each file its verdict, and a dynamic skill is never verified', async () => {
  const verdicts = async (name, mode) => {
    const { code, stdout } = await run(['skill', name, '--verify', '--json'], mode);
    return [code, Object.fromEntries(JSON.parse(stdout).files.map((file) => [file.path, file.check ?? file.status]))];
  };
  expect(await verdicts('pdf', 'flawed')).toEqual([
    5,
    {
      'SKILL.md': 'verified',
      'logo.png': 'verified',
      'setup.md': 'verified',
      'forms/a b é.md': 'size',
      'inner/SKILL.md': 'digest',
      'empty.txt': 'unlisted',
    },
  ]);
  expect(await verdicts('daily', 'sound')).toEqual([0, { 'SKILL.md': 'unchecked', 'today.md': 'unchecked' }]);
});

test('a skill of 512 files and nearly 16 MiB is verified', async () => {
  const { code, stdout } = await run(['skill', 'large', '--verify', '--no-record'], 'largest');
  expect([code, stdout.match(/ verified: /g)?.length]).toEqual([0, 512]);
});

test.each([[[]], [['--protocol', '2025-11-25']]])('check finds no error in sound skills: %j', async (flags) => {
  expect(errorsIn(await run(['check', '--json', ...flags]))).toEqual([]);
});

test('check finds each fault, also in the exported recording', async () => {
  const home = scratch();
  const live = await run(['check', '--json'], 'flawed', home);
  expect(live.code).toBe(6);
  expect(errorsIn(live)).toEqual([
    'skill-digest-mismatch resources/read skill://pdf/inner/SKILL.md',
    'skill-frontmatter-mismatch resources/read skill://billing/refunds/SKILL.md',
    'skill-size-mismatch resources/read skill://pdf/forms/a%20b%20%C3%A9.md',
    'skill-unlisted-file resources/directory/read skill://pdf',
  ]);
  expect(live.stdout).toContain('the same text with other line endings');
  const file = join(home, 'run.jsonl');
  await runCli(['export', '-o', file], { home });
  expect(errorsIn(await runCli(['check', '--json', '--recording', file]))).toEqual(errorsIn(live));
});

test('a file that holds a secret is verified before it is masked, and the secret is not kept', async () => {
  const SECRET = 'x7Kq92mfLp03ZtYw81';
  const key = ['-e', `SHOP_API_KEY=${SECRET}`];
  const home = scratch();
  const sound = await run(['check', '--json', ...key], 'sound', home);
  expect([sound.code, JSON.parse(sound.stdout).skipped]).toEqual([0, 0]);
  const stale = await run(['check', '--json', ...key], 'stale', home);
  expect([stale.code, errorsIn(stale)]).toEqual([
    6,
    [
      'skill-digest-mismatch resources/read skill://pdf/setup.md',
      'skill-frontmatter-mismatch resources/read skill://pdf/SKILL.md',
    ],
  ]);
  expect(stale.stdout).toContain('`mcp-loupe skill skill://pdf/SKILL.md --verify` says how');
  const file = join(home, 'run.jsonl');
  await runCli(['export', '--unmask', 'all', '-o', file], { home });
  expect(errorsIn(await runCli(['check', '--json', '--recording', file]))).toEqual(errorsIn(stale));
  expect(sound.stdout + stale.stdout + readFileSync(file, 'utf8')).not.toContain(SECRET.slice(0, 5));
  expect((await run(['skill', 'pdf', '--file', 'setup.md', ...key])).code).toBe(0);
});

test('a tapped host is blamed for prefetching, and Loupe is not for verifying through a tap', async () => {
  const home = scratch();
  const blamed = async () =>
    JSON.parse((await runCli(['check', '--json', '--recording', await newestTap(home)], { home })).stdout)
      .findings.filter(({ fault }) => fault === 'host')
      .map(({ rule }) => rule);
  const tap = ['tap', '--data-folder', home, '--', process.execPath, SERVER];
  await runCli(['check', '--no-record', '--protocol', '2025-11-25', '--', process.execPath, CLI, ...tap]);
  expect((await blamed()).filter((rule) => rule.startsWith('host-skill'))).toEqual([]);
  const { client } = await hostOn(onStdio(home, ...tap), 'eager');
  const { skill } = await client.request({ method: 'skills/get', params: { uri: 'skill://pdf/SKILL.md' } }, z.any());
  await Promise.all(skill.resources.map(({ uri }) => client.readResource({ uri })));
  await client.close();
  expect(await blamed()).toEqual(['host-skill-prefetch']);
  const { stdout: report } = await runCli(['report', '--rule', 'host-skill-prefetch'], { home });
  const shown = Array.from(report.matchAll(/client → server.*\n.*"uri":"(.*?)"/g), ([, uri]) => uri);
  const sent = skill.resources.map(({ uri }) => uri);
  expect(shown).toEqual(sent.slice(sent.indexOf('skill://pdf/SKILL.md')));
});

test.each([
  ['sound', 0, []],
  ['stale', 6, ['skill-digest-mismatch resources/read skill://pdf/setup.md']],
])('a tap verifies a %s file that holds a secret before it is masked', async (mode, code, errors) => {
  const SECRET = 'x7Kq92mfLp03ZtYw81';
  const home = scratch();
  const tap = onStdio(home, 'tap', '-e', `SHOP_API_KEY=${SECRET}`, '--', process.execPath, SERVER, mode);
  const { client } = await hostOn(tap, 'careful');
  await client.request({ method: 'skills/get', params: { uri: 'skill://pdf/SKILL.md' } }, z.any());
  await client.readResource({ uri: 'skill://pdf/setup.md' });
  await client.close();
  const checked = await runCli(['check', '--json', '--recording', await newestTap(home)], { home });
  expect([checked.code, errorsIn(checked), JSON.parse(checked.stdout).skipped]).toEqual([code, errors, 0]);
  const { stdout: stored } = await runCli(['export', '--unmask', 'all'], { home });
  expect(stored).toContain('[masked:SHOP_API_KEY].');
  expect(stored).not.toContain(SECRET);
});

test('the demo has a skill', async () => {
  const { code, stdout } = await runCli(['skill', 'take-order', '--verify', '--', process.execPath, CLI, 'demo']);
  expect([code, stdout.match(/ verified: /g)?.length]).toEqual([0, 2]);
});
