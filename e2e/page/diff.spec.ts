import { readFileSync, writeFileSync } from 'node:fs';
import { expect, runCli, test } from '../drivers/loupe';
import { reportFrom } from '../drivers/report';
import { openConnected, sentBy, serverScript } from '../drivers/screen';

test('a recording is replayed against a new build once agreed to, and the two are compared', async ({
  page,
  start,
}, info) => {
  const ORDERS = serverScript('orders-server.mjs');
  const script = info.outputPath('server.mjs');
  const source = readFileSync(ORDERS, 'utf8');
  writeFileSync(script, source.replace('PRICE = 12', 'PRICE = 13').replace("name: 'wait'", "name: 'pause'"));
  const loupe = await start(['--', process.execPath, script]);
  const suite = info.outputPath('old.suite.yaml');
  const steps = [
    { call: 'create_order', args: { sku: 'nut' } },
    { call: 'create_order', args: { sku: 'nut' }, capture: { id: '$.structuredContent.id' } },
    { call: 'get_order', args: { id: '{{id}}' } },
  ];
  writeFileSync(suite, JSON.stringify({ version: 1, steps }));
  await runCli(['test', suite, '--', process.execPath, ORDERS], { home: loupe.home });
  const recordings = async () => (await loupe.api('/api/recordings')).recordings;
  const old = (await recordings()).find(({ source }) => source === 'command');
  const screen = await openConnected(page, loupe);
  const verdict = page.getByTestId('diff');

  await page.goto(`${loupe.origin}/?recording=${old.id}`);
  await screen.button('Replay…').click();
  await expect(page.getByRole('dialog')).toContainText(/server\.mjs.*create_order \{"sku":"nut"\}/s);
  await page.getByRole('checkbox', { name: /nut/ }).first().uncheck();
  expect(await recordings()).toHaveLength(2);
  await screen.button('Send 2 calls').dblclick();
  await expect(verdict).toContainText('2 changes in the catalog (1 breaking), 2 calls answered differently');
  expect(await recordings()).toHaveLength(3);
  await expect(page.getByRole('list', { name: 'Catalog' })).toContainText('breaking tool wait removed');
  await expect(page.getByRole('list', { name: /^Not compared/ })).toContainText('You left it out.');

  await screen.button('Ignore').first().click();
  await expect(page.getByRole('list', { name: 'Answers' })).toBeHidden();
  await screen.button('$.structuredContent.total').click();
  await page.getByRole('button', { name: 'After OK' }).last().click();
  await expect(page.getByRole('complementary', { name: 'Detail' })).toContainText('get_order');

  await screen.button('Compare').click();
  await page.getByLabel('After').selectOption(old.id);
  await expect(page.getByRole('list', { name: 'Catalog' })).toContainText('breaking tool pause removed');
  await page.getByLabel('Before').first().selectOption(old.id);
  await expect(verdict).toHaveAttribute('data-status', 'same');

  await page.goto(`${loupe.origin}/?recording=${old.id}`);
  await screen.tab('Findings');
  const download = page.waitForEvent('download');
  await screen.button('SARIF').click();
  const { results } = JSON.parse(readFileSync(await (await download).path(), 'utf8')).runs[0];
  expect(results).toContainEqual(expect.objectContaining({ ruleId: 'missing-description' }));
});

test('a replay that hangs can be stopped, and does not pass', async ({ page, start }) => {
  const target = ['--', process.execPath, serverScript('orders-server.mjs')];
  const loupe = await start(target);
  await runCli(['call', 'wait', '--timeout', '1', ...target], { home: loupe.home });
  const old = (await loupe.api('/api/recordings')).recordings.find(({ source }) => source === 'command');
  const screen = await openConnected(page, loupe);
  await page.goto(`${loupe.origin}/?recording=${old.id}`);
  await screen.button('Replay…').click();
  await screen.button('Send 1 call').click();
  await expect.poll(async () => (await sentBy(loupe)).join()).toContain('tools/call');
  await screen.button('Stop').click();
  await expect(page.getByTestId('diff')).toHaveAttribute('data-status', 'partial');
});

test('a call that fails only in the later recording gives a bug report', async ({ page, start }, info) => {
  const loupe = await start();
  const script = info.outputPath('server.mjs');
  const source = readFileSync(serverScript('orders-server.mjs'), 'utf8');
  for (const text of [source, source.replaceAll('create_order', 'make_order')]) {
    writeFileSync(script, text);
    await runCli(['call', 'create_order', '--arg', 'sku=nut', '--', process.execPath, script], { home: loupe.home });
  }
  const [after, before] = (await loupe.api('/api/recordings')).recordings;
  await loupe.open(page);
  await page.goto(`${loupe.origin}/?recording=${before.id}`);
  await page.getByRole('button', { name: 'Compare', exact: true }).click();
  await page.getByLabel('Before').first().selectOption(before.id);
  await page.getByLabel('After').first().selectOption(after.id);
  expect(await reportFrom(page.getByRole('list', { name: 'Answers' }))).toMatch(
    /`create_order` (failed|returned a tool error)/,
  );
});
