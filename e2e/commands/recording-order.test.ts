import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runCli } from '../servers/process';

test('recordings are listed with the date of their traffic and in its order, and export takes the last import', async () => {
  const home = mkdtempSync(join(tmpdir(), 'mcp-loupe-order-'));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  const run = async (...args: string[]) => (await runCli(args, { home })).stdout;
  const file = join(home, 'run.jsonl');
  for (const [name, month] of Object.entries({ 'shop spring': 2, 'shop summer': 6, 'shop winter': 0 })) {
    const startedAt = +new Date(2025, month, 3, 14, 2);
    writeFileSync(file, `${JSON.stringify({ format: 'mcp-loupe-recording', version: 1, name, startedAt })}\n`);
    await run('import', file);
  }
  for (const search of [[], ['shop']])
    expect((await run('recordings', ...search)).trim().split('\n')).toEqual([
      expect.stringMatching(/^\S+ {2}2025-07-03 14:02 .* shop summer$/),
      expect.stringMatching(/^\S+ {2}2025-03-03 14:02 .* shop spring$/),
      expect.stringMatching(/^\S+ {2}2025-01-03 14:02 .* shop winter$/),
    ]);
  expect(JSON.parse(await run('export')).name).toBe('shop winter');
});
