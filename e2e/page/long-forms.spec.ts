import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { expect, test } from '../drivers/loupe';
import { openConnected, serverScript } from '../drivers/screen';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
const TARGET = ['--', process.execPath, serverScript('long-forms-server.mjs'), '500', '2000'];
/** In a window this tall, an open list does not cover Run. */
const TALL = { width: 1280, height: 1000 };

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

for (const [tool, label, word, sent] of [
  ['enum', 'choice', 'value_', (at: number) => `{"choice":"value_${at}"}`],
  ['titled', 'choice', 'Title ', (at: number) => `{"choice":"value_${at}"}`],
  ['several', 'choices.0', 'value_', (at: number) => `{"choices":["value_${at}"]}`],
  ['options', 'Option for shape', 'kind_', (at: number) => `{"shape":{"kind":"kind_${at}"}}`],
] as const) {
  test(`the option that is highlighted in an open list is the one sent: ${tool}`, async ({ page, start }) => {
    const screen = await openConnected(page, await start(TARGET));
    await page.setViewportSize(TALL);
    const list = page.getByRole('combobox', { name: label, exact: true });
    const type = async (text: string): Promise<void> => {
      await list.click();
      await page.keyboard.type(text);
    };
    await screen.pick(tool);
    await type(`${word}499\n`);
    await type(`${word}77`);
    await page.keyboard.press('Control+Enter');
    await expect(screen.result).toContainText(`"arguments":${sent(77)}`);
    await expect(list).toBeFocused();

    await type(`${word}123`);
    await page.keyboard.press('Tab');
    await sends(screen, sent(123));
    await type(`${word}45`);
    await sends(screen, sent(45));

    // A search that is deleted leaves the choice as it was.
    await type('x');
    await page.keyboard.press('Backspace');
    const options = page.getByRole('listbox', { name: `Options of ${label}` });
    await expect(options.getByRole('option', { selected: true })).toHaveAttribute('title', `${word}45`);
  });
}

test('nothing is sent while the search of a list matches no option', async ({ page, start }) => {
  const screen = await openConnected(page, await start(TARGET));
  await page.setViewportSize(TALL);
  await screen.pick('enum');
  await screen.field('/choice').click();
  await page.keyboard.type('value_9\n');
  await page.keyboard.type('value_12x');
  await page.keyboard.press('Control+Enter');
  await page.getByTestId('run').click();
  await expect(page.getByLabel('Search the options of choice')).toBeFocused();
  await expect(page.getByText('No option matches.')).toBeVisible();
  await page.keyboard.press('Backspace');
  // The server's answer repeats the request, and so tells whether another call came before it.
  await sends(screen, '{"choice":"value_12"}');
  const idOf = async (): Promise<number> => Number(/Got .*?"id":(\d+)/.exec(await screen.result.innerText())?.[1]);
  const id = await idOf();
  await screen.field('/choice').click();
  await page.keyboard.type('value_13x');
  await page.keyboard.press('Control+Enter');
  await page.keyboard.press('Backspace');
  await sends(screen, '{"choice":"value_13"}');
  expect(await idOf()).toBe(id + 1);
});

test('a refused Run puts the caret in the first problem, and does not narrow a search', async ({ page, start }) => {
  const screen = await openConnected(page, await start(TARGET));
  await screen.pick('sparse');
  await screen.field('/field_1').fill('1');
  await page.keyboard.press('Control+Enter');
  await expect(screen.field('/field_301')).toBeFocused();
  await page.keyboard.type('2');
  await page.keyboard.press('Control+Enter');
  await expect(screen.field('/field_497')).toBeFocused();

  const find = page.getByLabel('Find a field');
  await find.fill('field_400');
  await find.press('Enter');
  await expect(screen.field('/field_400')).toBeFocused();
  await expect(screen.field('/field_400')).toHaveValue('');

  await page.getByLabel('Fields to show').selectOption('required');
  await expect(page.getByText('No field matches under “Required”.')).toBeVisible();
  await screen.button('Search all fields').click();
  await expect(screen.field('/field_400')).toBeVisible();
});

test('a field of an object that is not filled in is found, and typing in it fills it in', async ({ page, start }) => {
  const screen = await openConnected(page, await start(TARGET));
  await screen.pick('optional');
  await page.getByLabel('Find a field').fill('outer.inner.field_56');
  await expect(screen.field('/outer/inner/field_56')).toBeVisible();
  await expectAccessible(page);
  await sends(screen, '{}');
  await page.getByLabel('Find a field').press('Enter');
  await page.keyboard.type('deep');
  await sends(screen, '{"outer":{"inner":{"field_56":"deep","name":""}}}');
});

test('a form says that it lists only the first of very many problems', async ({ page, start }) => {
  const screen = await openConnected(page, await start(TARGET));
  await screen.pick('required');
  await page.getByTestId('run').click();
  await expect(page.getByText('At least 100 problems found.')).toBeVisible();
  await expect(page.getByRole('option', { name: 'With problems (100+)' })).toBeAttached();
  await expect(page.getByText('Not on this page: at least 60 fields with a problem.')).toBeVisible();
});

test('a long form keeps its page and search while another view is shown', async ({ page, start }) => {
  const screen = await openConnected(page, await start(TARGET));
  const views = page.getByRole('tablist', { name: 'Arguments' });
  await screen.pick('fields');
  await page.getByLabel('Find a field').fill('field_1');
  await screen.button('Next fields').first().click();
  await views.getByRole('tab', { name: 'JSON' }).click();
  await views.getByRole('tab', { name: 'Form' }).click();
  await expect(page.getByText('41–80 of 111 fields').first()).toBeVisible();
  await page.getByLabel('Find a field').press('Enter');
  await expect(screen.field('/field_1')).toBeFocused();
});
