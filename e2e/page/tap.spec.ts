import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { CLI, DEMO, expect, test } from '../drivers/loupe';
import { openConnected, screenOf } from '../drivers/screen';
import { hostOn, stdioTap } from '../drivers/tap';
import { serveCollector } from '../servers/collector';

test('a host shows up by itself, and its live call is edited at a breakpoint and opened in the form', async ({
  page,
  start,
}) => {
  const loupe = await start();
  await loupe.open(page);
  const screen = screenOf(page);
  const host = await hostOn(stdioTap(loupe.home), 'agent');
  await host.client.listTools();
  await host.call('echo', { text: 5 });
  await page.getByRole('region', { name: 'Tapped' }).getByText('agent →').click();
  await expect(page.locator('[role=option][data-name=echo]')).toBeVisible();
  await screen.tab('Findings');
  await expect(page.getByText("The host's arguments break the tool's inputSchema at $.text")).toBeVisible();
  await screen.tab('Overview');

  await screen.button('Breakpoints…').click();
  await page.getByRole('dialog').getByLabel('Filter').fill('tool:echo');
  await screen.button('Apply').click();
  await expect(page.getByTestId('tap-rules')).toContainText('tool:echo');
  const answer = host.echo('original');
  const held = page.getByRole('region', { name: 'Breakpoint' });
  await held.getByText('original').dblclick();
  await page.keyboard.type('mine');
  await screen.button('Forward edited').click();
  expect(await answer).toBe('mine');
  await screen.button('Switch off').click();
  await expect(page.getByTestId('tap-rules')).toBeHidden();

  await screen.rows(/tools\/call.*edited/).click();
  await screen.button('Open in form').click();
  await screen.button('Agree and connect').click();
  await screen.is('connected');
  await expect(screen.field('/text')).toHaveValue('original');
  await page.getByTestId('run').click();
  await screen.ends();
  await expect(page.locator('[role=option][data-name=echo]')).toBeInViewport();

  await screen.button('Tap a host').click();
  await page.getByRole('tab', { name: 'Make a new entry' }).click();
  await expect(page.getByTestId('snippet')).toContainText('"tap"');
  await page.getByLabel('OpenTelemetry collector').fill('http://127.0.0.1:4318');
  await page.getByLabel('With arguments and results').check();
  await expect(page.getByTestId('snippet')).toContainText(/"--otlp",\s+"http:.*4318\/v1\/traces",\s+"--with-content"/);
  await page.keyboard.press('Escape');

  await loupe.api('/api/taps/rules', { rules: [{ action: 'hold', on: 'request', filter: 'tool:create_order' }] });
  const order = host.call('create_order', { sku: 'mug', quantity: 1 }).catch((error) => error.message);
  await held.getByRole('tab', { name: /^Answer/ }).click();
  await expect(held).toContainText('structuredContent');
  await loupe.stop('SIGKILL');
  expect(await order).toContain('did not forward it');
  await expect(held.or(page.getByTestId('tap-rules'))).toHaveCount(0);
  await host.client.close();
});

test("wraps a host's entry after showing the diff, compares its connection, and undoes it", async ({
  page,
  start,
}, info) => {
  const user = info.outputPath('user');
  const path = join(user, '.cursor', 'mcp.json');
  const shop = { command: process.execPath, args: [CLI, 'demo'], env: { SHOP_PASS: 'plain-word' } };
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, JSON.stringify({ mcpServers: { shop } }, null, 2));
  const loupe = await start(['-e', 'SHOP_DB=a', ...DEMO], { env: { HOME: user, USERPROFILE: user } });
  const screen = await openConnected(page, loupe);
  const row = page.getByRole('listitem', { name: 'shop' });
  await screen.button('Tap a host').click();
  await row.getByRole('button', { name: 'Wrap…' }).dblclick();
  await expect(page.getByRole('region', { name: 'Diff' })).toContainText('"--exact"');
  await expect(page.getByRole('dialog')).not.toContainText('plain-word');

  const collector = await serveCollector();
  await page.getByLabel('OpenTelemetry collector').fill('localhost');
  await expect(page.getByRole('dialog')).toContainText('starts with http://');
  await expect(screen.button('Write the file')).toHaveCount(0);
  await page.getByLabel('OpenTelemetry collector').fill(collector.url);
  await expect(page.getByRole('region', { name: 'Diff' })).toContainText(collector.url);

  const edited = `// mine\n${readFileSync(path, 'utf8')}`;
  writeFileSync(path, edited);
  await screen.button('Write the file').click();
  await expect(page.getByRole('dialog')).toContainText('has changed since the diff was shown');
  await screen.button('Show the diff again').click();
  await screen.button('Write the file').click();
  await expect(row).toContainText('wrapped');

  const entry = JSON.parse(readFileSync(path, 'utf8').replace('// mine', '')).mcpServers.shop;
  const host = await hostOn(new StdioClientTransport({ ...entry, cwd: user }), 'cursor');
  await row.getByRole('button', { name: 'Undo' }).click();
  await expect(page.getByRole('dialog')).toContainText('no longer wrapped');
  expect(readFileSync(path, 'utf8')).toBe(edited);
  await page.keyboard.press('Escape');

  await page.getByRole('region', { name: 'Tapped hosts' }).getByText('cursor →').click();
  await screen.button('Host vs Loupe').click();
  await expect(page.getByRole('rowgroup', { name: 'Folder' })).toContainText(`differs${user}`);
  await expect(page.getByRole('rowgroup', { name: 'Variables' })).toContainText(/does not give the server.*SHOP_DB/);
  await expect.poll(() => collector.spans.length).toBeGreaterThan(0);
  await host.client.close();
  collector.close();
});
