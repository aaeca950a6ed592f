import { onAsked } from '../drivers/asked';
import { expect, test } from '../drivers/loupe';
import { openConnected, sentBy } from '../drivers/screen';
import { hostOn, stdioTap } from '../drivers/tap';
import { asking } from '../servers/asking';
import { scriptedTarget } from '../servers/scripted';

test('a double click or a held key acts once, and typing starts nothing', async ({ page, start }) => {
  const loupe = await start(scriptedTarget(asking));
  await page.clock.install();
  const asked: string[] = [];
  onAsked(page, (path) => asked.push(path));
  const screen = await openConnected(page, loupe);
  const count = (action: string) => asked.filter((path) => path === `/api/${action}`).length;
  /** A slow double click, whose second half comes after the first has had its effect. */
  async function clickAgain() {
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  }
  const run = page.getByTestId('run');

  await screen.start('wipe');
  await screen.ends();
  await clickAgain();
  // Run has the focus, so each of these would press it, and the first letter would restart the server.
  await page.keyboard.type('red or blue\n');
  await page.clock.runFor(2000);
  await screen.field('/text').fill('held');
  await run.focus();
  await page.keyboard.down('Enter');
  await expect(screen.result).toContainText('held');
  for (let repeat = 0; repeat < 3; repeat++) await page.keyboard.down('Enter');
  await page.keyboard.up('Enter');

  await screen.start('ask');
  await expect(screen.question).toContainText('First?');
  await page.getByTestId('accept').click({ trial: true });
  await page.keyboard.press('r');
  await page.clock.runFor(2000);
  await page.getByTestId('accept').click();
  await expect(screen.question).toContainText('Second?');
  await page.getByTestId('accept').click({ trial: true });
  await clickAgain();
  await screen.button('Cancel').click();
  await expect(screen.question).toBeHidden();
  expect([count('calls/start'), count('servers/answer'), count('servers/connect')]).toEqual([3, 1, 0]);
  expect((await sentBy(loupe)).filter((text) => text.includes('"accept"'))).toHaveLength(1);

  await screen.pick('echo');
  await page.getByRole('tab', { name: 'Repeat' }).click();
  await screen.button('Start').dblclick();
  await page.getByRole('dialog').getByRole('button', { name: /100/ }).dblclick();
  await expect(page.getByRole('region', { name: 'Repeat' })).toContainText('p95');
  expect(count('repeat/start')).toBe(1);

  // Two separate clicks, while the proxy is slow to answer the first.
  await page.route('**/api/servers/connect', () => {});
  await screen.button('Restart').click();
  await screen.button('Restart').click({ force: true });
  await screen.pick('wipe');
  await expect(screen.field('/text')).toHaveValue('held');
  expect(count('servers/connect')).toBe(1);
});

test('an edit at a breakpoint outlives a reload, and a double click forwards one message', async ({ page, start }) => {
  const loupe = await start();
  await loupe.open(page);
  const host = await hostOn(stdioTap(loupe.home), 'agent');
  await expect(page.getByText('agent →')).toBeVisible();
  await loupe.api('/api/taps/rules', { rules: [{ action: 'hold', on: 'request', filter: 'tool:echo' }] });
  await expect(page.getByTestId('tap-rules')).toBeVisible();
  const answers = [host.echo('first'), host.echo('second')];
  const held = page.getByRole('region', { name: 'Breakpoint' });
  await held.getByText('"first"').dblclick();
  await page.keyboard.type('mine');
  await page.reload();
  await held.getByRole('button', { name: 'Forward edited' }).click();
  expect(await answers[0]).toBe('mine');
  const forward = held.getByRole('button', { name: 'Forward', exact: true });
  await forward.click({ trial: true });
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await held.getByText('"second"').dblclick();
  await page.keyboard.type('seen');
  await held.getByRole('button', { name: 'Forward edited' }).click();
  expect(await answers[1]).toBe('seen');
  await host.client.close();
});
