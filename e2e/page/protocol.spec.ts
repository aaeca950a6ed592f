import { DEMO, expect, type Loupe, test } from '../drivers/loupe';
import { type Demo, framesOf, listenDemo, openConnected, sentBy } from '../drivers/screen';

for (const revision of ['2025-11-25', '2026-07-28']) {
  const modern = revision === '2026-07-28';

  test.describe(revision, () => {
    let demo: Demo;
    let loupe: Loupe;
    test.beforeAll(async ({ startShared }) => {
      demo = await listenDemo();
      loupe = await startShared(['--protocol', revision, demo.url]);
    });
    test.afterAll(async () => {
      await loupe.stop();
      await demo.dispose();
    });
    const hasSent = (text) => expect.poll(async () => (await sentBy(loupe)).join('\n')).toContain(text);

    test('progress shows, and Cancel stops the call', async ({ page }) => {
      const { start, result, button, ends } = await openConnected(page, loupe);
      await start('roast_batch', { steps: '100', step_ms: '300' });
      await expect(result.getByRole('progressbar')).toHaveAttribute('aria-valuemax', '100');
      await button('Cancel').click();
      await ends('error');
      await expect(result.getByRole('status').first()).toHaveText('Cancelled');
      const how = modern ? 'Closed the response stream' : 'notifications/cancelled';
      await expect.poll(async () => (await framesOf(loupe)).some(({ text }) => text.includes(how))).toBe(true);
    });

    test('a form elicitation sends its defaults, survives a reload, and is part of one call', async ({ page }) => {
      const { start, result, question, button, ends, rows } = await openConnected(page, loupe);
      await start('schedule_delivery');
      await question.locator('[data-pointer="/name"]').fill('Ada');
      await expect(result.getByRole('status').first()).toHaveText('Needs input');
      await page.reload();
      await expect(question.locator('[data-pointer="/name"]')).toHaveValue('Ada');
      await page.getByTestId('accept').click();
      await ends();
      await expect(result).toContainText(/"name":"Ada","day":"Friday".*"ring_bell":true.*took 2 requests/s);
      await expect(rows('schedule_delivery')).toHaveCount(1);
      await start('schedule_delivery');
      await button('Decline').click();
      await expect(result).toContainText('You declined');
    });

    test('a URL elicitation and sampling are answered by hand, and roots without asking', async ({ page, context }) => {
      await context.route('https://example.com/**', (route) => route.fulfill({ body: 'A stand-in' }));
      const { start, result, question, button } = await openConnected(page, loupe);
      await start('link_account');
      await expect(question).toContainText('It leads to example.com');
      const [opened] = await Promise.all([context.waitForEvent('page'), button('Open and accept').click()]);
      expect(await opened.evaluate('window.opener')).toBeNull();
      await opened.close();
      await expect(result).toContainText('Account linked');

      await start('write_tagline');
      await expect(question).toContainText(/advertising copy.*Write a tagline for/s);
      await question.getByLabel('Your reply as the model').fill('Hot.');
      await button('Send reply').click();
      await expect(result).toContainText('Tagline: Hot.');

      await start('list_roots');
      await expect(result).toContainText('The client has no roots.');
    });

    test('tasks are polled to their result, ask for input, and can be cancelled', async ({ page }) => {
      const { start, pick, result, question, button, ends } = await openConnected(page, loupe);
      await pick('count_stock');
      if (!modern) await page.getByLabel('As a task').check();
      await start('count_stock', { steps: '1', step_ms: '10' });
      await expect(result).toContainText(/Counted \d+ items.*ran as a task/s);
      await start('count_stock', { steps: '50', step_ms: '1000' });
      await expect(result).toContainText(/Task .* is working/);
      await button('Cancel').click();
      await ends('error');
      await hasSent('"tasks/cancel"');
      await start('approve_discount');
      await question.locator('[data-pointer="/percent"]').fill('15');
      await page.getByTestId('accept').click();
      await ends();
      await expect(result).toContainText('discount of 15%');
    });

    test('list changes and resource updates show what changed', async ({ page }) => {
      const { run, tab, pick, result, button } = await openConnected(page, loupe);
      await run('toggle_sale');
      await button('List changed: 1 added').click();
      await expect(page.getByRole('dialog')).toContainText('added sale_prices');
      await page.keyboard.press('Escape');
      await tab('Resources');
      await run('shop://stock');
      await button('Subscribe').click();
      await expect(button('Unsubscribe')).toBeVisible();
      await tab('Tools');
      await run('restock');
      await tab('Resources');
      await pick('shop://stock');
      await expect(result.getByRole('region', { name: 'Update' })).toContainText(
        /announced a change.*was .*64.*now .*74/s,
      );
    });

    test('the log level decides which logs come', async ({ page }) => {
      const { run, result } = await openConnected(page, loupe);
      await run('run_diagnostics');
      await expect(result).toContainText('Logs during this call (8)');
      await page.getByLabel('Log level').selectOption('critical');
      await expect(page.getByLabel('Log level')).toHaveValue('critical');
      await run('run_diagnostics');
      await expect(result).toContainText('Logs during this call (3)');
    });

    if (modern) {
      test('arguments are mirrored into headers, and a broken stream is sent again only when asked', async ({
        page,
      }) => {
        const { run, result, button } = await openConnected(page, loupe);
        await expect(page.getByText('cacheable for 60 s · public')).toBeVisible();
        await run('route_shipment', { region: 'süd' });
        await expect(result).toContainText('=?base64?c8O8ZA==?=');
        await run('drop_stream', {}, 'error');
        const drops = async () => (await sentBy(loupe)).filter((text) => text.includes('"drop_stream"')).length;
        expect(await drops()).toBe(1);
        await result.getByRole('button', { name: 'Resend' }).click();
        await expect.poll(drops).toBe(2);
        await expect(button('Ping')).toBeHidden();
      });
    } else {
      test('ping, a resumed stream and an expired session', async ({ page }) => {
        const { run, result, button, rows, is, field } = await openConnected(page, loupe);
        await run('drop_stream');
        await hasSent('Last-Event-ID: ');
        await run('expire_session');
        // The loss is noticed by the GET stream, before any call.
        await expect
          .poll(async () => (await sentBy(loupe)).filter((text) => text.includes('"initialize"')).length)
          .toBe(2);
        await is('connected');
        await run('echo', { text: 'again' });
        await expect(result).toContainText('again');
        await expect(field('/text')).toHaveValue('again');
        await button('Ping').click();
        await expect(rows('ping').first()).toContainText('OK');
      });
    }
  });
}

test('progress extends a timeout, waiting on the user pauses it, and a late answer is shown as late', async ({
  page,
  start,
}) => {
  const screen = await openConnected(page, await start(DEMO));
  const { run, result, button, ends } = screen;
  await button('Edit').click();
  await page.getByLabel('Protocol', { exact: true }).selectOption('legacy');
  await page.getByLabel('Timeout (s)', { exact: true }).fill('1.5');
  await page.getByLabel('Connect timeout (s)').fill('60');
  await button('Save and connect').click();
  await expect(page.getByRole('main')).toContainText('· MCP 2025-11-25');
  await run('roast_batch', { steps: '20', step_ms: '100' });
  await screen.start('schedule_delivery');
  await expect(result).toContainText(/Needs input(?!0\.|1\.)\d+\.\d s/);
  await page.getByTestId('accept').click();
  await ends();
  await run('late_answer', { delay_ms: '2200' }, 'error');
  await expect(result).toContainText(/Timed out.*within the timeout of 1\.5 s.*late This answer came/s);
});
