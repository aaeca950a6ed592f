import { execFile } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { expect, type Locator, test } from '@playwright/test';
import { CLI } from '../servers/process';

/** Presses the first Bug report in a part of the page, reads the report, and closes it. */
export async function reportFrom(part: Locator): Promise<string> {
  const page = part.page();
  await part.getByRole('button', { name: 'Bug report' }).first().click();
  await expect(page.getByTestId('report')).toContainText('### Versions');
  const text = await page.getByTestId('report').textContent();
  await page.keyboard.press('Escape');
  return text;
}

/** Runs a report's commands in a POSIX shell, with a data folder of their own. The test is skipped on Windows. */
export function reproduce(report: string, cwd = test.info().outputPath()): Promise<{ code: number; output: string }> {
  test.skip(process.platform === 'win32');
  const [, commands] = /```sh\n(.*?)\n```/s.exec(report);
  const script = commands.replace(/^mcp-loupe /gm, `'${process.execPath}' '${CLI}' `);
  const env = { ...process.env, MCP_LOUPE_HOME: test.info().outputPath('reproduced') };
  mkdirSync(cwd, { recursive: true });
  return new Promise((resolve) =>
    execFile('sh', ['-c', script], { cwd, env, timeout: 60_000 }, (error, stdout, stderr) =>
      resolve({ code: error ? Number(error.code) : 0, output: stdout + stderr }),
    ),
  );
}
