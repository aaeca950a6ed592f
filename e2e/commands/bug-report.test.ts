import { execSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createElement } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import Markdown from 'react-markdown';
import { expect, onTestFinished, test } from 'vitest';
import { cardFor, cardSite, catalogOf } from '../servers/cards';
import { CLI, DEMO, runCli } from '../servers/process';

const KEY = 'hunter2-0123456789abcdef';
const SERVER = `
const loud = '\\n\`\`\`\\n\`\`\`\`\\r\`\`\`\`\`\\n# OUT <img src=x> \\u001b[2J' + process.env.API_KEY;
require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method } = JSON.parse(line);
  const send = (answer) => console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
  if (method === 'initialize')
    send({ result: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: loud, version: '7.1' } } });
  else if (method === 'tools/list') send({ result: { tools: [] } });
  else if (method === 'tools/call') {
    console.error('Traceback' + loud);
    setTimeout(() => send({ error: { code: -32603, message: 'It broke in mode ' + process.env.MODE + loud } }), 50);
  } else if (id !== undefined) send({ error: { code: -32601, message: 'No.' } });
});`;

function scratch() {
  const home = mkdtempSync(join(tmpdir(), 'mcp-loupe-'));
  onTestFinished(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  return { home, run: (...args: string[]) => runCli(args, { home }) };
}

test.skipIf(process.platform === 'win32')(
  "a report is masked, keeps a server's text in blocks, and its command fails alike",
  async () => {
    const { home, run } = scratch();
    writeFileSync(join(home, 'server.cjs'), SERVER);
    const target = ['-e', `API_KEY=${KEY}`, '-e', 'MODE=fast', '--cwd', home, '--', process.execPath, 'server.cjs'];
    await run('call', 'a`\n# OUT', '--args', `{"n":9007199254740993,"s":"it's"}`, ...target);
    const { stdout: report } = await run('report');
    expect(report).toMatch(/^## `tools\/call` failed with a JSON-RPC error\n/);
    for (const part of ['It broke in mode fast', 'Traceback', '2025-06-18 over stdio', '9007199254740993'])
      expect(report).toContain(part);
    expect(report).not.toContain(KEY);
    expect(report).not.toContain('\u001b');
    const html = renderToStaticMarkup(createElement(Markdown, null, report));
    expect(html).toContain('OUT');
    expect(html.replace(/<pre>.*?<\/pre>/gs, '')).not.toContain('OUT');

    const [, command] = /```sh\nmcp-loupe (.*?)\n```/s.exec(report);
    const env = { ...process.env, MCP_LOUPE_HOME: home, MCP_API_KEY: KEY, MCP_MODE: 'fast' };
    expect(() => execSync(`'${process.execPath}' '${CLI}' ${command}`, { env, stdio: 'pipe' })).toThrow(
      'It broke in mode fast',
    );
  },
);

test('a report is about a failed start, a finding or nothing, whichever the recording has', async () => {
  const { run } = scratch();
  expect(await run('report')).toMatchObject({ code: 1, stderr: 'There are no recordings yet.\n' });
  await run('list', 'tools', '--', process.execPath, '-e', 'console.error("no" + " database"); process.exit(3)');
  expect((await run('report')).stdout).toMatch(
    /^## The connection.*exited with code 3.*### Stderr\s+```text\nno database/s,
  );
  await run('check', '-e', 'FLAWS=glued', '--', process.execPath, 'e2e/servers/flawed-server.mjs');
  expect((await run('report')).stdout).toMatch(/^## Error: `stray-stdout`.*mcp-loupe check -e FLAWS=.*Listing…/s);
  expect(await run('report', '--rule', 'nope')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('stray-stdout'),
  });
  await run('call', 'echo', '--arg', 'text=hi', ...DEMO);
  expect((await run('report')).stdout).toMatch(/^## No failure was found/);
});

test("--host reports a host's worst finding, or says that it has none", async () => {
  const { run } = scratch();
  await run('list', 'tools', '--', process.execPath, 'e2e/servers/quirks-server.mjs');
  expect((await run('report', '--host', 'claude-code', '--server-name', 'shop')).stdout).toMatch(
    /^## Error: `host-drops-tool`.*check --host claude-code --server-name shop/s,
  );
  expect((await run('report', '--host', 'codex', '--frame', '1')).stderr).toContain('not known to change anything');
});

const flawed = (flaws: string) => ['-e', `FLAWS=${flaws}`, '--', process.execPath, 'e2e/servers/flawed-server.mjs'];
const framesOf = (report: string): string => /### Frames(.*?)\n### /s.exec(report)[1];

test('stray stdout during a call is told on stderr, and reported with that call', async () => {
  const { run } = scratch();
  expect(await run('call', 'greet', ...flawed('call-print'))).toMatchObject({
    code: 0,
    stdout: 'Hello.\n',
    stderr: expect.stringContaining('error stray-stdout: The server wrote a line that is not JSON-RPC to stdout.'),
  });
  const { stdout: report } = await run('report');
  expect(report).toMatch(/^## Error: `stray-stdout`.*```sh\nmcp-loupe call greet /s);
  expect(framesOf(report)).toMatch(/"tools\/call".*Greeting….*Hello\./s);
});

test('text that spoils an answer is told beside the failure, and reported with the call', async () => {
  const { run } = scratch();
  const { stderr } = await run('call', 'greet', '--timeout', '3', ...flawed('call-glued'));
  expect(stderr).toContain('error stray-stdout: Other text is on the same line');
  expect((await run('report', '--rule', 'stray-stdout')).stdout).toContain('```sh\nmcp-loupe call greet ');
});

test('stray stdout after an answer is reported with the call before it, and at the start with check', async () => {
  const { run } = scratch();
  await run('call', 'greet', ...flawed('late-print'));
  expect((await run('report')).stdout).toMatch(/mcp-loupe call greet .*after this call had ended.*Greeted\./s);
  expect((await run('call', 'greet', ...flawed('print'))).stderr).not.toContain('stray-stdout');
  expect((await run('report')).stdout).toMatch(/^## Error: `stray-stdout`.*```sh\nmcp-loupe check /s);
});

test("a card's report has that card of the catalog, and what the server said of itself", async () => {
  const { run } = scratch();
  const shop = await cardSite();
  onTestFinished(shop.close);
  shop.paths['/.well-known/ai-catalog.json'] = catalogOf({ url: '/shop.json' }, { url: '/other.json' });
  shop.paths['/shop.json'] = cardFor(shop.url, { version: '2.0.0' });
  shop.paths['/other.json'] = cardFor(`${shop.origin}/other`);
  await run('check', shop.url);
  const frames = framesOf((await run('report', '--rule', 'card-disagrees')).stdout);
  expect(frames).toMatch(/"version":"1\.0\.0".*GET \S+\/shop\.json.*HTTP\/1\.1 200.*"version":"2\.0\.0"/s);
  expect(frames).not.toMatch(/\/other|catalog\.json/);
});
