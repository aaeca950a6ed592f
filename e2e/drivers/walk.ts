import type { BrowserContext, Page } from '@playwright/test';
import { onAsked } from './asked';
import { expect } from './loupe';

const ROLES = ['button', 'tab', 'option', 'menuitem', 'menuitemradio', 'menuitemcheckbox', 'checkbox', 'row'] as const;
/** Controls that lead off this machine, open a window of the system, edit a host's config, or end the walk's server for good. */
const AVOIDED = /model|playground|chat|sign in|find my|import|collector|^remove$|^open and accept$|^write the file$/i;
/** The requests that make Loupe send, start or create something. */
const ACTING =
  /^\/api\/(calls\/(start|resend|compose)|servers\/(answer|connect|add|copy|rerun)|(repeat|explore|check|suites|taps)\/(start|run))$/;
const RAW_ERROR =
  /\b(Type|Reference|Range|Syntax|Zod)Error\b|\[object \w+\]|\bundefined\b|\bNaN\b|\bE[A-Z]{4,}: |Invalid input|Unexpected token|Cannot read prop|✖|could not draw/;

export interface Spot {
  name: string;
  x: number;
  y: number;
}

/** Mulberry32. */
export function randomOf(seed: number) {
  let state = seed;
  function below(limit: number): number {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) % limit;
  }
  return <Item>(items: readonly Item[]): Item | undefined => items[below(items.length || 1)];
}

/** The controls, or with `textbox` the fields, that a pointer can reach now. */
export async function spotsOn(page: Page, roles: readonly string[] = ROLES): Promise<Spot[]> {
  const all = roles.map((role) => page.getByRole(role as 'button')).reduce((some, more) => some.or(more));
  const spots = await all.evaluateAll((elements) =>
    elements.flatMap((element) => {
      const { left, top, width, height } = element.getBoundingClientRect();
      const x = left + Math.min(width / 2, 40);
      const y = top + height / 2;
      const isReachable = element.contains(document.elementFromPoint(x, y));
      if (!isReachable || element.matches(':disabled, [type=file]')) return [];
      return { name: (element.ariaLabel ?? element.textContent ?? '').trim().slice(0, 60), x, y };
    }),
  );
  return spots.filter(({ name }) => !AVOIDED.test(name));
}

/** Watches what every tab asks of Loupe, and holds each gesture to what it may cause. */
export async function watchRequests(context: BrowserContext) {
  const underWay = new Set<unknown>();
  const acted: string[] = [];
  let checked = 0;
  // Whatever is clicked, nothing leaves the machine.
  await context.route(
    ({ hostname, pathname }) =>
      hostname !== '127.0.0.1' || /^\/api\/(chats\/send|model\/(sample|update))/.test(pathname),
    (route) => route.abort(),
  );
  await context.addInitScript(() => {
    const note = ({ target }: Event) => Object.assign(window, { ranForm: target.closest?.('[data-form-run]') != null });
    addEventListener('click', note, true);
  });
  const watch = (page: Page) =>
    onAsked(page, (path, ended) => {
      if (path.startsWith('/api/') && !path.startsWith('/api/views')) underWay.add(ended);
      if (ACTING.test(path)) acted.push(path);
      void ended.then(() => underWay.delete(ended));
    });
  context.pages().forEach(watch);
  context.on('page', watch);

  /** Waits for what a gesture has set going. Long work, such as a check, is left running. */
  async function settle(page: Page): Promise<void> {
    const painted = () => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
    const until = async (isDone: () => boolean | Promise<boolean>, ms: number) => {
      const end = Date.now() + ms;
      while (!(await isDone()) && Date.now() < end) await painted();
    };
    await painted();
    // A form is validated on another thread before it is sent.
    const ranForm = await page.evaluate(() => Reflect.get(window, 'ranForm') && Reflect.set(window, 'ranForm', false));
    const isRefused = () => page.locator('[data-form-scope] [role=alert]').first().isVisible();
    if (ranForm) await until(() => acted.length > checked || isRefused(), 5000);
    await until(() => underWay.size === 0, 3000);
    underWay.clear();
    await painted();
  }

  return {
    acted,
    /** After a press, each kind of action may have happened once. After anything else, none may have. */
    async check(page: Page, wasPress: boolean): Promise<void> {
      if (!wasPress) await page.evaluate(() => Reflect.set(window, 'ranForm', false));
      await settle(page);
      const fresh = acted.slice(checked);
      checked = acted.length;
      expect(fresh, 'what this gesture made Loupe do').toEqual(wasPress ? [...new Set(fresh)] : []);
      const text = await page.locator('body').innerText();
      expect(
        text.split('\n').filter((line) => RAW_ERROR.test(line)),
        'raw error text',
      ).toEqual([]);
    },
  };
}
