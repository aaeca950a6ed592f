import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { app, appOn, appsServer, viewHtml } from '../drivers/apps';
import { DEMO, expect, test } from '../drivers/loupe';
import { reportFrom } from '../drivers/report';
import { framesOf, openConnected, screenOf } from '../drivers/screen';
import { serveModel } from '../servers/model';

const rulesIn = async (loupe) => {
  const [{ recording }] = (await loupe.api('/api/servers')).servers;
  const { findings } = await loupe.api('/api/views/findings', { recording, limit: 10 });
  return [...new Set(findings.map(({ rule }) => rule))].filter((rule) => rule.startsWith('app-')).sort();
};

const WITH_TOOLS = `
answers['tools/list'] = () => ({ tools: [{ name: 'double', inputSchema: { type: 'object' } }] });
answers['tools/call'] = (params) => ({ content: [{ type: 'text', text: 'It is ' + 2 * params.arguments.n }] });
answers['ui/resource-teardown'] = () => rpc('ui/set-view-state', { state: { saved: 'at teardown' } });
connect({ tools: {}, availableDisplayModes: ['inline', 'fullscreen'] })`;

test('the whole bridge works, is recorded, and follows the host that the user picks', async ({ page, start }, info) => {
  const board = app('board', viewHtml(WITH_TOOLS));
  const inputSchema = { type: 'object', properties: { city: { type: 'string' } } };
  const server = appsServer(
    info.outputPath('server.json'),
    { ...board, tool: { ...board.tool, inputSchema } },
    app('never'),
    { tool: { name: 'announce' } },
  );
  const loupe = await start(['--', ...server]);
  const screen = await openConnected(page, loupe);
  const shown = appOn(page);
  await screen.start('board', { city: 'Lisbon' });
  const { frame, rpc, heard } = await shown.view();
  await expect.poll(() => heard('tool-result')).toMatchObject([{ structuredContent: { given: { city: 'Lisbon' } } }]);
  expect(await heard('tool-input')).toEqual([{ arguments: { city: 'Lisbon' } }]);
  expect(await frame.evaluate('host.hostContext')).toMatchObject({
    toolInfo: { tool: { name: 'board' } },
    viewState: null,
  });

  // The view's own call of its tool is not a new run, which would replace the view.
  await rpc('tools/call', { name: 'board' });
  await expect(screen.rows('from the view').filter({ hasText: 'tools/call board' })).toHaveCount(1);
  await rpc('tools/call', { name: 'announce' });
  await expect.poll(() => heard('tools/list_changed')).toHaveLength(1);
  expect(await rpc('resources/read', { uri: 'ui://test/never' })).toHaveProperty('contents');
  await frame.evaluate("post({ method: 'ui/notifications/size-changed', params: { height: 123 } })");
  await expect.poll(() => frame.evaluate('innerHeight')).toBe(123);
  await screen.resultAs('JSON');
  await screen.resultAs('App');

  // Playwright's own colour scheme would override the frame's.
  await page.emulateMedia({ colorScheme: null });
  const host = await shown.panel('Host');
  const choices = { Theme: 'dark', Locale: 'de-DE', 'Time zone': 'Asia/Tokyo', Device: 'mobile', Size: 'phone' };
  for (const [label, value] of Object.entries(choices)) await host.getByLabel(label).selectOption(value);
  const context = async () => Object.assign({}, ...(await heard('host-context-changed')));
  await expect.poll(context).toMatchObject({
    theme: 'dark',
    locale: 'de-DE',
    timeZone: 'Asia/Tokyo',
    platform: 'mobile',
    containerDimensions: { width: 320, maxHeight: 480 },
  });
  await expect
    .poll(() => frame.evaluate("[innerWidth, matchMedia('(prefers-color-scheme: dark)').matches]"))
    .toEqual([320, true]);
  expect(await rpc('ui/request-display-mode', { mode: 'pip' })).toEqual({ mode: 'inline' });
  expect(await rpc('ui/request-display-mode', { mode: 'fullscreen' })).toEqual({ mode: 'fullscreen' });
  await expect.poll(() => frame.evaluate('innerHeight')).toBeGreaterThan(600);
  await screen.button('Back inline').click();
  await expect.poll(context).toMatchObject({ displayMode: 'inline' });

  const text = (words: string) => [{ type: 'text', text: words }];
  await rpc('ui/update-model-context', { content: text('Old context') });
  await rpc('ui/update-model-context', { content: text('New context') });
  await rpc('ui/message', { role: 'user', content: text('A follow-up') });
  await expect(await shown.panel('Model')).toHaveText(/turnNew context.*A follow-up/);
  const sampled = rpc('sampling/createMessage', { messages: [{ role: 'user', content: text('Hi')[0] }], maxTokens: 5 });
  await screen.question.getByLabel('Your reply as the model').fill('Hello');
  await screen.button('Send reply').click();
  expect(await sampled).toMatchObject({ content: { text: 'Hello' } });
  const tools = await shown.panel('Tools');
  await tools.getByText('double').click();
  await tools.getByLabel('Arguments of double').fill('{"n": 21}');
  await screen.button('Call double').click();
  await expect(tools).toContainText('It is 42');
  await frame.evaluate("console.warn('%cCareful', 'color: red', { n: 1 })");
  await expect(await shown.panel('Console')).toContainText('Careful {"n":1}');
  expect(await rpc('ui/set-view-state', { state: { big: 'x'.repeat(300_000) } })).toMatchObject({ code: -32602 });

  await (await shown.panel('Host')).getByLabel('Stream the input').check();
  await expect.poll(() => frame.isDetached()).toBe(true);
  const again = await shown.view();
  expect(await again.frame.evaluate('host.hostContext.viewState')).toEqual({ saved: 'at teardown' });
  await expect.poll(() => again.heard('tool-result')).toHaveLength(1);
  const inputs = await again.frame.evaluate('heard.flatMap((m) => m.params?.arguments ?? [])');
  expect(inputs).toEqual([{}, { city: 'Lis' }, { city: 'Lisbon' }]);

  await screen.start('never');
  await expect.poll(() => again.frame.isDetached()).toBe(true);
  const waiting = await shown.view();
  await screen.button('Cancel').click();
  await expect.poll(() => waiting.heard('tool-cancelled')).toEqual([{ reason: 'You cancelled the call.' }]);
  await waiting.frame.evaluate("post({ method: 'ui/notifications/request-teardown' })");
  await expect(shown.holder).toContainText('The view asked to be closed');

  await screen.traffic('kind:app method:ui/resource-teardown', 'frames');
  await expect(screen.rows('to the view')).toHaveCount(3);
  await expect(screen.rows('from the view')).toHaveCount(3);
  const first = (await framesOf(loupe)).find(({ channel }) => channel === 'app');
  expect(first).toMatchObject({ origin: 'app', text: expect.stringContaining('ui/initialize') });
  expect(await rulesIn(loupe)).toEqual(['app-not-offered']);
});

