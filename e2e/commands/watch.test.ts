import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connectTo, eventually, useLoupe, useScratch } from '../drivers/api';
import { source, watchedIn } from '../drivers/watched';
import { scripted } from '../servers/scripted';

const loupe = useLoupe();
const scratch = useScratch();
const watched = watchedIn(loupe, scratch);

test.concurrent("what a call writes beside the source restarts nothing, and the author's save reruns it once", async () => {
  // It answers a moment later, so that the files are noticed during the call even on a busy machine.
  const adds = `fs.appendFileSync('todos.json', 'x'); fs.writeFileSync('made' + id + '.js', '');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300);`;
  const project = await watched({ 'server.mjs': source('one', adds), 'todos.json': '' }, 'server.mjs');
  await project.callAndRerun();
  await eventually(() => project.notes(/^todos.json changed, and nothing was restarted/)).toMatchObject({ length: 1 });
  project.write('server.mjs', source('two', adds));
  await eventually(() => project.notes(/^made\d+.js changed, and nothing/)).toMatchObject({ length: 2 });
  expect(await project.notes(/^Restarting/)).toEqual(['Restarting, since server.mjs changed.']);
  expect(project.read('todos.json')).toBe('xx');
});

test.concurrent.each(['view.html', '.env'])("the author's change to %s restarts and reruns", async (name) => {
  const project = await watched({ 'server.mjs': source('one'), [name]: '' }, 'server.mjs');
  await project.callAndRerun();
  project.write(name, 'changed');
  await eventually(project.calls).toMatchObject({ length: 2 });
});

test.concurrent('a source file that a call rewrites is loaded, and the call is not repeated', async () => {
  const edits = `fs.appendFileSync('table.js', 'x');`;
  const project = await watched({ 'server.mjs': source('one', edits), 'table.js': '' }, 'server.mjs');
  await project.callAndRerun();
  await eventually(() => project.server.statuses('method:tools/list')).toEqual(['tools/list ok', 'tools/list ok']);
  expect(await project.notes(/^Restarting/)).toEqual([expect.stringMatching(/table.js changed. No call is rerun/)]);
  await project.server.call('add');
  expect(await project.calls()).toHaveLength(2);
});

test.concurrent('a source file that each start rewrites is named, and soon restarts nothing', async () => {
  const stamps = source('one', '', `fs.appendFileSync('stamp.js', 'x');`);
  const project = await watched({ 'server.mjs': stamps, 'stamp.js': '' }, 'server.mjs');
  await eventually(() => project.notes(/^stamp.js changed, and nothing/)).toMatchObject({ length: 1 });
  expect(await project.notes(/^stamp.js changed again, and the server may be writing it/)).not.toEqual([]);
  expect((await project.notes(/^Restarting/)).length).toBeLessThanOrEqual(3);
});

test.concurrent('with a build and no .gitignore, one save is one restart', async () => {
  const build = `import fs from 'node:fs'; fs.rmSync('lib', { recursive: true, force: true }); fs.mkdirSync('lib');
    fs.copyFileSync('src/main.ts', 'lib/main.mjs'); fs.writeFileSync('lib/chunk.js', String(Date.now()));`;
  const files = { 'build.mjs': build, 'src/main.ts': source('one') };
  const project = await watched(files, 'lib/main.mjs', { build: `"${process.execPath}" build.mjs` });
  for (const version of ['two', 'three']) {
    project.write('src/main.ts', source(version));
    await project.runs(version);
  }
  expect(await project.notes(/^Restarting/)).toEqual(Array(2).fill('Restarting, since src/main.ts changed.'));
});

test.concurrent('every save counts while the server is still starting', async () => {
  const project = await watched({ 'server.mjs': source('one') }, 'server.mjs');
  for (let save = 0; save < 5; save++) {
    project.write('server.mjs', `console.error('starting ${save}'); process.stdin.resume();`);
    await eventually(() => project.server.texts('kind:stderr')).toContain(`starting ${save}`);
  }
  project.write('server.mjs', source('last'));
  await project.runs('last');
});

test.concurrent('a restart uses the settings as they were last saved, but no build that is not agreed to', async () => {
  const project = await watched({ 'server.mjs': source('one'), 'prompt.md': '' }, 'server.mjs');
  await project.edit({ clientName: 'Renamed', watchGlobs: ['*.md', '*.mjs'] });
  project.write('server.mjs', source('two'));
  await project.runs('two');
  expect((await project.server.texts('method:initialize')).join()).toContain('Renamed');
  project.write('prompt.md', 'saved');
  await eventually(() => project.notes(/^Restarting/)).toContain('Restarting, since prompt.md changed.');

  await project.edit({ build: `"${process.execPath}" -v` });
  project.write('server.mjs', source('three'));
  expect((await project.server.reaches(({ status }) => status === 'failed')).problem?.code).toBe('unapproved');
  expect(await project.notes(/^Building/)).toEqual([]);
});

test.concurrent('a call that is made while the lists still load is not repeated when they arrive', async () => {
  const holdsList = ({ plain }) => {
    let release: () => void;
    const called = new Promise<void>((done) => {
      release = done;
    });
    return {
      'tools/list': (request) => called.then(() => plain['tools/list'](request)),
      'tools/call': () => release() ?? { content: [] },
    };
  };
  const server = await connectTo(loupe, scripted(holdsList));
  const call = { method: 'tools/call', item: 'echo' };
  await server.act('servers/rerun', { ...call, on: true });
  await server.act('calls/start', { ...call, params: '{"name":"echo"}' });
  await server.listed();
  await server.call('echo');
  expect(await server.statuses('method:tools/call')).toHaveLength(2);
});

test.concurrent("a suite's restart reruns no call of the user's", async () => {
  const project = await watched({ 'server.mjs': source('one') }, 'server.mjs', { watch: false });
  await project.callAndRerun();
  const folder = scratch();
  const file = join(folder, 'a.suite.yaml');
  writeFileSync(file, 'version: 1\nsteps:\n  - call: add\n');
  const { id } = await project.server.state();
  await loupe.api('/api/suites/run', { file, server: id, restart: true });
  await eventually(() => loupe.api('/api/suites/results', { file })).toMatchObject({ steps: [{ status: 'passed' }] });
  await project.server.call('add');
  expect(await project.calls()).toHaveLength(3);
});
