import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { storeLongRecording, type Traffic } from '../drivers/long-recording';
import { expect, test } from '../drivers/loupe';
import { ms, report } from './report';
import { median, timeInPage } from './stopwatch';

/** The heap of each of Loupe's threads is capped. `storeLongRecording` caps the disk. */
const env = { NODE_OPTIONS: '--max-old-space-size=1024' };
const RECORDING = '[aria-label=Recordings] li button';
const FILTER = '[aria-label="Filter traffic"]';
/** A filter that only the last frame matches. */
const LAST_FRAME = 'kind:invalid';
const ONE_ROW = '[data-testid=traffic] [aria-rowcount="1"]';
const megabytes = (bytes: number): string => `${Math.round(bytes / 1e6)} MB`;

function reopen(traffic: Traffic, frames: number, targetMs: number): void {
  const title = `${frames.toLocaleString('en')} frames of ${traffic}`;
  test(`reopen ${title}`, async ({ page, start }) => {
    const home = mkdtempSync(join(tmpdir(), 'mcp-loupe-reopen-'));
    const index = join(home, 'indexes', traffic);
    /** A new Loupe, with its page at rest. */
    async function begin() {
      const loupe = await start([], { home, env });
      await loupe.open(page);
      await expect(page.locator(RECORDING).first()).toBeVisible();
      await page.waitForTimeout(500);
      return loupe;
    }
    try {
      storeLongRecording(home, traffic, frames);
      const first = await begin();
      const began = performance.now();
      await page.locator(RECORDING).first().click();
      await page.locator(FILTER).fill(LAST_FRAME);
      await expect(page.locator(ONE_ROW)).toContainText('The last line', { timeout: 500_000 });
      const readThrough = performance.now() - began;
      await expect.poll(() => statSync(index, { throwIfNoEntry: false }), { timeout: 60_000 }).toBeDefined();
      await first.stop();

      const times: number[] = [];
      let rss = 0;
      for (let run = 0; run < 3; run++) {
        const loupe = await begin();
        const opening = await timeInPage(
          page,
          { click: RECORDING },
          { selector: `[data-testid=traffic][data-count="${frames}"] [data-testid=traffic-row]` },
        );
        const filtering = await timeInPage(
          page,
          { fill: FILTER, text: LAST_FRAME },
          { selector: ONE_ROW, text: 'The last line' },
        );
        times.push(opening + filtering);
        rss = Math.max(rss, Number(execFileSync('ps', ['-o', 'rss=', '-p', String(loupe.pid)])) * 1024);
        await loupe.stop();
      }
      const costs = `first opening ${ms(readThrough)}, index ${megabytes(statSync(index).size)}, RSS ${megabytes(rss)}`;
      const time = median(times);
      report(`Reopen and filter ${title}`, `${ms(time)} (${costs})`, `≤ ${targetMs / 1000} s`, time <= targetMs);
    } finally {
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    }
  });
}

reopen('notifications', 1_000_000, 1000);
reopen('stderr', 1_000_000, 1000);
reopen('calls', 1_000_000, 1000);
reopen('mixed', 10_000_000, 3000);
