import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { type Browser, type Page, test } from '@playwright/test';
import { serverScript } from '../drivers/screen';
import { CLI } from '../servers/process';
import { ms, report, times } from './report';
import { longestTask, median, observeTasks, timeInPage } from './stopwatch';

/** The folder of @modelcontextprotocol/inspector, installed anywhere. Without it, Loupe is timed alone. */
const FOLDER = process.env.INSPECTOR;
const LOAD = serverScript('load-server.mjs');
const ROUNDS = Number(process.env.ROUNDS ?? 5);

const ECHOES = 7;
let rests = 0;

/**
 * A result waits for the next 60 Hz frame, and Playwright's actions end on one. So the rests differ in length, and each
 * product's clicks fall evenly over a frame, as a person's do.
 */
const rest = (page: Page): Promise<void> => page.waitForTimeout(500 + ((rests++ % ECHOES) / ECHOES) * (1000 / 60));

const loupe = {
  script: () => CLI,
  pageArgs: ['--no-open', '--port', '0'],
  listArgs: ['list', 'tools', '--json', '--', process.execPath, LOAD],
  connect: '[data-testid=connect]',
  listed: (count: number) => ({ selector: `[data-testid=tool-list][data-count="${count}"] [data-testid=tool]` }),
  async call(page: Page, tool: string, field: string, value: string): Promise<number> {
    await page.locator(`[data-testid=tool][data-name=${tool}]`).click();
    await page.locator(`[data-pointer="/${field}"]`).fill(value);
    await rest(page);
    const sight = { selector: '[data-testid=result][data-status=ok]', text: `${tool} done ${value}` };
    return timeInPage(page, { click: '[data-testid=run]' }, sight);
  },
};

const official: typeof loupe = {
  script: () => resolve(FOLDER, JSON.parse(readFileSync(join(FOLDER, 'package.json'), 'utf8')).bin['mcp-inspector']),
  pageArgs: [],
  listArgs: ['--cli', process.execPath, LOAD, '--method', 'tools/list'],
  connect: 'main [role=switch]',
  listed: (count) => ({ selector: 'main h2', text: `Tools (${count})`, onTheWay: 'input[value=Tools]:not(:checked)' }),
  async call(page, tool, field, value) {
    const close = page.getByRole('button', { name: 'Close results' });
    if (await close.isVisible()) await close.click();
    const box = page.getByRole('textbox', { name: field, exact: true });
    if (!(await box.isVisible())) await page.getByRole('button', { name: tool, exact: true }).click();
    await box.fill(value);
    await page.getByRole('button', { name: 'Execute Tool' }).evaluate((button) => button.setAttribute('data-run', ''));
    await rest(page);
    return timeInPage(page, { click: '[data-run]' }, { selector: 'main', text: `${tool} done ${value}` });
  },
};

const bare: typeof loupe = { ...loupe, script: () => join(import.meta.dirname, 'bare-inspector.mjs') };

/** All get an empty home and an explicit config. Without one, the official Inspector lists a remote server. */
async function inScratch<Value>(work: (home: string, env: object) => Promise<Value>): Promise<Value> {
  const home = mkdtempSync(join(tmpdir(), 'mcp-loupe-bench-'));
  const ofOfficial = { HOST: '127.0.0.1', MCP_AUTO_OPEN_ENABLED: 'false', MCP_INSPECTOR_SECRET_STORE: 'memory' };
  const homes = { HOME: home, USERPROFILE: home, TMPDIR: home, MCP_LOUPE_HOME: join(home, 'loupe') };
  return work(home, { PATH: process.env.PATH, ...homes, ...ofOfficial }).finally(() =>
    rmSync(home, { recursive: true, force: true, maxRetries: 5 }),
  );
}

