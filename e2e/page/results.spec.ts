import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { interceptCalls, onAsked } from '../drivers/asked';
import { DEMO, expect, type Loupe, test } from '../drivers/loupe';
import { choose } from '../drivers/menu';
import { openConnected, sentBy, serverScript } from '../drivers/screen';

let loupe: Loupe;
test.beforeAll(async ({ startShared }) => {
  loupe = await startShared(DEMO);
});

async function saved(page, button) {
  const [download] = await Promise.all([page.waitForEvent('download'), button.click()]);
  return readFileSync(await download.path());
}

test('text shows as Markdown or JSON, rows as a table, and no digit is lost', async ({ page }) => {
  const { result, run, resultAs } = await openConnected(page, loupe);
  await run('echo', { text: 'one\n  two' });
  expect(await result.locator('pre').first().innerText()).toBe('one\n  two');
  await run('sales_report');
  await expect(result.getByRole('heading').first()).toBeVisible();
  await run('stock_levels');
  await expect(result.getByRole('treeitem').filter({ hasText: 'mug: 64' })).toBeVisible();
  await run('list_orders');
  await expect(result.getByLabel('Table').last()).toContainText(/city.*Austin/);
  await run('ledger_entry');
  await expect(result.getByRole('tree').last()).toContainText('9007199254740993');
  await resultAs('Raw');
  await expect(result.getByRole('document')).toContainText(':9007199254740993');
});

test('images, audio, blobs, embedded resources and links', async ({ page }) => {
  const { result, run, button, tab } = await openConnected(page, loupe);
  await run('sales_chart');
  await expect.poll(() => result.locator('img').evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);
  await run('door_chime');
  await expect.poll(() => result.locator('audio').evaluate((audio) => audio.readyState)).toBeGreaterThan(1);
  await run('backup_orders');
  await expect(result).toContainText(/application\/gzip · \d+ B.*00000000 +1f 8b/s);
  expect(gunzipSync(await saved(page, result.getByRole('button', { name: 'Download' }).last())).toString()).toContain(
    'ord_1001',
  );
  await run('get_catalog');
  await expect(result).toContainText(/shop:\/\/catalog.*espresso-beans/s);
  await run('find_guide');
  await button('Follow').click();
  await expect(page.getByRole('heading', { name: 'shop://guides/brewing.md' })).toBeVisible();
  await expect(result.getByRole('heading').first()).toBeVisible();
  await tab('Resources');
  await run('shop://charts/sales.png');
  await expect.poll(() => result.locator('img').evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);
});

