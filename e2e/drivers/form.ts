import { readFileSync } from 'node:fs';
import { expect, type Page } from '@playwright/test';
import { choose } from './menu';

export type Form = ReturnType<typeof formOn>;

/** Drives a tool's form. `log` is the file to which the forms server appends each call that it receives. */
export function formOn(page: Page, log: string) {
  const calls = () => readFileSync(log, 'utf8').split('\n').slice(0, -1);
  const input = (pointer: string) => page.locator(`[data-pointer="${pointer}"]`);
  const button = (name: string) => page.getByRole('button', { name, exact: true });
  const editor = () => page.locator('[data-form-scope] .view-lines').first();
  const view = (name: string) => page.getByRole('tablist', { name: 'Arguments' }).getByRole('tab', { name }).click();
  let expected = 0;

  /** The arguments as the server received them. Fails if anything was sent that no test asked for. */
  async function sent(send: () => Promise<void>) {
    await send();
    expected++;
    await expect.poll(() => calls().length, { intervals: [20] }).toBe(expected);
    await expect(page.getByTestId('result')).toHaveAttribute('data-status', 'ok');
    await expect(page.getByTestId('outdated')).toBeHidden();
    const line = calls()[expected - 1];
    return /"arguments":(.*?)(,"_meta":\{.*\})?\}(,"id":[^,]*)?\}$/.exec(line)?.[1] ?? line;
  }

  return {
    page,
    input,
    button,
    editor,
    view,
    sent,
    field: (pointer: string) => page.locator(`[data-field="${pointer}"]`),
    run: () => sent(() => page.getByTestId('run').click()),
    sendAnyway: () => sent(() => button('Send anyway').click()),
    pick: (name: string, label: string) => page.getByLabel(`Option for ${name}`).selectOption({ label }),
    async open(tool: string) {
      // The list draws only the rows near those in sight.
      await page.getByLabel('Search tools').fill(tool);
      await page.locator(`[data-testid=tool][data-name="${tool}"]`).click();
      await view('Form');
      await choose(page, 'More for the form', 'Reset the form');
    },
    async fill(texts: Record<string, string>) {
      for (const [pointer, text] of Object.entries(texts)) await input(pointer).fill(text);
    },
    async choose(labels: Record<string, string>) {
      for (const [pointer, label] of Object.entries(labels)) await input(pointer).selectOption({ label });
    },
    async tick(pointer: string, ...labels: string[]) {
      for (const label of labels) await input(pointer).getByLabel(label).check();
    },
    async press(...names: string[]) {
      for (const name of names) await button(name).click();
    },
    async typeJson(text: string) {
      await view('JSON');
      await editor().click();
      await page.keyboard.press('ControlOrMeta+A');
      await page.keyboard.type(text);
    },
    /** Runs, and expects exactly these errors and no call. */
    async refused(errors: Record<string, string>) {
      await page.getByTestId('run').click();
      for (const [pointer, message] of Object.entries(errors)) {
        await expect(page.locator(`[data-field-error="${pointer}"]`)).toHaveText(message);
      }
      await expect(page.locator('[data-field-error]')).toHaveCount(Object.keys(errors).length);
      expect(calls()).toHaveLength(expected);
    },
  };
}
