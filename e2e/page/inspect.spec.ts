import { DEMO, expect, test } from '../drivers/loupe';
import { type Demo, EVERYTHING, listenDemo, openConnected, screenOf } from '../drivers/screen';

const LEGACY = '2025-11-25';
const MODERN = '2026-07-28';
let demo: Demo;
test.beforeAll(async () => {
  demo = await listenDemo();
});
test.afterAll(() => demo.dispose());

const TARGETS = {
  stdio: () => DEMO,
  'Streamable HTTP': () => [demo.url],
  'HTTP+SSE': () => [demo.url.replace('/mcp', '/sse')],
  WebSocket: () => [demo.url.replace('http', 'ws').replace('/mcp', '/ws')],
};

for (const [transport, revision] of [
  ['stdio', MODERN],
  ['stdio', LEGACY],
  ['Streamable HTTP', MODERN],
  ['Streamable HTTP', LEGACY],
  ['HTTP+SSE', LEGACY],
  ['WebSocket', MODERN],
  ['WebSocket', LEGACY],
]) {
  test(`${transport} in ${revision}: handshake, tool, resource, prompt and log`, async ({ page, start }) => {
    const pinned = revision === LEGACY && transport !== 'HTTP+SSE' ? ['--protocol-era', 'legacy'] : [];
    const screen = await openConnected(page, await start([...pinned, ...TARGETS[transport]()]));
    await expect(page.getByTestId('tool-list')).toHaveAttribute('data-count', '32');
    await screen.run('echo', { text: 'héllo' });
    await expect(screen.result).toContainText('héllo');
    await screen.tab('Resources');
    await screen.run('shop://orders/{id}', { id: 'ord_1002' });
    await expect(screen.result).toContainText('Austin');
    await screen.tab('Prompts');
    await screen.run('support_reply', { order_id: 'ord_1001' });
    await expect(screen.result.getByRole('article', { name: 'user' })).toContainText('ord_1001');
    for (const row of [/tools\/call.*echo/, /resources\/read.*ord_1002/, /prompts\/get.*support_reply/]) {
      await expect(screen.rows(row)).toContainText('OK');
    }

    await screen.tab('Overview');
    const handshake = page.getByRole('region', { name: 'Handshake' });
    await expect(handshake).toContainText(revision === MODERN ? 'server/discover' : 'notifications/initialized');
    await expect(handshake).toContainText(`Connected over ${transport}, speaking ${revision}`);
    await expect(handshake.getByRole('tree').first()).toContainText(revision);
    if (transport === 'HTTP+SSE') await expect(handshake).toContainText('Connecting over Streamable HTTP');
    await expect(page.getByRole('region', { name: 'Server', exact: true })).toContainText(`Agreed${revision}`);
    await expect(page.getByRole('region', { name: 'Client capabilities' })).toContainText('elicitation');
    await expect(page.getByRole('region', { name: 'Server capabilities' })).toContainText('"subscribe":true');
    await expect(page.getByRole('region', { name: 'Instructions' })).toContainText('coffee shop');
  });
}

