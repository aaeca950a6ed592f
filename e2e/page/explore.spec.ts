import { expect, runCli, test } from '../drivers/loupe';
import { reportFrom, reproduce } from '../drivers/report';
import { openConnected, sentBy } from '../drivers/screen';
import { FRAGILE } from '../servers/fragile';

test('boundary cases are shown, agreed to, flagged and saved, and a call is repeated', async ({
  page,
  start,
}, info) => {
  const cwd = info.outputPath();
  const target = ['--', FRAGILE.command, ...FRAGILE.args];
  const loupe = await start(target, { cwd });
  const screen = await openConnected(page, loupe);
  const beside = (name: string) =>
    page.getByRole('tablist', { name: 'Beside the form' }).getByRole('tab', { name }).click();
  const flagged = (verdict: string) => page.locator(`[data-testid=case][data-verdict=${verdict}]`);
  const isDone = () => expect(page.getByTestId('progress')).toHaveAttribute('data-status', 'done');

  await screen.pick('half');
  await beside('Explore');
  await page.getByRole('checkbox', { name: 'Include /n 1e308' }).uncheck();
  await page.getByRole('button', { name: /^Run \d+ cases/ }).click();
  await expect(page.getByRole('dialog')).toContainText('may change or delete data');
  expect((await sentBy(loupe)).join()).not.toContain('tools/call');
  await page.getByRole('button', { name: /^Make \d+ calls/ }).click();
  await isDone();
  await screen.button('4 flagged').click();
  await expect(page.getByTestId('case')).toHaveCount(4);
  await flagged('crash').getByRole('button').click();
  await expect(flagged('crash')).toContainText('code 7');
  await flagged('accepted').getByRole('button').click();
  await flagged('accepted').getByRole('button', { name: 'Save as a step' }).click();
  await page.getByLabel('Suite name').fill('edges');
  await expect(page.getByRole('region', { name: 'Preview' })).toContainText(/name: edges.*n: 10.*error: refused/s);
  await page.getByRole('dialog').getByRole('button', { name: 'Save', exact: true }).click();
  await expect(page.getByRole('dialog')).toBeHidden();
  const ran = await runCli(['test', 'edges.suite.yaml', ...target], { cwd });
  expect(ran).toMatchObject({ code: 5, stdout: expect.stringContaining('10, above maximum') });
  await flagged('bad-output').getByRole('button').click();
  await flagged('bad-output').getByRole('button', { name: 'Save as a step' }).click();
  await expect(page.getByRole('combobox', { name: 'Suite' })).toHaveValue('edges.suite.yaml');
  await screen.button('Cancel').click();
  await page.getByLabel('Timeout (s)').fill('');
  await flagged('bad-output').getByRole('button', { name: 'Run this case' }).click();
  await expect(page.getByText('Give the timeout as a number of seconds')).toBeVisible();
  await flagged('bad-output').getByRole('button', { name: 'Result' }).click();
  await screen.ends('error');

  await screen.pick('count');
  await beside('Repeat');
  await page.getByRole('spinbutton', { name: 'Calls' }).fill('20');
  await page.getByLabel('At a time').fill('4');
  await page.keyboard.press('Enter');
  await screen.button('Make 20 calls').click();
  await isDone();
  await expect(page.getByRole('region', { name: 'Repeat' })).toContainText('25% errors (5 of 20)');
  const report = await reportFrom(page.getByRole('region', { name: 'Repeat' }));
  expect(report).toMatch(/`count` returned a tool error.*load --calls 20 --concurrency 4 count/s);
  await page.getByRole('figure', { name: 'Latency histogram' }).getByRole('button').last().click();
  await expect(page.getByRole('complementary', { name: 'Detail' })).toContainText('tools/call');
  const stale = page.getByText('These figures were measured with');
  await expect(stale).toBeHidden();
  await screen.view('_meta');
  await page.getByRole('textbox', { name: '_meta' }).pressSequentially('{"a":1');
  await expect(stale).toBeVisible();
  expect((await reproduce(report)).code).toBe(5);
});
