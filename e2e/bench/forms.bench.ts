import { expect, test } from '../drivers/loupe';
import { openConnected, serverScript } from '../drivers/screen';
import { ms, report } from './report';
import { longestTask, observeTasks, sample, timeInPage } from './stopwatch';

const FORM = '[data-pane=form]';
const option = (name: string) => `[role=option][data-name="${name}"]`;
const at = (pointer: string) => `[data-pointer="${pointer}"]`;

/** Each form's tool, and a text field in it. */
const FORMS = {
  '5,000 fields': ['fields', '/field_0'],
  '5,000 required fields': ['required', '/field_0'],
  '100 objects of 50 fields': ['nested', '/group_0/field_0'],
  '5,000 fields by $ref': ['references', '/field_0'],
  'an array of 5,000 items': ['rows', '/rows/0'],
  'an enum of 100,000 values': ['enum', '/note'],
  'a oneOf of 100,000 titled values': ['titled', '/note'],
  'an array of choices from 100,000': ['several', '/note'],
  'a oneOf of 5,000 objects': ['options', '/note'],
};

/** The median time of typing each of these texts over the one before. */
const typing = (page, selector: string, texts: string[]) =>
  sample(texts.length, async (index) => {
    await page.waitForTimeout(100);
    await page.locator(selector).focus();
    return timeInPage(page, { fill: selector, text: texts[index] }, { selector: 'body' });
  });
const reportKeystroke = (work: string, time: number) => report(work, ms(time), '≤ 50 ms', time <= 50);

test('long forms', async ({ page, start }) => {
  const screen = await openConnected(
    page,
    await start(['--', process.execPath, serverScript('long-forms-server.mjs')]),
  );
  await screen.run('short');
  // The proxy first checks the list against its rules.
  await page.waitForTimeout(5000);
  for (const [work, [tool, pointer]] of Object.entries(FORMS)) {
    await screen.pick('short');
    await page.waitForTimeout(500);
    // Only the first opening counts, since later ones find the definition in the page's cache.
    const sight = { selector: `${FORM}:has(h2[title=${tool}]) ${at(pointer)}` };
    const open = await timeInPage(page, { click: option(tool) }, sight);
    report(`Open ${work}`, ms(open), '≤ 300 ms', open <= 300);
    await page.waitForTimeout(1000);
    reportKeystroke('  A keystroke in it', await typing(page, at(pointer), [...'abcdefg']));
    if (tool === 'fields')
      reportKeystroke(
        '  Find a field',
        await typing(page, '[aria-label="Find a field"]', ['f', '4', '49', '499', 'set']),
      );
    if (tool === 'enum' || tool === 'titled') {
      await screen.field('/choice').click();
      const search = '[aria-label^="Search the options"]';
      reportKeystroke('  Search its values', await typing(page, search, ['v', '9', '99', '999', 'value 5']));
      await page.keyboard.press('Escape');
    }
  }
  await screen.tab('Prompts');
  await page.locator(option('arguments')).waitFor();
  const prompt = await timeInPage(page, { click: option('arguments') }, { selector: at('/field_0') });
  report('Open a prompt of 5,000 arguments', ms(prompt), '≤ 300 ms', prompt <= 300);
});

test('50,000 tools', async ({ page, start }) => {
  await page.addInitScript(observeTasks);
  const loupe = await start(['--', process.execPath, serverScript('load-server.mjs'), '--tools', '50000']);
  const screen = await openConnected(page, loupe);
  async function during(work: string, act: () => Promise<unknown>) {
    await act();
    await page.waitForTimeout(1500);
    const task = await longestTask(page);
    report(`Longest task with 50,000 tools: ${work}`, task ? ms(task) : 'under 50 ms', '≤ 100 ms', task <= 100);
  }
  const listed = () =>
    expect(page.getByTestId('tool-list')).toHaveAttribute('data-count', '50005', { timeout: 60_000 });
  await during('connect and list', listed);
  await during('search', () => page.getByLabel('Search tools').pressSequentially('records 49999', { delay: 50 }));
  await during('call one', () => screen.run('search_records_49999', { query: 'a' }));
  await during('palette', async () => {
    await page.keyboard.press('ControlOrMeta+k');
    await page.getByRole('combobox', { name: 'Go to' }).pressSequentially('records_4999', { delay: 50 });
    await page.getByRole('option', { name: 'search_records_49998' }).click();
  });
  await during('list again', () =>
    screen
      .button('List again')
      .click()
      .then(() => page.waitForTimeout(5000)),
  );
  for (const tab of ['Overview', 'Findings', 'Hosts'])
    await during(tab, () => screen.tab(tab).then(() => page.waitForTimeout(3000)));
  await during('back to Tools', () => screen.tab('Tools').then(listed));
});
