import { cpSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { useScratch } from '../drivers/api';
import { CLI, runCli } from '../servers/process';

const scratch = useScratch();

/** A copy of the built product that has never run. */
function install() {
  const dist = join(scratch(), 'dist');
  const isCode = (path) => !/[\\/]dist[\\/](compiled|prebuilds)/.test(path);
  cpSync(dirname(CLI), dist, { recursive: true, filter: isCode });
  symlinkSync(join(dirname(CLI), 'prebuilds'), join(dist, 'prebuilds'), 'junction');
  const compiled = join(dist, 'compiled');
  return {
    compiled,
    run: (...words) => runCli([...words, '--', process.execPath, CLI, 'demo'], { cli: join(dist, 'cli.js') }),
    kept: () =>
      join(
        compiled,
        readdirSync(compiled).find((name) => name.startsWith('cli.')),
      ),
  };
}
const usesIn = (path) => readFileSync(path, 'latin1').split('\n', 1)[0];
const ECHO = ['call', 'echo', '--arg', 'text=hunter2-typed'];
const ECHOED = { code: 0, stdout: 'hunter2-typed\n' };

test("a command's first run keeps its compiled code, which the next one takes as it is", async () => {
  const { run, kept } = install();
  await run('list', 'tools');
  const { ino } = statSync(kept());
  await run('list', 'tools');
  expect([usesIn(kept()), statSync(kept()).ino]).toEqual(['list', ino]);
  expect(await run(...ECHO)).toMatchObject(ECHOED);
  expect(usesIn(kept())).toBe('list call');
  expect(readFileSync(kept(), 'latin1')).not.toContain('hunter2');
});

test('compiled code that was cut short is replaced', async () => {
  const { run, kept } = install();
  await run(...ECHO);
  writeFileSync(kept(), readFileSync(kept()).subarray(0, 5000));
  expect(await run(...ECHO)).toMatchObject(ECHOED);
  expect(statSync(kept()).size).toBeGreaterThan(100_000);
});

test('an installation that cannot keep compiled code works, and says nothing of it', async () => {
  const { run, compiled } = install();
  writeFileSync(compiled, 'not a folder');
  expect(await run(...ECHO)).toMatchObject({ ...ECHOED, stderr: '' });
});
