import type { Locator, Page } from '@playwright/test';
import { DEMO, expect, test } from '../drivers/loupe';
import { choose } from '../drivers/menu';
import { openConnected, screenOf, serverScript } from '../drivers/screen';
import { trafficOn } from '../drivers/traffic';

const pane = (page: Page, name: string) => page.locator(`[data-pane="${name}"]`);
const boxOf = async (locator: Locator) => (await locator.boundingBox()) ?? Promise.reject(new Error('It is hidden.'));

/** How many of these elements are whole in the window, with nothing over them. */
const countInSight = (elements: Locator) =>
  elements.evaluateAll(
    (all) =>
      all.filter((element) => {
        const { left, top, bottom } = element.getBoundingClientRect();
        return [top + 1, bottom - 1].every((y) => element.contains(document.elementFromPoint(left + 2, y)));
      }).length,
  );

/** The names of the controls in toolbars and headers that stick out of their pane or the window. */
const cutOff = (page: Page) =>
  page
    .locator(':is(.toolbar, header) :is(button, input, select):visible, [data-testid=run]:visible')
    .evaluateAll((all) =>
      all.flatMap((control) => {
        const { right, bottom } = control.getBoundingClientRect();
        const limit = (control.closest('[data-pane]') ?? document.body).getBoundingClientRect();
        return right > limit.right + 1 || bottom > limit.bottom + 1 ? (control.ariaLabel ?? control.textContent) : [];
      }),
    );

test('on a laptop a message shows 20 lines beside a usable form, and any pane fills the window', async ({
  page,
  start,
}) => {
  const screen = await openConnected(page, await start(DEMO));
  const { row, detail, tab, button } = trafficOn(page);
  await screen.run('list_orders');
  const before = await boxOf(row('list_orders'));
  await row('list_orders').click();
  await tab('Response');
  await expect.poll(() => countInSight(detail.getByRole('treeitem'))).toBeGreaterThanOrEqual(20);
  expect((await boxOf(row('list_orders'))).y).toBe(before.y);
  await screen.run('echo', { text: 'beside the message' });
  await expect(screen.result.getByText('beside the message')).toBeInViewport({ ratio: 1 });
  expect(await cutOff(page)).toEqual([]);

  const whole = { x: 0, y: 0, width: 1280, height: 720 };
  for (const name of ['list', 'form', 'result', 'message', 'traffic']) {
    await screen.button(`Fill the window with the ${name}`).click();
    expect(await boxOf(pane(page, name))).toEqual(whole);
    await expect(page.getByTestId('connection')).toBeHidden();
    // The list of traffic keeps its message beside it.
    await expect(detail).toBeVisible({ visible: name === 'message' || name === 'traffic' });
    await screen.button('Show all panes').click();
  }
  await screen.result.getByText('beside the message').click();
  await page.keyboard.press('f');
  expect(await boxOf(pane(page, 'result'))).toEqual(whole);
  await page.keyboard.press('Escape');
  await screen.button('Fill the window with the form').click();
  await page.getByTestId('run').click();
  await expect(screen.result).toBeVisible();

  await button('More for the traffic').press('Enter');
  await expect(page.getByRole('menuitem').first()).toBeFocused();
  await page.keyboard.press('ArrowUp');
  await page.keyboard.press('Enter');
  await expect(page.getByTestId('traffic')).toBeHidden();
  await screen.button('Show the traffic').click();
  await expect(page.getByTestId('traffic')).toBeVisible();
});

test('at 700 px panes stack, nothing is cut off, and a question stays with its call', async ({ page, start }) => {
  await page.setViewportSize({ width: 700, height: 720 });
  const screen = await openConnected(page, await start(DEMO));
  await screen.run('echo', { text: 'narrow' });
  const form = await boxOf(pane(page, 'form'));
  expect((await boxOf(pane(page, 'result'))).y).toBeGreaterThanOrEqual(form.y + form.height);
  await expect(screen.result.getByText('narrow')).toBeInViewport({ ratio: 1 });
  expect(await cutOff(page)).toEqual([]);
  await screen.rows('echo').click();
  await expect(screen.button('Resend')).toBeVisible();
  expect(await cutOff(page)).toEqual([]);
  await screen.tab('Overview');
  await expect(page.getByRole('region', { name: 'Handshake' })).toBeVisible();
  await screen.button('Servers, suites and recordings').click();
  await expect(page.getByRole('navigation', { name: 'Servers' })).toBeVisible();
  await page.keyboard.press('Escape');

  await screen.tab('Tools');
  await screen.start('schedule_delivery');
  const inResult = screen.result.getByRole('region', { name: 'Request from the server' });
  await inResult.locator('[data-pointer="/name"]').fill('Ada');
  await expect(page.getByTestId('run')).toBeHidden();
  await screen.result.getByRole('button', { name: 'Cancel' }).click({ trial: true });
  await screen.pick('echo');
  await expect(screen.question).toContainText('asks you during schedule_delivery');
  await expect(inResult).toBeHidden();
  await screen.pick('schedule_delivery');
  await expect(inResult.locator('[data-pointer="/name"]')).toHaveValue('Ada');
  await page.getByTestId('accept').click();
  await screen.ends();
});

