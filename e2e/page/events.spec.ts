import { DEMO, expect, test } from '../drivers/loupe';
import { reportFrom } from '../drivers/report';
import { openConnected, serverScript } from '../drivers/screen';

const CLOCK = ['--', process.execPath, serverScript('events-server.mjs')];
const arrivalsIn = (page) => page.getByRole('region', { name: 'Arrivals' });

test('an event is subscribed to from its form, outlasts a reload, and resumes from a cursor', async ({
  page,
  start,
}) => {
  const screen = await openConnected(page, await start(DEMO));
  const arrivals = arrivalsIn(page);
  const open = () => screen.tab('Events').then(() => screen.pick('order.created'));
  await open();
  await page.getByLabel('Cursor').fill('2');
  await page.getByLabel('Heartbeat, ms').fill('soon');
  await screen.button('Subscribe').click();
  await expect(page.getByText('"Heartbeat, ms" must be a whole number.')).toBeVisible();
  await page.getByLabel('Heartbeat, ms').fill('1000');
  await screen.button('Subscribe').dblclick();
  await expect(arrivals.getByRole('option')).toHaveText([/From the cursor "2"/, /validord_1003/, /validord_1004/]);
  await page.reload();
  await arrivals.getByRole('option', { name: 'ord_1003' }).click();
  await expect(page.getByRole('region', { name: 'Selected arrival' })).toContainText('San José');
  await screen.button('Close').click();
  await screen.button('Stop').click();
  await expect(arrivals.getByRole('option').last()).toContainText('The client stopped the stream.');

  await page.getByLabel('Delivery').selectOption('poll');
  await page.getByLabel('Cursor').fill('3');
  await screen.button('Subscribe').click();
  await expect(arrivals.getByRole('option').last()).toContainText(/pollvalidduplicateord_1004/);
  await screen.button('Use the latest cursor').click();
  await expect(page.getByLabel('Cursor')).toHaveValue('4');
  await page.getByLabel('Delivery').selectOption('webhook');
  await screen.button('Only problems').click();
  await expect(arrivals.getByRole('option')).toHaveCount(1);
  await arrivals.getByRole('option').click();
  expect(await reportFrom(arrivals)).toMatch(/`events\/poll` `order.created` had a problem.*duplicate.*ord_1004/s);
});

test('of a flood the page holds only a window, which follows its end', async ({ page, start }) => {
  const screen = await openConnected(page, await start(CLOCK));
  await screen.tab('Events');
  await screen.start('flood', { total: '2000' });
  const rows = arrivalsIn(page).getByRole('option');
  await expect(rows.last()).toContainText('validf1999');
  expect(await rows.count()).toBeLessThan(200);
  await rows.last().click();
  await expect(page.getByRole('region', { name: 'Selected arrival' })).toContainText('timestamp');
  await expect(arrivalsIn(page).getByRole('option', { selected: true })).toBeInViewport();
});
