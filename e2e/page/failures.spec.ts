import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, test } from '../drivers/loupe';
import { openConnected, screenOf, serverScript } from '../drivers/screen';

const AWKWARD = ['--', process.execPath, serverScript('awkward-server.mjs')];

async function listening(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { server, url: `http://127.0.0.1:${server.address().port}/mcp` };
}

test('a missing command, a refused port and a crash at start each name their cause', async ({ page, start }) => {
  const { server, url } = await listening();
  await once(server.close(), 'close');
  await (await start()).open(page);
  const screen = screenOf(page);
  for (const [typed, told] of [
    ['no-such-program --flag', 'The command "no-such-program" was not found'],
    [url, `The connection to ${new URL(url).host} was refused`],
    [`"${process.execPath}" -e "console.error('no config'); process.exit(7)"`, /exited with code 7 after.*no config/],
  ]) {
    await screen.button('Add a server').click();
    await page.getByRole('dialog').getByRole('textbox').fill(typed);
    await page.keyboard.press('Enter');
    await expect(page.getByRole('main').getByRole('alert').first()).toContainText(told);
    await screen.is('failed');
  }
});

test('a malformed tool, a broken reply and a crash leave the evidence, and the rest works', async ({ page, start }) => {
  const screen = await openConnected(page, await start(AWKWARD));
  await screen.pick('malformed');
  await expect(page.getByText('$.inputSchema.type must be "object"').first()).toBeVisible();

  await screen.run('cut_short', {}, 'error');
  await expect(screen.result).toContainText("The server's reply is broken. It is not valid JSON");
  await expect(screen.rows('not JSON-RPC')).toContainText('"result":{"content":[');
  await screen.run('fine');

  await screen.run('crash', {}, 'error');
  await screen.is('failed');
  await expect(screen.result).toContainText(/exited with code 3.*the disk is on fire/);
  await expect(screen.rows(/stderr.*the disk is on fire/)).toBeVisible();
  await page.getByTestId('connect').click();
  await screen.is('connected');
  await screen.run('fine');
});

test('what is not advertised or listed is shown as such, and can be tried', async ({ page, start }) => {
  const screen = await openConnected(page, await start(AWKWARD));
  await page.getByLabel('Search tools').fill('hidden');
  await page.getByRole('button', { name: 'Try “hidden” anyway' }).click();
  await page.getByTestId('run').click();
  await expect(screen.result).toContainText('hidden was not listed');

  await screen.tab('Prompts');
  await expect(page.getByText('The server does not advertise prompts')).toBeVisible();
  await screen.button('List them anyway').click();
  await expect(page.getByTestId('prompt')).toHaveText('unadvertised');
  await screen.tab('Resources');
  await screen.button('List them anyway').click();
  await expect(page.getByText('resources/list failed: Method not found (-32601)')).toBeVisible();
});

test('paging stops at a repeated cursor, and repeated names are separate marked rows', async ({ page, start }) => {
  await openConnected(page, await start(['-e', 'CURSOR=again', ...AWKWARD]));
  await expect(page.getByRole('alert').filter({ hasText: 'repeated the cursor "again"' }).first()).toBeVisible();
  const twins = page.locator('[data-testid=tool][data-name=fine]');
  await expect(twins).toHaveCount(1);
  await openConnected(page, await start(['-e', 'TWIN=fine', ...AWKWARD]));
  await expect(twins).toHaveCount(2);
  await expect(twins.getByRole('img', { name: 'Malformed' })).toHaveCount(1);
});

test("a server's markup runs nothing and fetches nothing", async ({ page, start }) => {
  let fetched = 0;
  const { server, url } = await listening((_, response) => response.end(String(++fetched)));
  const screen = await openConnected(page, await start([...AWKWARD, url]));

  await screen.run('markdown');
  await expect(screen.result.getByRole('heading', { name: 'Title' })).toBeVisible();
  await expect(screen.result).toContainText('<script>window.pwned=1</script>');
  await expect(screen.result).toContainText('U+202E');
  await expect(screen.result.locator('img')).toHaveCount(0);
  await expect(screen.result.getByRole('link')).toHaveText(['[image not loaded: pixel]', 'web']);
  await expect(screen.result.getByRole('link', { name: 'web' })).toHaveAttribute('rel', /noopener/);

  for (const [tool, drawn] of [
    ['svg', 'Drawn'],
    ['html', 'Inside'],
  ]) {
    await screen.run(tool);
    await expect(page.locator('iframe')).toHaveAttribute('sandbox', '');
    await expect(page.frameLocator('iframe').getByText(drawn)).toBeVisible();
  }
  await expect(page.frameLocator('iframe').locator('body')).toHaveText('Inside', { useInnerText: true });

  await screen.run('visit_first', {}, 'error');
  await expect(screen.result.getByRole('link')).toHaveAttribute('href', 'https://example.com/sign');
  await screen.start('bad_link');
  await expect(screen.button('Open and accept')).toBeDisabled();
  await screen.tab('Overview');
  await expect(page.getByRole('region', { name: 'Instructions' })).toContainText('<img src=');
  await expect(page.getByRole('link')).toHaveCount(0);
  expect([await page.evaluate('window.pwned'), fetched]).toEqual([undefined, 0]);
  server.close();
});

test('without its token the page shows nothing, and the token leaves the URL and is no cookie', async ({
  page,
  context,
  start,
}) => {
  const loupe = await start(AWKWARD);
  const hosts = new Set();
  page.on('request', (request) => hosts.add(new URL(request.url()).origin));
  await page.goto(loupe.origin);
  await expect(page.getByText('This page needs its token')).toBeVisible();
  await openConnected(page, loupe);
  expect(page.url()).not.toContain(loupe.token);
  await page.goto(`${loupe.origin}/?tab=overview#token=${loupe.token}`);
  await expect(page.getByRole('tab', { name: 'Overview' })).toHaveAttribute('aria-selected', 'true');
  await expect(page).toHaveURL(/\?tab=overview&server=\w+$/);
  expect(await context.cookies()).toEqual([]);
  expect([...hosts]).toEqual([loupe.origin]);
});
