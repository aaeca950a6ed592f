import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Database } from '@/proxy/core/store/database';
import { CLI, expect, test } from '../drivers/loupe';
import { openConnected, serverScript } from '../drivers/screen';
import { idOf, makeYear, receiptOf } from '../drivers/year';
import { ms, report, times } from './report';
import { median, sample, timeInPage, watchTasks } from './stopwatch';

const TARGET = ['--', process.execPath, serverScript('load-server.mjs')];
const ROUNDS = Number(process.env.ROUNDS ?? 7);
const AT_ONCE_MS = 200;

let scratch: string;
const years = new Map<number, { home: string; oldestAt: number; bytes: number }>();
test.beforeAll(() => {
  scratch = mkdtempSync(join(tmpdir(), 'mcp-loupe-bench-'));
});
test.afterAll(() => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));

/** A folder with 100 saved servers, made once. 20,000 recordings take 330 MB. */
function yearOf(recordings: number) {
  const home = join(scratch, String(recordings));
  if (!years.has(recordings)) years.set(recordings, { home, ...makeYear(home, { recordings }) });
  return years.get(recordings);
}

const envOf = (home: string) => ({ PATH: process.env.PATH, MCP_LOUPE_HOME: home });

/** Medians for a year's folder and for one that began empty, taken in turns after one round that is not counted. */
async function besideEmpty(rounds: number, recordings: number, measure: (home: string) => Promise<number>) {
  const homes = [yearOf(recordings).home, mkdtempSync(join(scratch, 'empty-'))];
  const taken = homes.map(() => []);
  for (let round = 0; round <= rounds; round++)
    for (const [index, home] of homes.entries()) taken[index].push(await measure(home));
  return taken.map((values) => median(values.slice(1)));
}

test('starting with 100 servers and 20,000 recordings', async ({ browser, start }) => {
  async function page(home: string): Promise<number> {
    const tab = await browser.newPage();
    await tab.waitForTimeout(300);
    const began = performance.now();
    const loupe = await start(TARGET, { home });
    await tab.goto(loupe.url, { waitUntil: 'commit' });
    await tab.waitForFunction(() => {
      const list = document.querySelector('section[aria-label=Recordings]');
      return document.querySelector('[data-testid=tool]') && list?.querySelector('li, p');
    });
    const taken = performance.now() - began;
    await tab.context().close();
    await loupe.stop();
    return taken;
  }
  async function command(home: string): Promise<number> {
    const began = performance.now();
    execFileSync(process.execPath, [CLI, 'list', 'tools', '--json', ...TARGET], { env: envOf(home), stdio: 'pipe' });
    return performance.now() - began;
  }
  async function tap(home: string): Promise<number> {
    const began = performance.now();
    const child = spawn(process.execPath, [CLI, 'tap', ...TARGET], { env: envOf(home) });
    child.stdin.write('{"jsonrpc":"2.0","id":1,"method":"ping"}\n');
    await once(child.stdout, 'data');
    const taken = performance.now() - began;
    child.stdin.end();
    await once(child, 'close');
    return taken;
  }
  for (const [work, measure] of [
    ['Start to a page that lists tools and recordings', page],
    ['List tools from the CLI', command],
    ["A tap's first answer", tap],
  ]) {
    const [full, empty] = await besideEmpty(ROUNDS, 20_000, measure);
    report(`${work}, with 20,000 recordings`, times(full, empty), '≤ 1.2× an empty folder', full <= 1.2 * empty);
  }
});

