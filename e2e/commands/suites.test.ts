import { existsSync, symlinkSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { connectTo, DEMO_CONFIG, exportOf, framesIn, until, useDemo, useLoupe, useScratch } from '../drivers/api';
import { ORDERS, OWN, projectIn } from '../drivers/project';
import { runCli } from '../servers/process';
import { scriptedTarget, serveHttp } from '../servers/scripted';

const SAMPLE = fileURLToPath(new URL('../samples/v1/demo-shop.suite.yaml', import.meta.url));
const SECRET = 'hunter2-hunter2';

const scratch = useScratch();
const demo = useDemo();

const project = (files) => projectIn(scratch(), files);

describe.concurrent('mcp-loupe test', () => {
  test('runs the version 1 samples, on their own server and on a target in the older era', async () => {
    for (const target of [[], [demo.http, '--protocol', '2025-11-25']]) {
      const { code, stdout } = await runCli(['test', SAMPLE, '--json', '--coverage', ...target]);
      const { counts, coverage } = JSON.parse(stdout);
      expect(counts, stdout).toEqual({ passed: 14, failed: 0, blocked: 0, skipped: 1 });
      expect(coverage[0].templates).toEqual({
        exercised: ['shop://orders/{id}'],
        missed: ['shop://search{?status,city}'],
      });
      expect(coverage[0].tools.missed).toContain('refund');
      expect(code).toBe(0);
    }
  });

  test('a mistake in one suite of a folder, or a missing variable, keeps all from starting', async () => {
    const { run, at, read } = project({
      'server.mjs': "import fs from 'node:fs'; fs.writeFileSync('started', '');",
      'a.suite.yaml': `${OWN}  - call: a`,
      'deep/b.yml': `${OWN}  - call: a\n    expect: [{ path: $, exist: true }]`,
      'c.suite.yaml': `${OWN}  - read: "{{env.NOT_SET}}"`,
    });
    const { code, stderr } = await run(['.', '--junit', 'out/junit.xml']);
    expect(stderr).toMatch(
      /c\.suite\.yaml:4:1: .*NOT_SET is not set.*deep\/b\.yml:5:25: .*"exists"\?.*Nothing was run/s,
    );
    expect([code, existsSync(at('started'))]).toEqual([1, false]);
    expect(read('out/junit.xml')).toContain('errors="2"');
  });

  test('a catalog snapshot fails on a breaking change, reports a compatible one, and is never overwritten if newer', async () => {
    const { run, write, read } = project({ 'a.suite.yaml': `${OWN}  - { list: tools, snapshot: true }` });
    expect((await run(['a.suite.yaml', '--update-snapshots'])).code).toBe(0);
    write('server.mjs', ORDERS.replace('const tools = [', "const tools = [{ name: 'more' },"));
    expect(await run(['a.suite.yaml'])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('The tool more is new'),
    });
    write('server.mjs', ORDERS.replace("takes('sku')", "takes('item')"));
    expect(await run(['a.suite.yaml'])).toMatchObject({
      code: 5,
      stdout: expect.stringContaining('Breaking change. The tool create_order: arguments.item is new, and required.'),
    });
    const newer = read('__snapshots__/a.suite.snap.json').replace('"version": 1', '"version": 2');
    write('__snapshots__/a.suite.snap.json', newer);
    expect(await run(['a.suite.yaml', '-u'])).toMatchObject({ code: 1, stderr: expect.stringContaining('newer') });
    expect(read('__snapshots__/a.suite.snap.json')).toBe(newer);
  });

  test('a time limit, a slow pattern and a crash each fail their step, and hold no secret or stray character', async () => {
    const { run, read } = project({
      'a.suite.yaml': `version: 1
steps:
  - { call: echo, args: { text: "{{env.PASS}}" }, snapshot: true }
  - { call: junk, args: { text: "{{env.PASS}}" }, capture: { id: $.id } }
  - { call: echo, args: { id: "{{id}}" } }
  - { call: hang, within: 50ms }
  - { call: echo, args: { text: ${'a'.repeat(40)}! }, expect: [{ path: $..text, matches: "(a+)+$" }] }
  - { call: crash }
  - { call: echo }`,
    });
    const target = scriptedTarget(({ text }) => ({
      'tools/call': ({ params: { name, arguments: args } }) => {
        if (name === 'crash') process.exit(3);
        if (name === 'junk') return { ...text(`]]><a>&\0\x1b[2J\uffff\ud800 ${args.text}`), isError: true };
        return name === 'echo' ? text(args.text) : undefined;
      },
    }));
    const flags = ['-u', '--junit', 'junit.xml', '--recordings', 'failed'];
    const { code, stdout, stderr } = await run(['a.suite.yaml', ...flags, ...target], { PASS: SECRET });
    expect(stdout).toMatch(
      /needs \{\{id\}\}.*no answer within 50 ms.*limit of 2 s.*code 3.*1 passed, 4 failed, 2 blocked/s,
    );
    expect(code).toBe(5);
    const junit = read('junit.xml');
    const recording = read('failed/a.jsonl');
    for (const text of [stdout + stderr, junit, recording, read('__snapshots__/a.suite.snap.json')]) {
      expect(text).toContain('[masked:PASS]');
      expect(text).not.toContain(SECRET);
    }
    expect(junit).toContain('tests="7" failures="4" errors="0" skipped="2"');
    expect(junit + stdout).not.toMatch(/(?!\n)\p{Cc}/u);
    expect(junit).not.toMatch(/[\uffff\ufffd]|<a>|\]\]>|&(?!#\d+;)/);
    const calls = framesIn(recording).filter(({ text }) => text?.includes('"tools/call"'));
    expect(calls.map(({ origin }) => origin)).toEqual(Array(5).fill('suite'));
  });

  test('a question between steps waits for no one, and a secret header comes from the environment', async () => {
    const asked = scriptedTarget(({ send, plain }) => ({
      'tools/list': ({ id }) => void send({ id: `list ${id}`, method: 'roots/list' }),
      response: ({ id }) => void send({ id: Number(id.slice(5)), result: plain['tools/list']() }),
    }));
    const remote = await serveHttp();
    const headers = '{ Authorization: "Bearer {{env.PASS}}" }';
    const { run } = project({
      'a.suite.yaml': `version: 1\nserver: { url: "${remote.url}", headers: ${headers} }\nsteps: [{ call: echo }]`,
    });
    expect(await run(['a.suite.yaml', ...asked])).toMatchObject({ code: 0, stderr: '' });
    expect((await run(['a.suite.yaml'], { PASS: SECRET })).code).toBe(0);
    expect(remote.requests.find(({ method }) => method === 'tools/call').headers.authorization).toBe(
      `Bearer ${SECRET}`,
    );
    remote.close();
  });

  test('a suite whose steps are all skipped says that nothing ran', async () => {
    const { run } = project({ 'a.suite.yaml': `${OWN}  - { call: wait, skip: true }\n` });
    expect(await run(['a.suite.yaml'])).toMatchObject({ code: 0, stdout: expect.stringContaining('Nothing ran') });
  });

  test('a server that cannot start is exit 4', async () => {
    const { run } = project({ 'server.mjs': 'throw new Error("no database")', 'a.suite.yaml': `${OWN}  - call: a` });
    expect(await run(['a.suite.yaml'])).toMatchObject({ code: 4, stdout: expect.stringContaining('no database') });
  });
});

