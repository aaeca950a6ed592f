import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { expect, type Loupe, runCli, test } from '../drivers/loupe';
import { choose } from '../drivers/menu';
import { openConnected, serverScript } from '../drivers/screen';
import { idOf, makeYear, receiptOf } from '../drivers/year';

const RECORDINGS = 2000;

let home: string;
let loupe: Loupe;
let oldestAt: number;
test.beforeAll(async ({ startShared }) => {
  home = mkdtempSync(join(tmpdir(), 'mcp-loupe-year-'));
  ({ oldestAt } = makeYear(home, { recordings: RECORDINGS, servers: 3, tools: 1 }));
  loupe = await startShared(['--', process.execPath, serverScript('load-server.mjs')], { home });
});
test.afterAll(async () => {
  await loupe.stop();
  rmSync(home, { recursive: true, force: true });
});

const sidebar = (page: Page) => page.getByRole('region', { name: 'Recordings' });
const box = (page: Page) => page.getByRole('combobox', { name: 'Search recordings' });
const hits = (page: Page) => page.getByRole('listbox', { name: 'Recordings found' }).getByRole('option');
const status = (page: Page) => page.getByRole('dialog').getByRole('status').last();
const openSearch = (page: Page) =>
  sidebar(page)
    .getByRole('button', { name: /^Search/ })
    .click();
const OLDEST = new RegExp(`recording=${idOf(0)}(&|$)`);

test('the oldest recording is found by name, server, date and content', async ({ page }) => {
  await openConnected(page, loupe);
  await openSearch(page);
  const day = new Date(oldestAt).toLocaleDateString('en-GB', { dateStyle: 'long' });
  for (const text of ['First Try', 'retired.js', day]) {
    await box(page).fill('no-such-text');
    await expect(status(page)).toHaveText('No match in 2,001 recordings.');
    await box(page).fill(text);
    await expect(hits(page).filter({ hasText: 'first try' })).toBeVisible();
  }
  await expect(status(page)).toContainText('As a date: began on');
  await box(page).fill(receiptOf(0));
  await expect(hits(page)).toHaveText([/first try.*Frame 11.*with receipt rcpt-\w+ for Zoë/]);
  await expect(hits(page).locator('mark')).toHaveText(receiptOf(0));
  await page.keyboard.press('Enter');
  await expect(page).toHaveURL(OLDEST);
  await expect(page.locator('[data-testid=traffic-row][aria-selected=true]')).toHaveAttribute('data-row', 'year-0:11');
  await page.goBack();
  await expect(page).toHaveURL(/server=/);
});

test('the keys reach the end of a list that holds only a window', async ({ page }) => {
  await openConnected(page, loupe);
  await openSearch(page);
  await expect(status(page)).toHaveText('2,001 of 2,001 recordings.');
  expect(await hits(page).count()).toBeLessThan(100);
  await page.keyboard.press('Control+ArrowDown');
  await page.keyboard.press('ArrowUp');
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await expect(page).toHaveURL(OLDEST);

  await sidebar(page).getByRole('listitem').first().hover();
  await page.mouse.wheel(0, RECORDINGS * 24);
  await expect(sidebar(page).getByRole('listitem').last()).toContainText('first try');
  expect(await sidebar(page).getByRole('listitem').count()).toBeLessThan(100);
});

test('the palette finds a recording by its content, and leads to all matches', async ({ page }) => {
  await openConnected(page, loupe);
  const palette = page.getByRole('combobox', { name: 'Go to' });
  await page.keyboard.press('Control+k');
  await palette.fill('no-such-text');
  await expect(page.getByRole('dialog')).toContainText('No match in 2,001 recordings.');
  await palette.fill(receiptOf(0));
  await expect(page.getByRole('dialog').getByRole('option', { selected: true })).toContainText('first try');
  await page.keyboard.press('Enter');
  await expect(page).toHaveURL(OLDEST);
  await page.keyboard.press('Control+k');
  await palette.fill('s2.js zoë');
  await page.getByRole('option', { name: 'All recordings that match' }).click();
  await expect(box(page)).toBeFocused();
  await expect(status(page)).toHaveText('667 of 2,001 recordings.');
});