test('server-everything: the probe is one expected step, and its tools, resources and prompts work', async ({
  page,
  start,
}) => {
  const screen = await openConnected(page, await start(['--', process.execPath, EVERYTHING]));
  const shows = (text) => expect(screen.result).toContainText(text);
  await screen.run('echo', { message: 'hi' });
  await shows('Echo: hi');
  await screen.run('get-sum', { a: '2', b: '3.5' });
  await shows('5.5');
  await screen.run('get-tiny-image');
  const image = screen.result.getByRole('img', { name: 'From the server' });
  await expect.poll(() => image.evaluate(({ naturalWidth }) => naturalWidth)).toBeGreaterThan(0);
  for (const [tool, pointer, choice] of [
    ['get-annotated-message', '/messageType', 'success'],
    ['get-structured-content', '/location', 'Chicago'],
  ]) {
    await screen.pick(tool);
    await screen.field(pointer).selectOption({ label: choice });
    await screen.run(tool);
  }
  await shows('humidity');
  await screen.run('trigger-long-running-operation', { duration: '0.2', steps: '2' });
  for (const tool of [
    'get-resource-links',
    'get-resource-reference',
    'toggle-simulated-logging',
    'toggle-subscriber-updates',
    'get-roots-list',
  ]) {
    await screen.run(tool);
  }
  await screen.start('trigger-sampling-request', { prompt: 'Say a word' });
  await screen.question.getByLabel('Your reply as the model').fill('Loupe');
  await screen.button('Send reply').click();
  await screen.ends();
  await screen.start('trigger-elicitation-request');
  await screen.question.locator('[data-pointer="/name"]').fill('Ada');
  await page.getByTestId('accept').click();
  await shows('Name: Ada');
  await screen.run('simulate-research-query', { topic: 'lenses' });
  await shows('ran as a task');

  await screen.tab('Resources');
  await screen.run('demo://resource/dynamic/text/{resourceId}', { resourceId: '7' });
  await shows('Resource 7');
  await screen.tab('Prompts');
  await screen.run('args-prompt', { city: 'Oslo' });
  await shows('Oslo');
  await screen.tab('Overview');
  await expect(page.getByRole('button', { name: /server\/discover/ }).first()).toContainText('Expected');
});

test('a reload, a second tab and a restart of Loupe lose nothing', async ({ page, context, start }) => {
  const loupe = await start(DEMO);
  const screen = await openConnected(page, loupe);
  await screen.run('echo', { text: 'sent' });
  await screen.field('/text').fill('typed, not sent');
  const [{ pid }] = (await loupe.api('/api/servers')).servers;
  await page.reload();
  await expect(screen.field('/text')).toHaveValue('typed, not sent');
  await expect(screen.result).toContainText('sent');

  const second = screenOf(await context.newPage());
  await second.page.goto(page.url());
  await expect(second.result).toContainText('sent');
  await expect(second.rows(/tools\/call.*echo/)).toHaveCount(1);
  await expect(second.page.getByRole('main')).toContainText(`pid ${pid}`);
  await second.page.close();

  const [{ id: past }] = (await loupe.api('/api/recordings')).recordings;
  await loupe.stop();
  await expect(page.getByText('The Loupe proxy is gone')).toBeVisible();
  await start(['--port', new URL(loupe.origin).port, ...DEMO], { home: loupe.home });
  await expect(page.getByText('The Loupe proxy is gone')).toBeHidden();
  await expect(page.getByText('No result yet')).toBeVisible();
  await page.reload();
  await expect(screen.field('/text')).toHaveValue('typed, not sent');

  await page.goto(`${loupe.origin}/?recording=${past}&item=echo`);
  await expect(screen.result).toContainText('sent');
  await expect(page.getByTestId('run')).toBeDisabled();
});

test('the keyboard reaches a tool and runs it, and Back returns', async ({ page, start }) => {
  const screen = await openConnected(page, await start(DEMO));
  await screen.pick('get_order');
  await page.keyboard.press('ControlOrMeta+k');
  await page.getByRole('combobox', { name: 'Go to' }).fill('whoami');
  await expect(page.getByRole('dialog').getByRole('option', { selected: true })).toHaveText(['whoamitool']);
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { name: 'whoami' })).toBeVisible();
  await page.goBack();
  await expect(page.getByRole('heading', { name: 'get_order' })).toBeVisible();

  await page.keyboard.press('s');
  await page.keyboard.type('unchanged');
  await expect(page.getByTestId('tool')).toHaveCount(1);
  await page.keyboard.press('ArrowDown');
  await expect(screen.field('/text')).toBeVisible();
  await page.keyboard.press('Enter');
  await page.keyboard.type('by keys');
  await page.keyboard.press('ControlOrMeta+Enter');
  await expect(screen.result).toContainText('by keys');
});
