import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, type Loupe, test } from '../drivers/loupe';
import { choose } from '../drivers/menu';
import { LOAD_SERVER, type Server, serverOf, trafficOn } from '../drivers/traffic';

/** Enough rows for the scrollbar to be scaled. */
const FLOOD = 400_000;

let loupe: Loupe;
let load: Server;
let flood: number;
test.beforeAll(async ({ startShared }) => {
  loupe = await startShared(['--', process.execPath, LOAD_SERVER]);
  load = await serverOf(loupe);
  flood = await load.call('flood', { count: FLOOD, bytes: 20 });
});

test('the list follows the tail, and holds still when scrolled, selected or paused', async ({ page }) => {
  const { open, pane, rows, row, list, button } = trafficOn(page);
  let sent = 0;
  async function echo(): Promise<string> {
    const text = `echo done call-${++sent}"`;
    const seq = await load.call('echo', { text: `call-${sent}` });
    await expect(pane).toHaveAttribute('data-count', String(seq + 1));
    return text;
  }
  const follows = async () => expect(row(await echo())).toBeInViewport();
  async function holds(): Promise<void> {
    const last = row(`echo done call-${sent}"`);
    const { y } = (await last.boundingBox()) ?? {};
    await expect(row(await echo())).not.toBeInViewport();
    expect((await last.boundingBox())?.y).toBeCloseTo(y ?? 0, -1);
  }
  await open(loupe, { view: 'frames' });
  await follows();
  expect(await rows.count()).toBeLessThan(200);

  await list.hover();
  await page.mouse.wheel(0, -60);
  await button('Follow').waitFor();
  await holds();
  await button('Follow').click();
  await follows();

  await rows.last().click();
  await holds();
  await button('Close the detail').click();
  await follows();

  await choose(page, 'More for the traffic', 'Pause the list');
  await holds();
  await choose(page, 'More for the traffic', 'Resume the list');
  await follows();
});

test('any frame of a flood is reached by link, by keys and by search', async ({ page }) => {
  const { open, rows, selected, list, filter, tab, showFrame } = trafficOn(page);
  await open(loupe);
  await rows.first().waitFor();
  await showFrame(load.recording, flood + 234_567);
  await expect(selected).toContainText('log #234567 ');
  await expect(selected).toBeInViewport();
  await list.press('PageDown');
  await expect(selected).toContainText('log #234577 ');
  await expect(selected).toBeInViewport();
  await tab('Sequence');
  await expect(selected).toBeInViewport();
  expect(await rows.count()).toBeLessThan(200);
  await list.press('Home');
  await expect(selected).toContainText('connecting');
  await expect(selected).toBeInViewport();
  await filter.fill('"log #399999 "');
  await expect(rows).toHaveText([/log #399999 /]);
});

test('a long search shows its progress, stops on Cancel and goes on when asked', async ({ page }) => {
  const { open, pane, rows, filter, button } = trafficOn(page);
  // However quick the machine, the search looks unfinished until the test lets it end.
  let unfinished = true;
  let asked = 0;
  await page.route('**/api/views/traffic', async (route) => {
    if (!route.request().postDataJSON().filter || !unfinished) return route.continue();
    asked++;
    const view = await (await route.fetch()).json();
    await route.fulfill({ json: { ...view, total: 0, rows: [], searched: 0.4 } });
  });
  await open(loupe, { view: 'frames' });
  await filter.fill('"log #77777 "');
  await expect(pane.getByRole('progressbar')).toHaveText('Searching 40%');
  await expect.poll(() => asked).toBeGreaterThan(1);
  await button('Cancel').click();
  await expect(pane).toContainText('Nothing matched so far');
  const before = asked;
  const seq = await load.call('echo', { text: 'meanwhile' });
  await expect(pane).toHaveAttribute('data-count', String(seq + 1));
  // One request may have been on its way.
  expect(asked - before).toBeLessThan(2);
  unfinished = false;
  await button('Continue').click();
  await expect(rows).toHaveText([/log #77777 /]);
});

test('a past recording opens while it loads, and ends at its last frame', async ({ page, start }) => {
  const seq = await load.call('echo', { text: 'the end' });
  await loupe.stop();
  // With its index, it would open at once.
  rmSync(join(loupe.home, 'indexes'), { recursive: true, force: true });
  const { open, pane, rows } = trafficOn(page);
  await page.addInitScript(() =>
    new MutationObserver(() => {
      if (document.querySelector('[role=progressbar][aria-label=Loading]')) sessionStorage.progress = 'seen';
    }).observe(document, { childList: true, subtree: true }),
  );
  await open(await start([], { home: loupe.home }), { recording: load.recording, row: `${load.recording}:${seq}` });

  await expect(rows.filter({ hasText: 'the end' })).toBeInViewport({ timeout: 70_000 });
  await expect(pane.getByRole('progressbar')).toBeHidden();
  expect(await page.evaluate(() => sessionStorage.progress)).toBe('seen');
});
