import { mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, test } from 'vitest';
import { useScratch } from '../drivers/api';
import { serveModel } from '../servers/model';
import { DEMO, runCli } from '../servers/process';
import { scriptedTarget } from '../servers/scripted';

const scratch = useScratch();
const QUIRKS = fileURLToPath(new URL('../servers/quirks-server.mjs', import.meta.url));
const quirks = (list = 'usual') => ['--', process.execPath, QUIRKS, list];
const preview = (host: string, ...rest: string[]) =>
  runCli(['preview', '--no-record', '--host', host, '--server-name', 'shop', ...rest]);

describe.concurrent('preview', () => {
  test("prints the model's tools, the dropped ones and a result", async ({ expect }) => {
    const { code, stdout } = await preview(
      'codex',
      '--json',
      '--call',
      'answer',
      '--args',
      '{"with":"both"}',
      ...quirks(),
    );
    const { host, tools, dropped, result, ...rest } = JSON.parse(stdout);
    expect([code, host, rest]).toEqual([0, 'codex', {}]);
    expect(tools.find(({ source }) => source === 'book.room-v2')).toMatchObject({
      name: 'book_room_v2',
      namespace: 'mcp__shop',
    });
    expect(dropped).toEqual([{ source: 'views_only', reason: 'Leaves out a tool whose visibility lacks "model".' }]);
    expect(result).toBe('Wall time: ‹a time› seconds\nOutput:\n{"total":12,"currency":"EUR"}');
  });

  test('refuses more tools than it can preview quickly', async ({ expect }) => {
    const load = fileURLToPath(new URL('../servers/load-server.mjs', import.meta.url));
    expect(await preview('codex', '--', process.execPath, load, '--tools', '10000')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('up to 10,000 tools, and the server lists 10,005'),
    });
  });

  test('keeps the digits that the host keeps, and rounds those that it rounds', async ({ expect }) => {
    const [exact, round] = await Promise.all(
      ['codex', 'claude-code'].map((host) => preview(host, '--call', 'ledger_entry', ...DEMO)),
    );
    expect(exact.stdout).toContain('"ledger_id":9007199254740993');
    expect(round.stdout).toMatch(/Rounds a number[\s\S]*"ledger_id":9007199254740992/);
  });

  test('calls no tool that the model is not offered', async ({ expect }) => {
    const { code, stdout, stderr } = await preview('gemini-cli', '--json', '--call', 'second_page', ...quirks('paged'));
    expect(code).toBe(5);
    expect(JSON.parse(stdout)).not.toHaveProperty('result');
    expect(stderr).toContain('second_page was not called. The model is not offered it. Reads only the first page');
  });

  test('says what is not known', async ({ expect }) => {
    const { stdout } = await preview('windsurf', ...quirks('paged'));
    expect(stdout).toMatch(/^unknown +first_page/);
    expect(stdout).toContain('Not known of Windsurf, so shown as the server sent it: names, schemas, limits on tools.');
  });

  test.for([
    [['--host', 'nope'], 'Allowed choices are claude-code'],
    [['--host', 'zed', '--args', '{}'], '--args needs --call'],
    [['--host', 'zed', '--call', 'x', '--args', '[]'], '--args: It must be a JSON object'],
  ] as const)('refuses %j before it starts anything', async ([flags, said], { expect }) => {
    const { code, stderr } = await runCli(['preview', ...flags, '--', 'no-such-command']);
    expect([code, stderr]).toEqual([1, expect.stringContaining(said)]);
  });
});

describe.concurrent('check --host', () => {
  const check = async (...rest: string[]) => {
    const { code, stdout } = await runCli(['check', '--json', '--no-record', ...rest]);
    const report = JSON.parse(stdout);
    return { code, report, ofHosts: report.findings.filter(({ host }) => host) };
  };

  test('reports only on the hosts that are named', async ({ expect }) => {
    const [none, two, muted] = await Promise.all([
      check(...quirks('paged')),
      check('--host', 'gemini-cli', '--host', 'cursor', ...quirks('paged')),
      check('--host', 'gemini-cli', '--mute', 'host-drops-tool', ...quirks('paged')),
    ]);
    expect([none.code, none.ofHosts, none.report.hosts]).toEqual([0, [], undefined]);
    expect(two.code).toBe(6);
    expect(two.ofHosts).toMatchObject([
      { rule: 'host-drops-tool', host: 'gemini-cli', severity: 'error', subject: 'second_page' },
    ]);
    expect(two.report.hosts).toEqual([
      { host: 'gemini-cli', unknown: [] },
      { host: 'cursor', unknown: ['names', 'schemas', 'limits'] },
    ]);
    expect([muted.code, muted.report.muted]).toEqual([0, [{ rule: 'host-drops-tool', count: 1 }]]);
  });

  test('describes its rules in SARIF', async ({ expect }) => {
    const file = join(scratch(), 'out.sarif');
    await check('--host', 'gemini-cli', '--host', 'cline', '--sarif', file, ...quirks('paged'));
    const [{ tool, results }] = JSON.parse(readFileSync(file, 'utf8')).runs;
    const dropped = results.filter(({ ruleIndex }) => tool.driver.rules[ruleIndex].id === 'host-drops-tool');
    expect(new Set(dropped.map(({ partialFingerprints }) => partialFingerprints['finding/v1'])).size).toBe(2);
  });

  test("checks a recording's results", async ({ expect }) => {
    const home = scratch();
    const file = join(home, 'run.jsonl');
    await runCli(['call', 'answer', '--arg', 'with=structured', ...quirks('boolean')], { home });
    writeFileSync(file, (await runCli(['export'], { home })).stdout);
    const { ofHosts } = await check('--host', 'zed', '--recording', file);
    expect(ofHosts).toMatchObject([{ rule: 'host-changes-result', severity: 'warning', subject: 'answer' }]);
  });
});

