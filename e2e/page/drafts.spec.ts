import { expect, test } from '../drivers/loupe';
import { openConnected, screenOf } from '../drivers/screen';
import { asking } from '../servers/asking';
import { scriptedTarget } from '../servers/scripted';

test('what is typed outlives another tab, a failed save, a Restore and a reload', async ({ page, context, start }) => {
  const loupe = await start(scriptedTarget(asking));
  const one = await openConnected(page, loupe);
  await one.run('echo', { text: 'sent' });
  const two = screenOf(await context.newPage());
  await two.page.goto(page.url());
  await expect(two.field('/text')).toHaveValue('sent');

  await page.route('**/api/drafts/write', (route) => route.abort());
  await one.field('/text').fill('from one');
  await expect(page.getByText('only in this tab so far')).toBeVisible();
  const stored = two.page.waitForResponse('**/api/drafts/write');
  await two.field('/text').fill('from two');
  await stored;
  await page.unroute('**/api/drafts/write');
  await expect(two.field('/text')).toHaveValue('from one');
  await two.page.close();
  await page.reload();
  await one.button('Show the other version').click();
  await expect(one.field('/text')).toHaveValue('from two');
  await one.button('Keep this one').click();
  await expect(page.getByText('in another tab')).toBeHidden();

  await page.getByText(/^Runs \(1\)/).click();
  await page.getByRole('button', { name: /^Restore/ }).click();
  await expect(one.field('/text')).toHaveValue('sent');
  await page.reload();
  await page.getByRole('button', { name: /Bring back what was typed|Undo/ }).click();
  await expect(one.field('/text')).toHaveValue('from two');

  await one.start('sample');
  const reply = page.getByLabel('Your reply as the model');
  await reply.fill('A long reply');
  await page.reload();
  await expect(reply).toHaveValue('A long reply');
  await one.button('Cancel').click();
  await expect(reply).toBeHidden();
  await page.getByTestId('run').click();
  await expect(reply).toHaveValue('A long reply');
});

test('the add box and edited settings outlive a reload and the other buttons', async ({ page, context, start }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  const loupe = await start();
  await loupe.open(page);
  const { button } = screenOf(page);
  const box = page.getByLabel('Command, script, URL or config');
  await box.fill('API_KEY=Xk29fLq0Zp84mW1vB7 node server.js');
  await page.reload();
  await expect(box).toHaveValue('API_KEY=Xk29fLq0Zp84mW1vB7 node server.js');
  await button('Save and set options…').click();

  const command = page.getByRole('dialog').getByLabel('Command', { exact: true });
  await command.fill('bun');
  await page.getByLabel('Value of variable 1').fill('An0ther-k3y-Zp84mW1v');
  await button('Copy as JSON').click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toMatch(/"bun".*\[masked:API_KEY\]/s);
  await button('Remove').click();
  await button('Cancel').click();
  await expect(command).toHaveValue('bun');
  await button('Duplicate').click();
  await expect(page.getByRole('dialog', { name: /^Edit .* 2$/ })).toBeVisible();
  await button('Save').click();
  const commands = async () => (await loupe.api('/api/servers')).servers.map((server) => server.command);
  await expect.poll(commands).toEqual(['node', 'bun']);

  const [original] = (await loupe.api('/api/servers')).servers;
  await page.goto(`${loupe.origin}/?server=${original.id}`);
  await expect(page.getByTestId('connection')).toBeVisible();
  await page.keyboard.press('ControlOrMeta+k');
  await page.getByRole('option', { name: `Edit ${original.name}` }).click();
  await expect(command).toHaveValue('bun');
  await button('Discard changes').click();
  await expect(command).toHaveValue('node');
});

test('a click on a tool is followed by typing, and a value that a button removed comes back', async ({
  page,
  start,
}) => {
  const screen = await openConnected(page, await start(scriptedTarget(asking)));
  await screen.pick('echo');
  await expect(screen.field('/text')).toBeFocused();
  await page.keyboard.type('typed at once');
  await screen.button('Leave out text').click();
  await expect(screen.field('/text')).toHaveValue('');
  await screen.button('Bring back what was typed').click();
  await expect(screen.field('/text')).toHaveValue('typed at once');
  await page.getByTestId('tool-list').press('ControlOrMeta+Enter');
  await expect(screen.result).toContainText('typed at once');
});
