import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { expect, type Page } from '@playwright/test';
import { startCli } from '../servers/process';
import type { Loupe } from './loupe';

export const EVERYTHING = createRequire(import.meta.url).resolve(
  '@modelcontextprotocol/server-everything/dist/index.js',
);
export const serverScript = (name: string) => fileURLToPath(new URL(`../servers/${name}`, import.meta.url));
export const listenDemo = (port = 0) => startCli(['demo', '--listen', String(port)], /http:\S+(?=\s)/);

/** The page, as a user works it. */
export function screenOf(page: Page) {
  const result = page.getByTestId('result');
  const screen = {
    page,
    result,
    question: page.getByRole('region', { name: 'Request from the server' }),
    button: (name: string) => page.getByRole('button', { name, exact: true }),
    field: (pointer: string) => page.locator(`[data-pointer="${pointer}"]`),
    rows: (text: string | RegExp) => page.getByTestId('traffic-row').filter({ hasText: text }),
    tab: (name: string) => page.getByRole('tablist', { name: 'Sections' }).getByRole('tab', { name }).click(),
    view: (name: string) => page.getByRole('tablist', { name: 'Arguments' }).getByRole('tab', { name }).click(),
    resultAs: (name: string) => page.getByRole('tablist', { name: 'Result as' }).getByRole('tab', { name }).click(),
    pick: (name: string) => page.locator(`[role=option][data-name="${name}"]`).click(),
    is: (status: string) => expect(page.getByTestId('connection')).toHaveAttribute('data-status', status),
    ends: (status = 'ok') => expect(result).toHaveAttribute('data-status', status),
    async start(name: string, fields: Record<string, string> = {}) {
      await screen.pick(name);
      await expect(page.getByRole('heading', { name, exact: true })).toBeVisible();
      for (const [key, text] of Object.entries(fields)) await screen.field(`/${key}`).fill(text);
      await page.getByTestId('run').click();
    },
    async run(name: string, fields: Record<string, string> = {}, status = 'ok') {
      const runs = page.getByText(/^Runs \(\d+\)/);
      await screen.pick(name);
      await expect(result.or(page.getByText('No result yet'))).toBeVisible();
      const before = (await runs.count()) ? await runs.textContent() : '';
      const traffic = page.getByTestId('traffic');
      const frames = await traffic.getAttribute('data-count');
      await screen.start(name, fields);
      await expect(runs).not.toHaveText(before ?? '');
      await screen.ends(status);
      await expect(result.getByText('Sent with other arguments')).toBeHidden();
      // The traffic is drawn after the result.
      await expect(traffic).not.toHaveAttribute('data-count', frames ?? '');
    },
    /** Sets the traffic filter and view through the URL. */
    async traffic(filter: string, view?: string) {
      const url = new URL(page.url());
      url.searchParams.set('filter', filter);
      if (view) url.searchParams.set('view', view);
      await page.goto(url.href);
    },
  };
  return screen;
}

export async function openConnected(page: Page, loupe: Loupe) {
  await loupe.open(page);
  const screen = screenOf(page);
  await screen.is('connected');
  return screen;
}

/** The frames of the newest recording. */
export async function framesOf(loupe: Loupe) {
  const { recordings } = await loupe.api('/api/recordings');
  const headers = { authorization: `Bearer ${loupe.token}` };
  const response = await fetch(`${loupe.origin}/api/recordings/${recordings[0].id}/export`, { headers });
  const text = await response.text();
  if (!response.ok) throw new Error(`The export got HTTP ${response.status}: ${text}`);
  return text
    .trim()
    .split('\n')
    .slice(1)
    .map((line) => JSON.parse(line));
}

/** The text of every frame that Loupe sent. */
export const sentBy = async (loupe: Loupe) =>
  (await framesOf(loupe)).filter(({ direction }) => direction === 'out').map(({ text }) => text);
export type Demo = Awaited<ReturnType<typeof listenDemo>>;