describe('the API', () => {
  const loupe = useLoupe({ cwd: scratch(), env: { PASS: SECRET } });
  const act = (name, input) => loupe.api(`/api/suites/${name}`, input);
  const ended = (file) =>
    until(async () => {
      const results = await act('results', { file });
      return results.running ? undefined : results;
    });

  test('reads and writes suites only', async () => {
    const { at, read } = project({ 'notes.txt': 'private', 'ci.yaml': 'version: 1\nsteps:\n  - run: make\n' });
    const refused = ['notes.txt', 'ci.yaml', 'server.mjs'];
    // Making a link takes a privilege on Windows.
    if (process.platform !== 'win32') symlinkSync(at('notes.txt'), at(refused[refused.push('link.suite.yaml') - 1]));
    for (const file of refused.map(at)) {
      await expect(act('read', { file })).rejects.toThrow(/not a suite/);
      await expect(act('write', { file, base: '', text: '' })).rejects.toThrow(/not a suite/);
    }
    const calls = { steps: [{ method: 'ping', params: '{}' }] };
    await expect(act('add', { file: at('new.yaml'), create: { name: 'n', withServer: false }, calls })).rejects.toThrow(
      /\.suite\.yaml/,
    );
    expect(read('notes.txt')).toBe('private');
  });

  test('keeps CRLF and a byte order mark, and refuses to write over a text that it has not seen', async () => {
    const saved = `\ufeff${OWN}  - call: a\n`.replaceAll('\n', '\r\n');
    const { at, read } = project({ 'a.suite.yaml': saved });
    const file = at('a.suite.yaml');
    const { text, digest: base } = await act('read', { file });
    await act('write', { file, base, text: `${text}# more\n` });
    await expect(act('write', { file, base, text })).rejects.toThrow(/changed by something else/);
    expect(read('a.suite.yaml')).toBe(`${saved}# more\r\n`);
  });

  test('asks again when the command or the variables change, also under Watch', async () => {
    const step = '  - { call: create_order, args: { sku: nut } }\n';
    const { at, write } = project({ 'a.suite.yaml': OWN + step });
    const file = at('a.suite.yaml');
    const { consent } = await act('run', { file });
    expect(consent.server).toMatchObject({ args: ['server.mjs'], status: 'disconnected' });
    expect(await act('run', { file, approve: consent.token, watch: true })).toEqual({});
    expect((await ended(file)).steps).toMatchObject([{ status: 'passed' }]);

    write('a.suite.yaml', OWN + step.replace('nut', '"{{env.PASS}}"'));
    await until(async () => (await act('results', { file })).error?.message.includes('look them over'));
    expect((await act('run', { file, approve: consent.token })).consent.variables).toEqual(['PASS']);
    write('a.suite.yaml', OWN.replace('server.mjs', 'other.mjs') + step);
    expect((await act('run', { file, approve: consent.token })).consent.server.args).toEqual(['other.mjs']);
    const newest = await exportOf(loupe, (await loupe.api('/api/recordings')).recordings[0].id);
    expect(newest).toContain('create_order');
    expect(newest).not.toMatch(/other\.mjs|PASS/);
    await act('unwatch', { file });
  });

  test.each(['a.suite.yaml', 'server.mjs'])("Watch only offers a run after the server's write to %s", async (name) => {
    const comment = name.endsWith('.yaml') ? '#' : '//';
    const { at, read, write } = project({
      'a.suite.yaml': `${OWN}  - { call: create_order, args: { sku: nut } }\n`,
      'server.mjs': `${ORDERS}
        const { appendFileSync: add } = await import('node:fs');
        process.stdin.on('data', (line) => {
          if (!String(line).includes('tools/call')) return;
          add('calls.log', 'x');
          setTimeout(() => add('${name}', '\\n${comment} by the server'), 300);
        });`,
    });
    const file = at('a.suite.yaml');
    const { consent } = await act('run', { file });
    await act('run', { file, approve: consent.token, watch: true });
    const server = async () => (await loupe.api('/api/servers')).servers.find(({ id }) => id === consent.server.id);
    await until(async () => (await server()).heldRerun?.startsWith(`${name} changed`));
    // A save that changes nothing is no reason to make the run that is on offer.
    if (name === 'server.mjs') write('a.suite.yaml', read('a.suite.yaml'));
    await new Promise((done) => setTimeout(done, 600));
    expect(read('calls.log')).toBe('x');
    await loupe.api('/api/servers/held-rerun', { server: consent.server.id, choice: 'rerun' });
    await until(() => read('calls.log') === 'xx');
    await act('unwatch', { file });
  });

  test.each(['2026-07-28', '2025-11-25'])('saves roots as a setting, not an answer, in %s', async (protocol) => {
    const { at, read, run } = project({});
    const server = await connectTo(loupe, { ...DEMO_CONFIG, protocol, roots: [{ uri: 'file:///shop' }] });
    const { seq } = await server.call('list_roots');
    await act('add', {
      file: at('a.suite.yaml'),
      server: server.id,
      create: { name: 'a', withServer: true },
      calls: { recording: server.recording, seqs: [seq] },
      expect: { path: '$.content[0].text', matcher: 'equals', operand: '"file:///shop"' },
    });
    expect(read('a.suite.yaml')).not.toContain('answers:');
    expect(await run(['a.suite.yaml'])).toMatchObject({ code: 0, stdout: expect.stringContaining('1 passed') });
  });

  test.each(['2026-07-28', '2025-11-25'])(
    'saves recorded answers to questions in %s, and replays them',
    async (protocol) => {
      const { at, read } = project({});
      const file = at('a.suite.yaml');
      const server = await connectTo(loupe, { ...DEMO_CONFIG, protocol, env: { API_KEY: SECRET } });
      const seq = await server.start('wrap_gift');
      let answered = -1;
      for (const content of [{ colour: 'red' }, { message: 'Hi' }]) {
        const { pending } = await server.reaches((state) => state.pending[0] && state.pending[0].id !== answered);
        answered = pending[0].id;
        await server.act('servers/answer', { input: answered, result: JSON.stringify({ action: 'accept', content }) });
      }
      await server.callReaches(seq);
      const { recording, id } = server;
      expect((await act('calls', { recording })).calls).toMatchObject([{ seq, title: 'tools/call wrap_gift' }]);
      await act('add', {
        file,
        server: id,
        create: { name: 'a', withServer: true },
        // As the form saves it.
        calls: { steps: [{ method: 'tools/call', params: '{"name":"wrap_gift","arguments":{}}', typed: true }] },
      });
      expect(read('a.suite.yaml')).toContain(
        'answers:\n      - { elicit: { colour: red } }\n      - { elicit: { message: Hi } }\n',
      );
      expect(read('a.suite.yaml')).toContain('API_KEY: "{{env.API_KEY}}"');
      expect((await act('read', { file })).own).toEqual({ same: id });
      await act('run', { file, server: id });
      expect((await ended(file)).steps).toMatchObject([{ status: 'passed' }]);
    },
  );
});