for (const recordings of [2000, 20_000])
  test(`reaching the oldest of ${recordings} recordings`, async ({ page, start }) => {
    const { home, oldestAt, bytes } = yearOf(recordings);
    const of = `of ${recordings.toLocaleString('en')}`;
    const timed = (work: string, value: number, most = AT_ONCE_MS) =>
      report(work, ms(value), `≤ ${most} ms`, value <= most);
    const db = new Database(home);
    db.run('DELETE FROM trigrams');
    await openConnected(page, await start(TARGET, { home }));
    await page.getByRole('button', { name: 'Search recordings' }).waitFor();
    const longest = await watchTasks(page);
    const box = '[aria-label="Search recordings"]';
    const LIST = '[aria-label="Recordings found"]';
    const oldest = { selector: LIST, text: 'first try' };
    timed(
      `Open the search ${of}`,
      await timeInPage(page, { click: 'section[aria-label=Recordings] > button' }, { selector: LIST }),
      500,
    );
    console.log(
      `Oldest ${of} by content, with no index yet: ${ms(await timeInPage(page, { fill: box, text: receiptOf(0) }, oldest))}`,
    );
    const indexed = () => db.get('SELECT count(*) AS count, sum(length(bits)) AS size FROM trigrams');
    await expect.poll(() => indexed().count, { timeout: 120_000 }).toBeGreaterThanOrEqual(recordings);
    console.log(`The index ${of} takes ${((100 * indexed().size) / bytes).toFixed(1)}% more disk.`);

    // Each round's text differs in its case or its spaces, so that no search is answered from an earlier one.
    const find = (field: string, text: string, sight: typeof oldest) =>
      sample(5, async (round) => {
        await page.locator(field).fill('server-7');
        await expect(page.locator(sight.selector)).not.toContainText('first try');
        await page.waitForTimeout(200);
        return timeInPage(
          page,
          {
            fill: field,
            text: text.replace(/[a-z]/gi, (char, at) =>
              (round + 1) & (1 << (at % 3)) ? char.toUpperCase() : char.toLowerCase(),
            ),
          },
          sight,
        );
      });
    const date = new Date(oldestAt).toLocaleString('en-US', { dateStyle: 'medium', timeStyle: 'short' });
    for (const [by, text] of Object.entries({ name: 'first try', server: 'retired', date, content: receiptOf(0) }))
      timed(`Oldest ${of} by ${by}`, await find(box, text, oldest));
    await page.keyboard.press('Escape');
    await page.keyboard.press('Control+k');
    const inPalette = { selector: '[cmdk-list]', text: 'first try' };
    timed(`Oldest ${of} by content, in the palette`, await find('[cmdk-input]', `"${receiptOf(0)}"`, inPalette));
    await page.keyboard.press('Enter');
    await expect(page).toHaveURL(new RegExp(`recording=${idOf(0)}&`));

    await expect(page.getByTestId('traffic-row').first()).toBeVisible();
    const compare = { click: '[title="See what changed in another recording"]' };
    timed(
      `The pickers of a diff, ${of}`,
      await timeInPage(page, compare, { selector: 'main select', text: 'server-' }),
      500,
    );
    await page.getByRole('button', { name: 'More for recordings' }).click();
    await page.getByRole('menuitem').first().waitFor();
    const storage = await timeInPage(
      page,
      { click: '[role=menu]:popover-open [role=menuitem]' },
      { selector: '[aria-label="To be deleted"] li' },
    );
    timed(`Storage and pruning, ${of}`, storage, 1000);
    const task = await longest();
    report('Longest task during these', task ? ms(task) : 'under 50 ms', '≤ 100 ms', task <= 100);
  });

test('what the page fetches during a flood', async ({ browser, start }) => {
  /** Bytes for each request, since the number of requests depends on how long the flood happens to take. */
  const [full, empty] = await besideEmpty(3, 2000, async (home) => {
    const page = await browser.newPage();
    const loupe = await start(TARGET, { home });
    const screen = await openConnected(page, loupe);
    await screen.run('flood', { count: '10' });
    await page.waitForTimeout(1000);
    await page.evaluate(() => {
      performance.clearResourceTimings();
      performance.setResourceTimingBufferSize(100_000);
    });
    await screen.start('flood', { count: '200000' });
    await expect(screen.result).toContainText('flood done 200000', { timeout: 60_000 });
    const sizes = await page.evaluate(() =>
      performance.getEntriesByType('resource').map((each) => each.decodedBodySize),
    );
    await page.context().close();
    await loupe.stop();
    return sizes.reduce((sum, size) => sum + size) / sizes.length;
  });
  const figure = `${Math.round(full)} B / ${Math.round(empty)} B a request = ${(full / empty).toFixed(2)}×`;
  report('Fetched during a flood, with 2,000 recordings', figure, 'as with none (≤ 1.1×)', full <= 1.1 * empty);
});