describe.concurrent('--as-host', () => {
  const telling = ({ text }) => {
    let greeting = {};
    return {
      initialize({ params }) {
        greeting = params;
        return {
          protocolVersion: params.protocolVersion,
          capabilities: { tools: {} },
          serverInfo: { name: 'telling', version: '1' },
        };
      },
      'tools/call': () => text(JSON.stringify({ greeting, cwd: process.cwd(), env: process.env })),
    };
  };
  const env = { SHOP_REGION: 'north', SHOP_TOKEN: 'tok-5f2a9c41d7e83b60' };
  const told = async (host: string, ...rest: string[]) =>
    JSON.parse(
      (await runCli(['call', 'echo', '--no-record', '--as-host', host, ...rest, ...scriptedTarget(telling)], { env }))
        .stdout,
    );

  test("uses the host's client info, revision and variables", async ({ expect }) => {
    const [gemini, codex, cline] = await Promise.all([
      told('gemini-cli', '-e', 'PYTHONPATH=lib'),
      told('codex'),
      told('cline', '--client-name', 'mine'),
    ]);
    expect(gemini.greeting).toEqual({
      protocolVersion: '2025-11-25',
      capabilities: { roots: { listChanged: true } },
      clientInfo: { name: 'gemini-cli-mcp-client', version: '0.72.0' },
    });
    const passed = ({ env: given }) => ['SHOP_REGION', 'SHOP_TOKEN', 'PYTHONPATH'].filter((name) => given[name]);
    expect([gemini, codex].map(passed)).toEqual([['SHOP_REGION'], []]);
    expect(cline.env).toMatchObject(env);
    expect(codex.greeting.protocolVersion).toBe('2025-06-18');
    expect(cline.greeting).toMatchObject({ protocolVersion: '2024-11-05', clientInfo: { name: 'mine' } });
  });

  test('says what is unknown of the host, and lets --cwd win', async ({ expect }) => {
    const list = (host: string) => runCli(['list', 'tools', '--no-record', '--as-host', host, ...quirks()]);
    const folder = realpathSync(scratch());
    const [windsurf, gemini, desktop] = await Promise.all([
      list('windsurf'),
      list('gemini-cli'),
      told('claude-desktop', '--cwd', folder),
    ]);
    expect(windsurf.stderr).toContain(
      "Loupe's own stand in: environment, folder, capabilities and revision, timeouts.",
    );
    expect(gemini.stderr).not.toContain('stand in');
    expect(desktop.cwd).toBe(folder);
  });

  test('hints at withheld variables if the server names none', async ({ expect }) => {
    const server = 'console.error("missing credentials"); process.exit(1)';
    const { stderr } = await runCli(
      ['list', 'tools', '--no-record', '--as-host', 'codex', '--', process.execPath, '-e', server],
      { env },
    );
    expect(stderr).toMatch(/Codex does not pass on \d+ variables that your shell has, such as /);
  });

  test('is what check and preview point to, and they flag a relative path', async ({ expect }) => {
    const run = (...args: string[]) =>
      runCli([...args, '--no-record', '--', process.execPath, basename(QUIRKS)], { cwd: dirname(QUIRKS) });
    const [checked, previewed] = await Promise.all([
      run('check', '--json', '--host', 'claude-desktop', '--host', 'codex', '--host', 'windsurf'),
      run('preview', '--host', 'claude-desktop'),
    ]);
    const { findings, hosts } = JSON.parse(checked.stdout);
    const fix = `In the command, replace quirks-server.mjs with ${QUIRKS}.`;
    expect(findings.filter(({ rule }) => rule === 'host-breaks-path')).toMatchObject([{ host: 'claude-desktop', fix }]);
    expect(hosts[2].unknown).toContain('folder');
    expect(previewed.stderr).toContain(fix);
    for (const { stderr } of [checked, previewed]) expect(stderr).toContain('add --as-host claude-desktop');
  });

  test('keeps an inherited secret out of the recording', async ({ expect }) => {
    const home = scratch();
    await runCli(['call', 'echo', '--as-host', 'opencode', ...scriptedTarget(telling)], { env, home });
    const { stdout } = await runCli(['export', '--unmask', 'all'], { home });
    expect(stdout).toContain('Connecting as OpenCode');
    expect(stdout).toContain('north');
    expect(stdout).not.toContain(env.SHOP_TOKEN);
  });

  test("masks an inherited secret in a failure, and passes on none of Loupe's own", async ({ expect }) => {
    const server =
      'console.error("got", process.env.SHOP_TOKEN, process.env.MCP_LOUPE_KEY_PASSPHRASE); process.exit(1)';
    const { stderr } = await runCli(['list', 'tools', '--as-host', 'cline', '--', process.execPath, '-e', server], {
      env: { ...env, MCP_LOUPE_KEY_PASSPHRASE: 'open sesame' },
    });
    expect(stderr).toContain('got [masked:SHOP_TOKEN] undefined');
    expect(stderr).not.toContain(env.SHOP_TOKEN);
  });

  const SERVE = `await import(${JSON.stringify(QUIRKS)});`;
  test.for([
    [
      'claude-desktop',
      SERVE,
      () => ['my-node', QUIRKS],
      '"my-node" is on your shell\'s PATH, and not on the PATH that Claude Desktop gives',
    ],
    ['claude-desktop', SERVE, (script) => [join(script, '../start')], '"my-node" is on your shell\'s PATH'],
    [
      'claude-desktop',
      SERVE,
      () => [process.execPath, 'server.mjs'],
      'server.mjs is a relative path, and Claude Desktop starts a server in /,',
    ],
    [
      'claude-desktop',
      `(await import('node:fs')).readFileSync('data.json'); ${SERVE}`,
      (script) => [process.execPath, script],
      'The server looks for data.json in its working folder',
    ],
    ['chatgpt', SERVE, (script) => [process.execPath, script], 'ChatGPT starts no command.'],
  ] as const)(
    'names why a server that starts here fails as %s (%#)',
    async ([host, source, commandFor, said], { expect }) => {
      const cwd = scratch();
      mkdirSync(join(cwd, 'bin'));
      symlinkSync(process.execPath, join(cwd, 'bin/my-node'));
      writeFileSync(join(cwd, 'start'), `#!/bin/sh\nexec my-node '${QUIRKS}'`, { mode: 0o755 });
      writeFileSync(join(cwd, 'data.json'), '{}');
      writeFileSync(join(cwd, 'server.mjs'), source);
      const list = (...flags: string[]) =>
        runCli(['list', 'tools', '--no-record', ...flags, '--', ...commandFor(join(cwd, 'server.mjs'))], {
          cwd,
          env: { PATH: `${join(cwd, 'bin')}:${process.env.PATH}` },
        });
      const [own, asHost] = await Promise.all([list(), list('--as-host', host)]);
      expect([own.code, asHost.code]).toEqual([0, 4]);
      expect(asHost.stderr).toContain(said);
    },
  );

  test.for([
    ['SHOP_TOKEN', [], 'The server asks for SHOP_TOKEN, which your shell has and Gemini CLI does not pass on.'],
    ['PYTHONPATH', ['-e', 'PYTHONPATH=lib'], 'Gemini CLI does not pass on PYTHONPATH, even where'],
  ] as const)('names %s as the variable that the host holds back', async ([name, flags, said], { expect }) => {
    const server = `if (!process.env.${name}) throw new Error('${name} is not set')`;
    const { stderr } = await runCli(
      ['list', 'tools', '--no-record', '--as-host', 'gemini-cli', ...flags, '--', process.execPath, '-e', server],
      { env },
    );
    expect(stderr).toContain(said);
  });

  test("gives the playground's model the host's view of tools and results", async ({ expect, onTestFinished }) => {
    const model = await serveModel({ calls: [['mcp__shop__answer', '{"with":"both"}']] }, { text: 'Done.' });
    onTestFinished(model.close);
    const config = join(scratch(), 'mcp.json');
    writeFileSync(config, JSON.stringify({ mcpServers: { shop: { command: process.execPath, args: [QUIRKS] } } }));
    const flags = ['--provider', 'openai', '--base-url', model.url, '--model', 'mock', '--yes', '--show-requests'];
    const { code, stderr } = await runCli(
      ['chat', 'Go', ...flags, '--as-host', 'codex', '--config', config, '--server', 'shop'],
      {
        env: { OPENAI_API_KEY: 'test-key-0123456789', OPENAI_BASE_URL: model.url },
      },
    );
    expect(code).toBe(0);
    expect(stderr).toContain('mcp__shop__book_room_v2');
    expect(stderr).not.toContain('"format"');
    expect(stderr).toContain('Wall time');
    expect(stderr).not.toContain('The total is in the structured part.');
  });
});
