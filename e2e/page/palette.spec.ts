import type { Page } from '@playwright/test';
import { DEMO, expect, type Loupe, test } from '../drivers/loupe';
import { openConnected } from '../drivers/screen';

let loupe: Loupe;
test.beforeAll(async ({ startShared }) => {
  loupe = await startShared(DEMO);
});

const palette = (page: Page) => page.getByRole('combobox', { name: 'Go to' });
const firstField = (page: Page) => page.locator('[data-pane=form] [data-pointer]').first();

/** Holds back the code that the page asks for from now on, until the returned function is called. */
async function holdCode(page: Page): Promise<() => void> {
  let release = (): void => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route('**/_next/**/*.js', async (route) => {
    await released;
    await route.continue();
  });
  return release;
}

async function find(page: Page, text: string): Promise<void> {
  await page.keyboard.press('Control+k');
  await palette(page).fill(text);
  await expect(page.getByRole('dialog').getByRole('option', { selected: true })).toContainText(text);
}

for (const [key, label] of [
  ['Control+k', 'Go to'],
  ['F1', 'Search the manual'],
])
  test(`what is typed while "${label}" loads goes to it, and not to the field that had the caret`, async ({ page }) => {
    await openConnected(page, loupe);
    const search = page.getByLabel('Search tools');
    await search.focus();
    const release = await holdCode(page);
    await page.keyboard.press(key);
    await page.keyboard.type('bilx');
    await page.keyboard.press('Backspace');
    release();
    await page.keyboard.type('ling', { delay: 20 });
    await expect(page.getByLabel(label).and(page.locator('input'))).toHaveValue('billing');
    await expect(search).toHaveValue('');
    await page.keyboard.press('Escape');
    await expect(search).toBeFocused();
  });

for (const action of ['Find a recording', 'Open a suite'])
  test(`what is typed while "${action}" loads goes to its first field`, async ({ page }) => {
    await openConnected(page, loupe);
    await find(page, action);
    const release = await holdCode(page);
    await page.keyboard.type('\nbilling');
    release();
    await expect(page.getByRole('dialog').locator(':focus')).toHaveValue('billing');
  });

test('Escape and Enter count while the palette loads', async ({ page }) => {
  await openConnected(page, loupe);
  const release = await holdCode(page);
  await page.keyboard.press('Control+k');
  await page.keyboard.type('dropped');
  await page.keyboard.press('Escape');
  await page.keyboard.press('Control+k');
  await page.keyboard.type('echo\n');
  release();
  await expect(page).toHaveURL(/item=echo/);
});

test('a tool picked in the palette has the caret in its first field, also if it was open', async ({ page }) => {
  await openConnected(page, loupe);
  await find(page, 'echo');
  await page.keyboard.press('Enter');
  await expect(firstField(page)).toBeFocused();
  await page.getByLabel('Search tools').focus();
  await find(page, 'echo');
  await page.keyboard.press('Enter');
  await expect(firstField(page)).toBeFocused();
  await page.getByRole('tab', { name: /^Findings/ }).click();
  await find(page, 'echo');
  await page.keyboard.press('Enter');
  await expect(firstField(page)).toBeFocused();
});
