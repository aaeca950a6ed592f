import { DEMO, expect, test } from '../drivers/loupe';
import { openConnected, sentBy, serverScript } from '../drivers/screen';
import { scripted, scriptedTarget } from '../servers/scripted';

test('a result says when it is for other arguments, or from before a restart', async ({ page, start }) => {
  const { result, run, field, button, is, ends } = await openConnected(page, await start(DEMO));
  const outdated = page.getByTestId('outdated');
  await run('echo', { text: 'first' });
  await run('echo', { text: 'second' });
  await expect(outdated).toBeHidden();
  await field('/text').fill('third');
  await expect(outdated).toHaveText('Sent with other arguments: {"text":"second"}');
  await field('/text').fill('second');
  await expect(outdated).toBeHidden();

  await page.getByText('Runs (2)').click();
  await page.getByRole('button', { name: 'Restore these arguments' }).last().click();
  await expect(field('/text')).toHaveValue('first');
  await expect(result).toContainText('first');
  await expect(outdated).toBeHidden();

  await button('Restart').click();
  await expect(outdated).toHaveText('From before the restart.');
  await is('connected');
  await page.getByTestId('run').click();
  await expect(page.getByText('Runs (3)')).toBeVisible();
  await ends();
  await expect(outdated).toBeHidden();

  // A link to a run of another tool shows none of this one's.
  await page.goto(`${page.url().replace('item=echo', 'item=get_order')}&run=${await seqOfLatest()}`);
  await expect(page.getByText('No result yet')).toBeVisible();

  async function seqOfLatest() {
    await button('Show in traffic').click();
    return new URL(page.url()).searchParams.get('row')?.split(':')[1];
  }
});

test('Ctrl+Enter says why it sent nothing', async ({ page, start }) => {
  const loupe = await start(DEMO);
  const { run, field, is } = await openConnected(page, loupe);
  await run('echo', { text: 'old' });
  const [{ id: server }] = (await loupe.api('/api/servers')).servers;
  await loupe.api('/api/servers/disconnect', { server });
  await is('disconnected');
  await field('/text').fill('never sent');
  await page.keyboard.press('ControlOrMeta+Enter');
  await expect(page.getByText('Nothing was sent. The server is not connected.')).toBeVisible();
  expect((await sentBy(loupe)).filter((text) => text.includes('never sent'))).toEqual([]);
});

test('a call that the end of Loupe cuts off stops running, and is found after a restart', async ({ page, start }) => {
  const target = scriptedTarget(() => ({ 'tools/call': () => new Promise(() => {}) }));
  const loupe = await start(target);
  const screen = await openConnected(page, loupe);
  await screen.start('echo');
  await expect(screen.button('Cancel')).toBeVisible();
  process.kill(loupe.pid, 'SIGKILL');
  await expect(screen.result).toContainText('Unanswered');
  await screen.is('disconnected');

  await start(['--port', new URL(loupe.origin).port, ...target], { home: loupe.home });
  await screen.button('Its last run is in an earlier recording').click();
  await expect(page).toHaveURL(/recording=/);
  await expect(screen.result).toContainText('Unanswered');
});

test('Home and End move the selection, and each server keeps its own', async ({ page, start }) => {
  const loupe = await start(['--', process.execPath, serverScript('load-server.mjs'), '--tools', '900']);
  await loupe.api('/api/servers/add', { text: JSON.stringify({ mcpServers: { other: scripted() } }) });
  const { pick } = await openConnected(page, loupe);
  const heading = (name: string) => page.getByRole('heading', { name, exact: true });
  await pick('flood');
  await page.getByTestId('tool-list').press('End');
  await expect(heading('search_records_900')).toBeVisible();
  await page.getByTestId('tool-list').press('Home');
  await expect(heading('echo')).toBeVisible();

  const servers = page.getByRole('navigation', { name: 'Servers' });
  await servers.getByText('other').click();
  await expect(heading('echo')).toBeHidden();
  await servers.getByText('load-server').click();
  await expect(heading('echo')).toBeVisible();
});