test('the theme is chosen for every tab and the editor, and is there before the page has loaded', async ({
  page,
  context,
  start,
}) => {
  const loupe = await start(DEMO);
  const screen = await openConnected(page, loupe);
  const DARK = 'rgb(22, 24, 29)';
  await screen.pick('echo');
  await screen.view('JSON');
  await expect(page.locator('.monaco-editor')).toHaveCSS('background-color', 'rgb(255, 255, 254)');
  const other = await context.newPage();
  await openConnected(other, loupe);
  await choose(page, 'Theme', 'Dark');
  await expect(page.locator('.monaco-editor')).toHaveCSS('background-color', DARK);
  await expect(other.locator('body')).toHaveCSS('background-color', DARK);
  await other.route('**/*.js', (route) => route.abort());
  await other.reload();
  await expect(other.locator('body')).toHaveCSS('background-color', DARK);
  await choose(page, 'Theme', 'As the system');
  await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(255, 255, 255)');
  await page.emulateMedia({ colorScheme: 'dark' });
  await expect(page.locator('.monaco-editor')).toHaveCSS('background-color', DARK);
});

test('stderr folds and reads as in a terminal, and results and the catalog say their cost', async ({ page, start }) => {
  const screen = await openConnected(page, await start(['--', process.execPath, serverScript('noisy-server.mjs')]));
  const { row, detail, tab, filter } = trafficOn(page);
  await screen.run('echo', {}, 'error');
  await expect(screen.result).toContainText('≈100 tokens');
  const terminal = screen.result.getByRole('region', { name: 'stderr during this call' });
  await expect(terminal).toContainText(/frame 7 <img src=x>.*division by zero in calc\.py$/s);
  await expect(terminal.getByText('ZeroDivisionError:')).toHaveCSS('color', /^oklch/);
  // Eleven lines of 14.4 px and their padding: the box is wider than the pane, and none of its lines wraps.
  expect((await boxOf(terminal.locator('pre'))).height).toBeLessThan(12 * 14.4 + 12);

  await expect(row('ZeroDivisionError')).toHaveText(/tools\/call echo.*11 stderr lines/);
  await row('ZeroDivisionError').click();
  await tab('stderr');
  await expect(detail.getByRole('region', { name: 'stderr' })).toContainText('frame 0');
  await filter.fill('banner');
  await expect(row('banner')).toHaveText([/stderr banner 30.*30 lines/]);
  await row('banner').click();
  await expect(detail.getByRole('region', { name: 'stderr' })).toContainText(/^banner 1\s.*banner 30$/s);

  await screen.tab('Overview');
  await expect(page.getByRole('region', { name: 'Cost to a model' })).toContainText(/≈6 tokens.*1 tool.*estimate/);
});

test('a failed connection leads with its cause and the next step, and a recording names its command', async ({
  page,
  start,
}) => {
  const loupe = await start(['--', process.execPath, '-e', 'console.error("no config"); process.exit(7)']);
  await loupe.open(page);
  await screenOf(page).is('failed');
  await expect(page.getByRole('main').getByRole('alert')).toHaveText([
    /^[^.]*exited with code 7.*Next step: .*no config/,
  ]);
  await expect(page.getByRole('tab', { name: 'Tools' })).toBeHidden();
  await screenOf(page).tab('Overview');
  await expect(page.getByRole('main').getByRole('alert')).toContainText('exited with code 7');

  const [{ recording }] = (await loupe.api<{ servers: { recording: string }[] }>('/api/servers')).servers;
  await trafficOn(page).open(loupe, { recording });
  await expect(page.getByText('Recorded in this page from').locator('..')).toContainText('process.exit(7)');
});

test('beside an open message, Overview still says which is the request and which the response', async ({
  page,
  start,
}) => {
  const screen = await openConnected(page, await start(DEMO));
  await screen.tab('Overview');
  await screen.rows('tools/list').first().click();
  await expect(page.getByRole('complementary', { name: 'Detail' })).toBeVisible();
  for (const name of ['request', 'response']) {
    const word = page.getByRole('region', { name: 'Handshake' }).getByRole('button', { name, exact: true }).first();
    expect(await word.evaluate(({ parentElement: box }) => box.scrollWidth - box.clientWidth)).toBe(0);
    expect(await word.evaluate((button) => button.scrollWidth - button.clientWidth)).toBe(0);
  }
});