test('each kind of failure reads differently, beside what arrived', async ({ page }) => {
  const { result, run, pick, view, rows } = await openConnected(page, loupe);
  const status = result.getByRole('status').first();
  await run('get_order', { id: 'nope' }, 'error');
  await expect(status).toHaveText('Tool error');
  await run('protocol_error', {}, 'error');
  await expect(status).toHaveText('JSON-RPC error');
  await expect(result).toContainText(/-32603.*error\.data/s);
  await run('broken_output', {}, 'error');
  await expect(status).toHaveText('Schema mismatch');
  await expect(result.getByLabel('Mismatches').getByRole('listitem')).toHaveText([
    /\/total Must be a number/,
    /\/id Is required/,
  ]);
  await expect(result).toContainText(/the server's fault.*total: "49.00"/s);
  await expect(rows('broken_output')).toContainText(/mismatch/i);
  await view('Schema');
  await page.getByRole('tab', { name: 'Output' }).click();
  await expect(page.getByRole('tree').first()).toContainText('total');
  await pick('refund');
  await expect(page.getByTestId('run')).toContainText('destructive');
});

test('an older result never passes for the answer to a run that is on its way', async ({ page }) => {
  const calls = await interceptCalls(page);
  const { result, run, start, ends, rows } = await openConnected(page, loupe);
  await run('echo', { text: 'the older one' });
  const held = calls.hold();
  await start('echo', { text: 'the newer one' });
  const request = await held;
  expect(await result.getAttribute('data-status')).toBe('running');
  await expect(result).not.toContainText('the older one');
  request.pass();
  await ends();
  await expect(result).toContainText('the newer one');
  await expect(rows('the newer one')).toBeVisible();
});

test('a run whose socket closes says so and is not sent again, and a long one goes over HTTP', async ({ page }) => {
  const calls = await interceptCalls(page);
  const { result, run, start } = await openConnected(page, loupe);
  await run('echo', { text: 'before the cut' });
  const held = calls.hold();
  await start('echo', { text: 'cut off' });
  await (await held).cut();
  await expect(page.getByText('The Loupe proxy cannot be reached.')).toBeVisible();

  const asked: string[] = [];
  onAsked(page, (path) => asked.push(path));
  await run('echo', { text: `long ${'é'.repeat(40_000)}` });
  await expect(result).toContainText('long éé');
  expect(asked).toContain('/api/calls/start');
  expect((await sentBy(loupe)).filter((text) => text.includes('cut off'))).toEqual([]);
});

test('earlier runs are kept, compared and restored, with their _meta', async ({ page }) => {
  const { result, run, pick, view, field, button, resultAs } = await openConnected(page, loupe);
  await pick('route_shipment');
  await view('_meta');
  await page.locator('.view-lines').click();
  await page.keyboard.type('oops');
  await expect(page.getByText(/^_meta: Invalid JSON/)).toBeVisible();
  await expect(page.getByTestId('run')).toBeDisabled();
  await page.keyboard.press('ControlOrMeta+A');
  await page.keyboard.insertText('{"trace": 4.0}');
  await view('Form');
  await run('route_shipment', { region: 'north' });
  await run('route_shipment', { region: 'south' });
  expect((await sentBy(loupe)).at(-1)).toMatch(/"_meta":\{"progressToken":\d+,.*"trace":4\.0\}/);
  await resultAs('Diff');
  await expect(result.getByLabel('Differences')).toContainText(/was "north".*now "south"/s);
  await resultAs('Rendered');
  await page.getByText('Runs (2)').click();
  await page.getByRole('list', { name: 'Runs' }).getByRole('button', { name: /north/ }).click();
  await expect(result).toContainText('north');
  await button('Restore these arguments').last().click();
  await expect(field('/region')).toHaveValue('north');
  await expect(page.getByRole('tab', { name: '_meta •' })).toBeVisible();
});

test('templates expand as typed, and their arguments and those of prompts complete', async ({ page }) => {
  const { result, tab, pick, field, ends } = await openConnected(page, loupe);
  await tab('Resources');
  await pick('shop://search{?status,city}');
  await field('/city').fill('San');
  await page.getByRole('option', { name: 'San José' }).click();
  await expect(page.getByLabel('URI', { exact: true })).toHaveText('shop://search?city=San%20Jos%C3%A9');
  await page.keyboard.press('ControlOrMeta+Enter');
  await ends();
  await expect(result).toContainText(/ord_1003.*stale at once/s);
  await tab('Prompts');
  await pick('support_reply');
  await field('/tone').fill('fo');
  await expect(page.getByRole('option', { name: /^(friendly|formal)$/ })).toHaveText(['formal']);
  await page.getByRole('option', { name: 'formal' }).click();
  await expect(field('/tone')).toHaveValue('formal');
});

test('a huge text is scrolled, searched and saved, and a huge table reaches its last row', async ({ page, start }) => {
  const screen = await openConnected(
    page,
    await start(['--', process.execPath, serverScript('load-server.mjs'), '--tools', '5000']),
  );
  const { result, run } = screen;
  const toEnd = (locator) => locator.evaluate((element) => element.scrollTo(0, element.scrollHeight));
  await expect(page.getByTestId('tool-list')).toHaveAttribute('data-count', '5005');
  await run('big_text', { megabytes: '20' });
  await expect(result).toContainText('big_text done 20');
  await toEnd(result.getByRole('document'));
  await expect(result).not.toContainText('big_text done');
  await choose(page, 'More for this body', 'Search in this body');
  await page.getByLabel('Text to find').fill('DONE 20');
  await expect(result).toContainText('1 of 1');
  await expect(result.locator('mark')).toBeInViewport();
  await screen.button('More for this body').click();
  expect(await saved(page, page.getByRole('menuitem', { name: 'Download' }))).toHaveLength(20_000_000);
  await run('big_json', { rows: '100000' });
  await toEnd(result.getByLabel('Table'));
  await expect(result).toContainText('user-99999');
  await page.getByLabel('Search tools').fill('records_4999');
  await run('search_records_4999', { query: 'x' });
});
