import { cpus } from 'node:os';
import { expect, test } from '../drivers/loupe';
import { openConnected, serverScript } from '../drivers/screen';
import { startFloor } from './floor';
import { megabytes, peakRssOf, rssOf } from './memory';
import { ms, report, times } from './report';
import { sample, timeInPage, watchTasks } from './stopwatch';

const LOAD = serverScript('load-server.mjs');
const TARGET = ['--', process.execPath, LOAD];
const LIST = '[data-testid=traffic] [role=grid]';
const SEARCHING = '[data-testid=traffic] [role=progressbar]';
const ROW = '[data-testid=traffic-row]';

async function open(page, loupe) {
  const screen = await openConnected(page, loupe);
  let calls = 0;
  /** Click to painted result. Each call's argument differs, so that an older result cannot pass for it. */
  async function call(tool, field, value) {
    await screen.pick(tool);
    await screen.field(`/${field}`).fill(String(value));
    await page.waitForTimeout(500);
    return timeInPage(
      page,
      { click: '[data-testid=run]' },
      { selector: '[data-testid=result][data-status=ok]', text: `${tool} done ${value}` },
    );
  }
  const echo = () => call('echo', 'text', `number ${++calls}.`);
  await echo();
  return {
    screen,
    call,
    echo,
    frames: async () => Number(await page.getByTestId('traffic').getAttribute('data-count')),
  };
}

test.beforeAll(({ browser }) =>
  console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}, Chromium ${browser.version()}`),
);

test('floods and large results', async ({ page, start }) => {
  const floor = startFloor(LOAD);
  await floor.call('flood', { count: 10_000 });
  const floodFloor = await sample(5, () => floor.call('flood', { count: 100_000 }));
  const textFloor = await sample(5, () => floor.call('big_text', { megabytes: 50 }));
  floor.stop();

  const { call, frames } = await open(page, await start(TARGET));
  const longest = await watchTasks(page);
  const tenth = await sample(5, (index) => call('flood', 'count', 10_000 + index));
  const before = await frames();
  const flood = await sample(5, (index) => call('flood', 'count', 100_000 + index));
  await expect.poll(frames).toBe(before + 5 * (100_000 + 2) + 10);
  report('100,000 notifications, none lost', times(flood, floodFloor), '≤ 2.5× floor', flood <= 2.5 * floodFloor);

  const small = await sample(5, (index) => call('big_text', 'megabytes', `5.00${index + 1}`));
  const text = await sample(5, (index) => call('big_text', 'megabytes', `50.00${index + 1}`));
  report('50 MB text, first screen', times(text, textFloor), '≤ 2× floor', text <= 2 * textFloor);
  const task = await longest();
  report('Longest task during these', task ? ms(task) : 'under 50 ms', '≤ 100 ms', task <= 100);
  report('10,000 to 100,000 frames', times(flood, tenth), '≤ 12×', flood <= 12 * tenth);
  report('5 MB to 50 MB', times(text, small), '≤ 12×', text <= 12 * small);
});

test('memory for large output', async ({ page, start }) => {
  for (const [work, tool, size, limit] of [
    ['50 MB text', 'big_text', 50, 300],
    ['100 MB of stderr with no newline', 'big_stderr', 100, 200],
  ]) {
    const loupe = await start([...TARGET, '--stderr']);
    await (await open(page, loupe)).call(tool, 'megabytes', size);
    const [{ recording }] = (await loupe.api('/api/servers')).servers;
    const findings = () => loupe.api('/api/views/findings', { recording, limit: 0 });
    await expect.poll(async () => (await findings()).pending, { timeout: 30_000 }).toBeFalsy();
    const peak = peakRssOf(loupe.pid);
    const [{ bytes }] = (await loupe.api('/api/recordings')).recordings;
    expect(bytes).toBeGreaterThan(size * 1e6);
    report(`${work}: peak proxy RSS`, megabytes(peak), `≤ ${limit} MB`, peak <= limit);
    await loupe.stop();
  }
});

test('a million frames', async ({ page, start, context }) => {
  const loupe = await start(TARGET);
  const { screen, call, echo, frames } = await open(page, loupe);
  const empty = await sample(21, echo);
  const tenth = await sample(3, (index) => call('flood', 'count', 100_000 + index));
  await loupe.stop();

  const fresh = await start(TARGET);
  const full = await open(page, fresh);
  const million = await full.call('flood', 'count', 1_000_000);
  expect(await frames()).toBeGreaterThan(1_000_000);
  report('100,000 to 1,000,000 frames', times(million, tenth), '≤ 12×', million <= 12 * tenth);
  const loaded = await sample(21, full.echo);
  report('Echo at 1,000,000 frames', times(loaded, empty), '≤ 1.3× an empty log', loaded <= 1.3 * empty);

  await page.getByRole('tab', { name: 'Frames' }).click();
  await expect(screen.rows('log #1000000').or(screen.rows('echo done')).first()).toBeVisible();
  const jump = await sample(9, async (index) => {
    await page.waitForTimeout(200);
    return timeInPage(
      page,
      { scroll: LIST, to: ((index * 0.37) % 0.9) + 0.05 },
      { selector: ROW, text: 'log #', amid: LIST },
    );
  });
  report('Jump anywhere', ms(jump), '≤ 50 ms', jump <= 50);

  const box = '[aria-label="Filter traffic"]';
  async function filter(text, sight) {
    await page.locator(box).fill('');
    await expect(page.locator(LIST)).toHaveAttribute('aria-rowcount', /^\d{7}$/);
    await page.waitForTimeout(500);
    return timeInPage(page, { fill: box, text }, { ...sight, absent: SEARCHING });
  }
  const fields = ['method:tools/call', 'tool:echo', 'kind:response', 'dir:out', 'status:ok -method:notifications/*'];
  const field = await sample(5, (index) => filter(fields[index], { selector: `${LIST}:not([aria-rowcount^="1000"])` }));
  report('Field filter', ms(field), '≤ 200 ms', field <= 200);
  const search = await sample(5, (index) =>
    filter(`"log #77777${index} "`, { selector: `${LIST}[aria-rowcount="1"]`, text: `#77777${index}` }),
  );
  report('Body search', ms(search), '≤ 1 s', search <= 1000);

  const rss = rssOf(fresh.pid);
  report('Proxy RSS', megabytes(rss), '≤ 300 MB', rss <= 300);
  const heap = (await (await context.newCDPSession(page)).send('Runtime.getHeapUsage')).usedSize / 1e6;
  report('Page heap', `${Math.round(heap)} MB`, '≤ 60 MB', heap <= 60);
});

test('a flood beside a call', async ({ page, start }) => {
  const loupe = await start(TARGET);
  const { echo } = await open(page, loupe);
  const [{ id, fingerprint }] = (
    await loupe.api('/api/servers/add', { text: `"${process.execPath}" "${LOAD}" --tools 1` })
  ).servers;
  await loupe.api('/api/servers/connect', { server: id, approve: fingerprint });
  const other = async () => (await loupe.api('/api/servers')).servers.find((server) => server.id === id);
  await expect.poll(async () => (await other()).status).toBe('connected');
  const alone = await sample(5, echo);
  const params = JSON.stringify({ name: 'flood', arguments: { count: 3_000_000 } });
  const { seq } = await loupe.api('/api/calls/start', { server: id, method: 'tools/call', params });
  const beside = await sample(5, echo);
  expect((await loupe.api('/api/views/call', { recording: (await other()).recording, seq })).status).toBe('pending');
  report("Echo during another server's flood", times(beside, alone), 'no stall (≤ 500 ms)', beside <= 500);
});
