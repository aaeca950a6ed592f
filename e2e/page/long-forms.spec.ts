import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { expect, test } from '../drivers/loupe';
import { openConnected, serverScript } from '../drivers/screen';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
const TARGET = ['--', process.execPath, serverScript('long-forms-server.mjs'), '500', '2000'];

async function expectAccessible(page) {
  await page.evaluate(AXE);
  const violations = await page.evaluate(
    async () => (await axe.run('[data-form-view]', { preload: false })).violations,
  );
  expect(violations.map(({ id }) => id)).toEqual([]);
}

async function sends(screen, text: string) {
  await screen.page.getByTestId('run').click();
  await expect(screen.result).toContainText(`"arguments":${text}`);
}

test('a long form has pages and a search, and says what it sends from other pages', async ({ page, start }) => {
  const screen = await openConnected(page, await start(TARGET));
  const bar = page.getByRole('search', { name: 'Fields' });
  await screen.pick('short');
  await screen.field('/note').waitFor();
  await expect(bar).toHaveCount(0);

  await screen.pick('fields');
  await expect(bar.getByRole('status')).toHaveText('1–40 of 500 fields');
  await screen.field('/field_1').fill('18446744073709551615');
  await screen.button('Next fields').last().press('Enter');
  await expect(screen.field('/field_40')).toBeFocused();
  await page.keyboard.type('forty');
  await bar.getByLabel('Find a field').fill('number 497');
  await screen.field('/field_497').fill('4.0');
  await expect(bar).toContainText('Not on this page: 2 values to be sent.');
  await expectAccessible(page);
  await sends(screen, '{"field_1":18446744073709551615,"field_40":"forty","field_497":4.0}');

  await screen.button('Show the values to be sent').click();
  await expect(page.locator('[data-pointer]')).toHaveCount(3);
  // A field that is emptied stays under the caret.
  await screen.field('/field_40').fill('');
  await page.keyboard.type('again');
  await sends(screen, '{"field_1":18446744073709551615,"field_40":"again",');
});

test('a refused Run shows the errors in fields that were not drawn', async ({ page, start }) => {
  const screen = await openConnected(page, await start(TARGET));
  await screen.pick('nested');
  const find = page.getByLabel('Find a field');
  await find.fill('group_9.field_49');
  await screen.field('/group_9/field_49').fill('1.5');
  await find.fill('');
  await expect(screen.field('/group_9/field_49')).toHaveCount(0);
  await page.getByTestId('run').click();
  const error = page.locator('[data-field-error="/group_9/field_49"]');
  await expect(error).toHaveText('Must be a whole number.');
  await expect(error).toBeInViewport();
  await expectAccessible(page);
  await screen.field('/group_9/field_49').fill('1');
  await expect(error).toHaveCount(0);
  await page.keyboard.type('5');
  await page.getByTestId('run').click();
  await expect(screen.result).toContainText('"group_9":{"field_0":"","field_49":15}');
});

test('a row that is added or opened gets the caret, whichever page it falls on', async ({ page, start }) => {
  const screen = await openConnected(page, await start(TARGET));
  await screen.pick('rows');
  await screen.button('Add item to rows').click();
  await expect(screen.field('/rows/498')).toBeFocused();
  await page.keyboard.type('last');
  await screen.button('Remove rows.497').click();
  await page.getByTestId('run').click();
  await expect(screen.result).toContainText('"value_496","last"]');

  await screen.pick('growing');
  await screen.field('/note').pressSequentially('more');
  await expect(page.getByText('of 501 fields').first()).toBeVisible();
  await expect(screen.field('/note')).toHaveValue('more');
  await expect(screen.field('/note')).toBeFocused();

  await screen.pick('closed');
  await screen.button('Fill in settings').click();
  await expect(screen.field('/settings/field_0')).toBeFocused();
  await expect(page.getByText('1–40 of 502 fields').first()).toBeVisible();
});

test('a long list is searched, and sends only what was chosen', async ({ page, start }) => {
  const screen = await openConnected(page, await start(TARGET));
  const choice = screen.field('/choice');
  await screen.pick('titled');
  await choice.focus();
  await page.keyboard.type('title 199');
  await expect(page.getByText('12 of 2,000 options')).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await expect(choice).toBeFocused();
  await expect(choice).toHaveValue('not set');
  await sends(screen, '{}');

  await choice.focus();
  for (const key of ['Enter', 'End', 'ArrowUp', 'Enter']) await page.keyboard.press(key);
  await expect(choice).toHaveValue('Title 1998');
  await sends(screen, '{"choice":"value_1998"}');
  await choice.dblclick();
  await expect(page.getByRole('option', { name: 'Title 1998', selected: true })).toBeInViewport();
  await page.keyboard.press('Home');
  await page.getByRole('option', { name: 'not set' }).click();
  await expect(choice).toHaveValue('not set');

  await screen.pick('several');
  await screen.button('Add item to choices').click();
  await page.keyboard.type('value_1500\n');
  await sends(screen, '{"choices":["value_7","value_1500"]}');

  await screen.pick('options');
  await page.getByLabel('Option for shape').click();
  await page.keyboard.type('kind_444\n');
  await sends(screen, '{"shape":{"kind":"kind_444"}}');
});

test("a prompt's arguments and a server's question are paged too", async ({ page, start }) => {
  const screen = await openConnected(page, await start(TARGET));
  await screen.start('ask');
  await screen.question.getByLabel('Find a field').fill('field_496');
  await screen.field('/field_496').fill('yes');
  await expectAccessible(page);
  await page.getByTestId('accept').click();
  await expect(screen.result).toContainText('"content":{"field_496":"yes"}');
  await screen.tab('Prompts');
  await screen.pick('arguments');
  await expect(page.getByText('1–40 of 500 fields').first()).toBeVisible();
});
