import type { Page } from '@playwright/test';

type Action =
  | { click: string }
  | { fill: string; text: string }
  /** `to` is a share of the scroll range. */
  | { scroll: string; to: number };

/** An element, and a text that it must hold. `absent` must match nothing. */
interface Sight {
  selector: string;
  text?: string;
  absent?: string;
  /** It must be what is drawn in the middle of this element. */
  amid?: string;
  /** This is clicked as soon as it appears. */
  onTheWay?: string;
}

/** Milliseconds from an action until the frame that shows a sight has been painted, measured inside the page. */
export function timeInPage(page: Page, action: Action, sight: Sight): Promise<number> {
  return page.evaluate(
    async ({ action, sight }) => {
      const find = (selector) => document.querySelector(selector);
      const frame = () => new Promise(requestAnimationFrame);
      function seen() {
        if (sight.onTheWay) find(sight.onTheWay)?.click();
        const box = sight.amid && find(sight.amid).getBoundingClientRect();
        const element = box
          ? document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)?.closest(sight.selector)
          : find(sight.selector);
        return element?.textContent.includes(sight.text ?? '') && !(sight.absent && find(sight.absent));
      }
      let began = performance.now();
      if ('click' in action) find(action.click).click();
      else if ('scroll' in action) {
        // A scroll set by a script takes effect at the next frame, which is when a user's would begin.
        const list = find(action.scroll);
        list.addEventListener('scroll', (event) => (began = event.timeStamp), { once: true, capture: true });
        list.scrollTop = list.scrollHeight * action.to;
      } else {
        find(action.fill).select();
        document.execCommand('insertText', false, action.text);
      }
      do {
        await frame();
        if (performance.now() - began > 60_000) throw new Error(`Not seen in a minute: ${JSON.stringify(sight)}`);
      } while (!seen());
      // A task queued in an animation frame runs after that frame's paint.
      await new Promise((resolve) => setTimeout(resolve));
      return performance.now() - began;
    },
    { action, sight },
  );
}

/** Runs in the page, and collects its long tasks from then on. */
export function observeTasks(): void {
  window.tasks = [];
  new PerformanceObserver((list) => window.tasks.push(...list.getEntries().map((task) => task.duration))).observe({
    type: 'longtask',
  });
}

/** The longest task since it was last asked. 0 means that none reached 50 ms. */
export const longestTask = (page: Page): Promise<number> => page.evaluate(() => Math.max(0, ...window.tasks.splice(0)));

/** Starts watching for long tasks, and gives a way to ask for the longest. */
export async function watchTasks(page: Page): Promise<() => Promise<number>> {
  await page.evaluate(observeTasks);
  return () => longestTask(page);
}

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export async function sample(times: number, measure: (index: number) => Promise<number>): Promise<number> {
  const values: number[] = [];
  for (let index = 0; index < times; index++) values.push(await measure(index));
  return median(values);
}