test('a view that a host would leave empty says why, and one for window.openai runs', async ({
  page,
  start,
  pageFaults,
}, info) => {
  const script = `document.write(openai.toolOutput?.name ?? '');
    addEventListener('openai:set_globals', () => { document.body.textContent = openai.toolOutput?.name + ' in ' + openai.theme; })`;
  const widget = app('widget', `<body><script>${script}</script>`, {}, { mimeType: 'text/html+skybridge' });
  const server = appsServer(
    info.outputPath('server.json'),
    app('mistyped', viewHtml(), {}, { mimeType: 'text/html' }),
    { tool: app('missing').tool },
    app('broken', viewHtml("rpc('tools/list'); rpc('ui/initialize', {}); nothing()")),
    { ...widget, tool: { name: 'widget', _meta: { 'openai/outputTemplate': widget.resource.uri } } },
  );
  const loupe = await start(['--', ...server]);
  const screen = await openConnected(page, loupe);
  const shown = appOn(page);
  await screen.tab('Apps');
  const listed = page.getByRole('list', { name: 'Apps' }).getByRole('listitem');
  await expect(listed).toHaveText([/has the MIME type text\/html/, /could not be read/, /tool$/, /tool$/]);
  await screen.tab('Tools');
  await screen.start('mistyped');
  await expect(shown.holder).toContainText('has the MIME type text/html, so hosts do not show it');
  await shown.is('error');
  await screen.start('missing');
  await expect(shown.holder).toContainText('ui://test/missing could not be read');
  await screen.start('broken');
  await expect(shown.holder).toContainText('has not completed ui/initialize');
  await expect(await shown.panel('Console')).toContainText(/nothing is not defined \(view:\d+:\d+\)/);
  const uncaught = (await shown.panel('Console')).getByRole('listitem').filter({ hasText: 'nothing is not defined' });
  expect(await reportFrom(uncaught)).toMatch(/`app-uncaught-error`.*nothing is not defined.*opens the page/s);
  pageFaults.splice(0);

  await screen.start('widget');
  await expect(shown.inside.locator('body')).toHaveText('widget in light');
  const { frame } = await shown.view();
  expect(await frame.evaluate("openai.callTool('missing', { a: 1 })")).toMatchObject({
    structuredContent: { given: { a: 1 } },
  });
  await frame.evaluate('openai.setWidgetState({ page: 2 })');
  await screen.button('Reload the view').click();
  await expect.poll(() => frame.isDetached()).toBe(true);
  expect(await (await shown.view()).frame.evaluate('openai.widgetState')).toEqual({ page: 2 });
  await expect
    .poll(() => rulesIn(loupe))
    .toEqual(
      'before-initialize invalid-message mime-type never-initialized openai-tool openai-view resource-unreadable uncaught-error'
        .split(' ')
        .map((name) => `app-${name}`),
    );
});