test('a diff offers the newest recordings, and a search for the others', async ({ page }) => {
  await loupe.open(page);
  await page.goto(`${loupe.origin}/?diff=${idOf(7)}`);
  await expect(page.getByLabel('Before').first()).toHaveValue(idOf(7));
  expect(await page.getByLabel('After').locator('option').count()).toBeLessThan(60);
  await page.getByRole('button', { name: 'Find the second recording' }).click();
  await box(page).fill('first try');
  await page.keyboard.press('Enter');
  await expect(page.getByLabel('After').first()).toHaveValue(idOf(0));
});

test('a flood makes the page fetch no recording but the one that grows', async ({ page }) => {
  const screen = await openConnected(page, loupe);
  await screen.run('echo', { text: 'settled' });
  const answers: Promise<string>[] = [];
  page.on('response', (response) => response.url().includes('/api/') && answers.push(response.text().catch(() => '')));
  await screen.run('flood', { count: '5000' });
  await expect.poll(async () => (await Promise.all(answers)).join()).toMatch(/"frames":5\d\d\d,"bytes"/);
  expect((await Promise.all(answers)).join()).not.toContain('"year-');
});

test('the command finds recordings as the page does', async () => {
  const run = (...args: string[]) => runCli(['recordings', ...args], { home });
  const { recordings } = JSON.parse((await run(receiptOf(0), '--json')).stdout);
  expect(recordings).toMatchObject([{ id: idOf(0), frame: 11 }]);
  expect((await run('retired', 'paid')).stdout).toMatch(/^year-0 .* first try {2}\(frame 11\)\n$/);
  expect(await run('no-such-text')).toMatchObject({ code: 0, stdout: '', stderr: 'No match in 2,001 recordings.\n' });
});

test('a found recording is shown in the sidebar, and is renamed from its header and from the results', async ({
  page,
}) => {
  await openConnected(page, loupe);
  await openSearch(page);
  await box(page).fill(receiptOf(900));
  await page.keyboard.press('Enter');
  const row = sidebar(page).locator('[aria-current=true]');
  await expect(row).toBeInViewport();
  await choose(page, 'More for this recording', 'Rename…');
  await page.keyboard.type('the bug\n');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('the bug');
  await expect(row).toContainText('the bug');
  await openSearch(page);
  await expect(hits(page)).toHaveText([/the bug/]);
  await page.getByRole('listbox', { name: 'Recordings found' }).getByTitle('Rename…').click();
  await page.keyboard.type('mended\n');
  await expect(hits(page)).toHaveText([/mended/]);
});

test('an import is listed at the date of its traffic, and is deleted from its header or from the results', async ({
  page,
}) => {
  const header = { format: 'mcp-loupe-recording', version: 1 };
  for (const days of [1, 2])
    await loupe.api('/api/recordings/import', {
      ...header,
      name: `antique ${days}`,
      startedAt: oldestAt - days * 86_400_000,
    });
  await openConnected(page, loupe);
  await openSearch(page);
  await box(page).fill('antique');
  await expect(hits(page)).toHaveText([/antique 1/, /antique 2/]);
  await page.keyboard.press('Enter');
  await expect(sidebar(page).getByRole('listitem').last()).toContainText('antique 2');
  const confirm = page.getByRole('button', { name: 'Delete', exact: true });
  await choose(page, 'More for this recording', 'Delete…');
  await page.getByRole('dialog').locator(confirm).click();
  await expect(page).not.toHaveURL(/recording=/);
  await openSearch(page);
  await expect(hits(page)).toHaveText([/antique 2/]);
  await page.getByRole('button', { name: 'Delete…' }).click();
  await page.getByRole('dialog').locator(confirm).click();
  await expect(status(page)).toHaveText('No match in 2,001 recordings.');
});

test('pruning counts all that will go, and a search then no longer finds them', async ({ page }) => {
  await openConnected(page, loupe);
  await choose(page, 'More for recordings', 'Storage and masking');
  await page.getByLabel('Rule').selectOption('All but the newest');
  await page.getByLabel('Recordings to keep').fill('10');
  const going = page.getByRole('list', { name: 'To be deleted' }).getByRole('listitem');
  await going.first().hover();
  await page.mouse.wheel(0, RECORDINGS * 24);
  await expect(going.last()).toContainText('first try');
  await page.getByRole('button', { name: 'Delete 1,990 recordings' }).click();
  await expect(page.getByRole('dialog')).toContainText('used by 11 recordings');
  await page.keyboard.press('Escape');
  await openSearch(page);
  await box(page).fill(receiptOf(0));
  await expect(status(page)).toHaveText('No match in 11 recordings.');
});