/** One cold start, in a browser context with an empty cache, and then a connection to a server with `extra` more tools. */
const session = (browser: Browser, product: typeof loupe, extra: number) =>
  inScratch(async (home, env) => {
    const config = join(home, 'config.json');
    const load = { command: process.execPath, args: [LOAD, '--tools', String(extra)] };
    writeFileSync(config, JSON.stringify({ mcpServers: { load } }));
    const page = await browser.newPage();
    await page.addInitScript(observeTasks);
    await page.waitForTimeout(500);
    const began = performance.now();
    const child = spawn(process.execPath, [product.script(), '--config', config, ...product.pageArgs], { env });
    try {
      const url = await new Promise<string>((found, failed) => {
        child.stdout.on('data', (text) => /http:\S+token=\S+/i.exec(text)?.forEach(found));
        child.once('exit', (code) => failed(new Error(`${product.script()} ended with code ${code}.`)));
      });
      await page.goto(url, { waitUntil: 'commit' });
      await page.waitForFunction((selector) => document.querySelector(selector), product.connect);
      const start = performance.now() - began;
      await page.waitForTimeout(1500);
      const script = await page.evaluate(() =>
        performance
          .getEntriesByType('resource')
          .reduce((sum, { name, decodedBodySize }) => sum + (/\.m?js$/.test(name) ? decodedBodySize : 0), 0),
      );
      const list = await timeInPage(page, { click: product.connect }, product.listed(5 + extra));
      if (extra > 0) return { start, list, task: await longestTask(page) };
      const echoes = [];
      for (let index = 0; index < ECHOES; index++)
        echoes.push(await product.call(page, 'echo', 'text', `number ${index}.`));
      const rows = await product.call(page, 'big_json', 'rows', '100000');
      return { start, script, echo: median(echoes), rows, task: await longestTask(page) };
    } finally {
      if (child.kill()) await once(child, 'exit');
      await page.context().close();
    }
  });

const listFromCli = (product: typeof loupe) =>
  inScratch(async (_, env) => {
    const began = performance.now();
    const { tools } = JSON.parse(
      execFileSync(process.execPath, [product.script(), ...product.listArgs], { env, stdio: 'pipe' }),
    );
    test.expect(tools).toHaveLength(5);
    return { cli: performance.now() - began };
  });

test('beside the official Inspector', async ({ browser }) => {
  const runs = new Map((FOLDER ? [loupe, bare, official] : [loupe, bare]).map((product) => [product, []]));
  for (let round = 0; round < ROUNDS; round++)
    for (const [product, taken] of runs)
      taken.push(await session(browser, product, 0), await session(browser, product, 5000));
  for (let round = 0; round < 3 * ROUNDS; round++)
    for (const [product, taken] of runs) if (product !== bare) taken.push(await listFromCli(product));
  const each = (key: string) => [...runs.values()].map((taken) => median(taken.flatMap((run) => run[key] ?? [])));
  for (const [work, key, share] of [
    ['Start to a usable page', 'start', 0.5],
    ['Connect and list 5,000 tools', 'list', 0.15],
    ["Click to an echo's result", 'echo', 0.35],
    ['Show a 100,000-row JSON result', 'rows', 0.1],
    ['List tools from the CLI', 'cli', 0.4],
  ]) {
    const [ours, least, theirs] = each(key);
    if (FOLDER) report(work, times(ours, theirs), `≤ ${share}×`, ours <= share * theirs);
    else console.log(`${work}: ${Math.round(ours)} ms. Set INSPECTOR to compare it.`);
    if (least) console.log(`       |   The bare inspector | ${FOLDER ? times(least, theirs) : ms(least)}`);
  }
  const [script] = each('script').map((bytes) => Math.round(bytes / 1000));
  report('JavaScript on the first page', `${script} kB`, '≤ 808 kB', script <= 808);
  const task = Math.max(...runs.get(loupe).map((run) => run.task ?? 0));
  report('Longest task in the page, from the start', task ? `${task} ms` : 'under 50 ms', '≤ 100 ms', task <= 100);
});
