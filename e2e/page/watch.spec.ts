import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '../drivers/loupe';
import { framesOf, listenDemo, openConnected, screenOf } from '../drivers/screen';

const source = (greeting, extra = '') => `
import { createInterface } from 'node:readline';
${extra}
const tool = { name: 'greet', description: 'Says ${greeting}.', inputSchema: { type: 'object', properties: { who: { type: 'string' } } } };
createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 'greeter', version: '1' } },
    'tools/list': { tools: [tool] },
    'tools/call': { content: [{ type: 'text', text: '${greeting} ' + params?.arguments?.who }] },
  }[method];
  if (id) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: 'No' } }) }));
});`;

function projectIn(folder) {
  return (name, text) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
}

const notes = async (loupe, pattern) =>
  (await framesOf(loupe)).flatMap(({ channel, text }) =>
    channel === 'lifecycle' && pattern.test(text) ? [JSON.parse(text).message] : [],
  );

test('a save restarts the server, reruns the call and shows what changed; a broken save waits for the next', async ({
  page,
  start,
}, info) => {
  const write = projectIn(info.outputPath());
  write('.git/HEAD', '');
  write('.gitignore', 'cache/\n*.out\n');
  const loupe = await start(['--watch', '--', process.execPath, write('server.mjs', source('Hello'))]);
  const screen = await openConnected(page, loupe);
  await screen.run('greet', { who: 'Ada' });
  await page.getByLabel('Rerun on restart').click();
  await expect.poll(async () => (await loupe.api('/api/servers')).servers[0].reruns).toHaveLength(1);
  await page.getByRole('button', { name: /^Reruns / }).click();
  await expect(page.getByRole('menu')).toContainText('Each restart sends {');
  await page.keyboard.press('Escape');

  write('cache/entry.json', '{}');
  write('run.out', 'ignored');
  write('server.mjs', source('Howdy'));
  await expect(screen.result.getByRole('region', { name: 'Update' })).toContainText(
    /was "Hello Ada".*now "Howdy Ada"/s,
  );
  await expect(screen.field('/who')).toHaveValue('Ada');
  await expect(page.getByText('Runs (2)')).toBeVisible();
  expect(await notes(loupe, /Restarting/)).toEqual(['Restarting, since server.mjs changed.']);
  await screen.button('List changed: 1 changed').click();
  await expect(page.getByRole('dialog')).toContainText(/Says Hello.*Says Howdy/s);
  await page.keyboard.press('Escape');

  write('server.mjs', 'const = ;');
  await expect(page.getByRole('main').getByRole('alert').first()).toContainText(
    /SyntaxError.*Waiting for the next save/s,
  );
  write('server.mjs', source('Hi'));
  await expect(screen.result).toContainText('Hi Ada');

  await screen.button('Watch').click();
  await expect(screen.button('Watch')).toHaveAttribute('aria-pressed', 'false');
  write('server.mjs', source('Yo'));
  await page.keyboard.press('r');
  await expect(screen.result).toContainText('Yo Ada');
  expect(await notes(loupe, /Restarting/)).toHaveLength(3);
});

test('globs and a build command: a failed build shows its output', async ({ page, start }, info) => {
  const write = projectIn(info.outputPath());
  write('src/main.txt', source('Built'));
  write(
    'build.mjs',
    `import fs from 'node:fs'; const text = fs.readFileSync('src/main.txt', 'utf8');
    if (!text) { console.log('error: main.txt is empty'); process.exit(2); } fs.writeFileSync('out.mjs', text);`,
  );
  const flags = ['--cwd', info.outputPath(), '--watch-glob', 'src/*.txt', '--build', `"${process.execPath}" build.mjs`];
  const screen = await openConnected(page, await start([...flags, '--', process.execPath, 'out.mjs']));
  await screen.pick('greet');
  write('src/main.txt', '');
  await expect(page.getByRole('main').getByRole('alert').first()).toContainText(
    /build failed with code 2.*main.txt is empty/s,
  );
  write('src/main.txt', source('Again'));
  await expect(page.getByText('Says Again.')).toBeVisible();
});

test('with --watch, a remote server that is not up yet is waited for, and its restart offers the rerun', async ({
  page,
  start,
}) => {
  let demo = await listenDemo();
  const port = Number(new URL(demo.url).port);
  await demo.dispose();
  await (await start(['--watch', demo.url])).open(page);
  const screen = screenOf(page);
  await screen.is('reconnecting');
  demo = await listenDemo(port);
  await screen.run('echo', { text: 'same' });
  await page.getByLabel('Rerun on restart').click();
  await demo.dispose();
  demo = await listenDemo(port);
  await expect(page.getByRole('note').filter({ hasText: 'Not rerun' })).toContainText('the server came back');
  await screen.button('Rerun now').dblclick();
  await expect(screen.result.getByRole('region', { name: 'Update' })).toContainText('No difference');
  await expect(page.getByText('Runs (2)')).toBeVisible();

  for (const runs of [3, 4]) {
    await demo.dispose();
    demo = await listenDemo(port);
    if (runs === 3) await screen.button('Always rerun').click();
    await expect(page.getByText(`Runs (${runs})`)).toBeVisible();
  }
  await demo.dispose();
});