test('a save reloads the view with the same input, and a past recording runs it only when asked', async ({
  page,
  start,
}, info) => {
  const script =
    "connect().then(() => rpc('tools/call', { name: 'poll' })).then((r) => document.body.append(r.content[0].text))";
  const write = (words: string) =>
    appsServer(info.outputPath('server.json'), app('board', viewHtml(script, words)), { tool: { name: 'poll' } });
  const loupe = await start(['--watch', '--watch-glob', info.outputPath('*.json'), '--', ...write('First')]);
  const screen = await openConnected(page, loupe);
  const shown = appOn(page);
  await screen.start('board');
  await expect(shown.inside.locator('body')).toContainText(/First.*poll ran/s);
  write('Second');
  // A check fails outright if it meets the old frame as that is being removed.
  await expect(() => expect(shown.inside.locator('body')).toContainText(/Second.*poll ran/s)).toPass({
    timeout: 30_000,
  });
  const { heard } = await shown.view();
  await expect.poll(() => heard('tool-result')).toHaveLength(1);
  const calls = (await framesOf(loupe)).filter(({ origin, text }) => origin === 'user' && text.includes('tools/call'));
  expect(calls).toHaveLength(1);

  const [{ recording }] = (await loupe.api('/api/servers')).servers;
  await page.goto('about:blank');
  await loupe.stop();
  const later = await start([], { home: loupe.home });
  await page.goto(`${later.origin}/?recording=${recording}&item=board#token=${later.token}`);
  const run = screenOf(page).button('Run the recorded view');
  await expect(run, 'a recorded view waits for the user').toBeVisible();
  expect(page.frames()).toHaveLength(1);
  await run.click();
  await expect(shown.inside.locator('body')).toContainText(/First.*poll ran/s);
  const unrecorded = await (await shown.view()).rpc('tools/call', { name: 'poll', arguments: { other: 1 } });
  expect(unrecorded.message).toContain('the recording has no answer');
});

test('in the playground a view shows under its call, tells the model, and is kept from other servers', async ({
  page,
  start,
}, info) => {
  const model = await serveModel();
  const loupe = await start(DEMO);
  const [command, ...args] = appsServer(info.outputPath('server.json'), app('board'), {
    tool: { name: 'poll', _meta: { ui: { visibility: ['app'] } } },
  });
  const text = JSON.stringify({ mcpServers: { other: { command, args } } });
  const [other] = (await loupe.api('/api/servers/add', { text })).servers;
  await loupe.api('/api/servers/connect', { server: other.id, approve: other.fingerprint });
  await loupe.api('/api/model/update', { provider: 'openai', model: 'mock', baseUrl: model.url });
  const screen = await openConnected(page, loupe);
  await screen.tab('Apps');
  await screen.button('Open Order board').click();
  await expect(appOn(page).inside.getByText('Hand grinder')).toBeVisible();

  await screen.button('Chat with a model').click();
  await screen.button('Open an app').click();
  await page.getByRole('menuitem', { name: 'order_board' }).click();
  const attachments = page.getByRole('region', { name: 'Attachment' });
  const shop = appOn(attachments.first());
  await shop.inside.getByText('Hand grinder').click();
  await expect(attachments.last()).toContainText('looking at order ord_1002');
  await shop.inside.getByText('Stoneware mug').click();
  await expect(attachments.last()).toContainText('looking at order ord_1003');
  model.play({ calls: [['other__board', '{}']] }, { text: 'There it is.' });
  await screen.button('Send').click();
  const card = page.getByRole('region', { name: 'Call 1', exact: true });
  await card.getByRole('button', { name: 'Approve', exact: true }).click();
  await expect(page.getByText('There it is.')).toBeVisible();
  expect(model.last.text.match(/looking at order \w+/g)).toEqual(['looking at order ord_1003']);
  const offered = model.last.body.tools.map((tool) => tool.function.name).filter((name) => name.startsWith('other'));
  expect.soft(offered, 'a tool that is not for the model').toEqual(['other__board']);

  const board = appOn(card);
  await board.holder.scrollIntoViewIfNeeded();
  const { frame, rpc } = await board.view();
  expect
    .soft(await rpc('tools/call', { name: 'list_orders' }), "another server's tool")
    .toMatchObject({ code: -32602 });
  const theirs = (await shop.view()).frame;
  await theirs.evaluate(`const relays = [top[0], top[1]];
    for (const relay of relays) relay[0].postMessage({ method: 'forged' }, '*');
    for (const relay of relays) if (relay !== parent) relay.postMessage({ jsonrpc: '2.0', id: 'forged', method: 'ping' }, '*')`);
  const sent = rpc('ui/message', { role: 'user', content: [{ type: 'text', text: 'From the view' }] });
  await expect(board.question).toContainText('From the view');
  expect(model.requests).toHaveLength(2);
  await board.decide('Send the message');
  expect(await sent).toEqual({});
  await expect.poll(() => model.last.text).toContain('From the view');
  expect
    .soft(await frame.evaluate("heard.filter((m) => m.method === 'forged')"), 'a message from another view')
    .toEqual([]);
  expect
    .soft(await frame.evaluate("heard.filter((m) => m.id === 'forged')"), "a message to another's relay")
    .toEqual([]);
  model.close();
});

const EXAMPLES = {
  'basic-vanillajs': ['get-time', /\d{4}-\d\d-\d\dT/],
  debug: ['debug-tool', /ontoolresult/],
  'system-monitor': ['get-system-info', /\d+(\.\d+)? [GM]B/],
  'budget-allocator': ['get-budget-data', /Marketing/],
};

for (const [name, [tool, shows]] of Object.entries(EXAMPLES))
  test(`the example server ${name} runs unchanged`, async ({ page, start, pageFaults }, info) => {
    const library = createRequire(import.meta.url).resolve(`@modelcontextprotocol/server-${name}`);
    // Without --stdio these servers listen on every interface.
    const args = [join(dirname(library), 'index.js'), '--stdio', `--log-file=${info.outputPath('debug.log')}`];
    const loupe = await start(['--', process.execPath, ...args]);
    const screen = await openConnected(page, loupe);
    const shown = appOn(page);
    await screen.start(tool);
    await shown.is('ready');
    await expect(shown.inside.locator('body')).toContainText(shows);
    expect(await rulesIn(loupe)).toEqual([]);
    const read = (await framesOf(loupe)).find(({ text }) => text?.includes('<!DOCTYPE html'));
    expect(read.text.match(/.{0,40}\[masked:.{0,40}/g), 'an export leaves the code as it is').toBeNull();
    // Their copy of Zod tries eval, and works without.
    expect(pageFaults.splice(0).filter((fault) => !fault.includes('blocked eval in http://view.'))).toEqual([]);
  });
