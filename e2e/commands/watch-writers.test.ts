import { execFileSync, spawn } from 'node:child_process';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { eventually, until, useLoupe, useScratch } from '../drivers/api';
import { source, watchedIn } from '../drivers/watched';

const watched = watchedIn(useLoupe(), useScratch());
type Project = Awaited<ReturnType<typeof watched>>;

const IMPORTS = `import cp from 'node:child_process'; const fresh = () => '//' + Math.random();`;
/** Past the 2 s in which a change is put down to the call before it. */
const late = (code: string, ms = 2200) => `setTimeout(() => { ${code} }, ${ms} + Math.random() * 600);`;
const shell = (line: string) => `cp.spawn('sh', ['-c', ${JSON.stringify(line)}], { stdio: 'ignore' });`;

async function expectOffer(project: Project, calls = 1): Promise<void> {
  const { heldRerun } = await until(async () => {
    const state = await project.server.state();
    return (state.heldRerun || (await project.calls()).length > calls) && state;
  });
  expect(await project.calls()).toHaveLength(calls);
  expect(heldRerun).toMatch(/changed, and Loupe cannot tell/);
}

describe.skipIf(process.platform === 'win32').concurrent("the server's write repeats no call", () => {
  const WRITES = {
    'to its own script, at once': late(`fs.appendFileSync('server.mjs', '\\n' + fresh());`, 150),
    'to its own script, late': late(`fs.appendFileSync('server.mjs', '\\n' + fresh());`),
    'of one byte in place': late(`fs.writeSync(fs.openSync('table.js', 'r+'), '#', 1);`),
    'through the thread pool': late(`fs.promises.writeFile('table.js', fresh());`),
    'by renaming': late(`fs.writeFileSync('a.tmp', fresh()); fs.renameSync('a.tmp', 'table.js');`),
    'by renaming what it wrote a second ago': `${late(`fs.writeFileSync('a.tmp', fresh());`, 1000)} ${late(`fs.renameSync('a.tmp', 'table.js');`)}`,
    'by renaming an old file': late(`fs.renameSync('old.txt', 'table.js');`),
    'by copying': late(`fs.copyFileSync('old.txt', 'table.js');`),
    'by touching': late(`fs.utimesSync('table.js', new Date(), new Date());`),
    'by shortening': late(`fs.truncateSync('table.js', 3);`),
    'by removing': late(`fs.rmSync('table.js');`),
    'in a new folder': late(`fs.mkdirSync('made'); fs.writeFileSync('made/a.js', fresh());`),
    'in a short-lived child': late(shell('echo $$ > table.js')),
    'in a child that it left': shell('(sleep 2.3; echo $$ > table.js; sleep 1) &'),
    'in a daemon': `cp.spawn(process.execPath, ['-e', ${JSON.stringify(
      `child_process.spawn('sh', ['-c', 'sleep 2.3; echo $$ > table.js; sleep 1'], { detached: true, stdio: 'ignore' }).unref()`,
    )}], { stdio: 'ignore' });`,
  };
  test.for(Object.entries(WRITES))('%s', async ([, onCall]) => {
    const files = { 'server.mjs': source('one', onCall, IMPORTS), 'table.js': '// table', 'old.txt': '// an old one' };
    const project = await watched(files, 'server.mjs');
    await project.callAndRerun();
    await expectOffer(project);
  });

  test('along with a commit to a database that it writes all the time', async () => {
    const onStart = `${IMPORTS} const db = fs.openSync('a.db', 'w'); let isDue = false;
      setInterval(() => {
        fs.writeSync(db, Buffer.alloc(4096, 1), 0, 4096, 0); fs.fsyncSync(db);
        if (isDue) fs.appendFileSync('table.js', ';');
        isDue = false;
      }, 50).unref();`;
    const project = await watched(
      { 'server.mjs': source('one', late('isDue = true;'), onStart), 'table.js': '' },
      'server.mjs',
    );
    await project.callAndRerun();
    await expectOffer(project);
  });

  test('to a file that a glob names, round after round, and each offer reruns once', async () => {
    const files = { 'server.mjs': source('one', late(`fs.writeFileSync('a.json', fresh());`), IMPORTS), 'a.json': '' };
    const project = await watched(files, 'server.mjs', { watchGlobs: ['*.json'] });
    await project.callAndRerun();
    await expectOffer(project);
    await Promise.all([1, 2].map(() => project.server.act('servers/held-rerun', { choice: 'rerun' })));
    await eventually(project.calls).toMatchObject({ length: 2 });
    await expectOffer(project, 2);
    await project.callAndRerun();
    expect((await project.server.state()).heldRerun, 'the user has made the call').toBeUndefined();
  });

  test('nor does that of a watcher which its build left running', async () => {
    const build = `import cp from 'node:child_process'; import fs from 'node:fs';
      const waits = 'for i in $(seq 300); do [ -e go.tmp ] && break; sleep 0.1; done; sleep 2.2; echo $$ > table.js';
      if (!fs.existsSync('go.tmp')) cp.spawn('sh', ['-c', waits], { detached: true, stdio: 'ignore' }).unref();`;
    const files = {
      'server.mjs': source('one', `fs.writeFileSync('go.tmp', '');`),
      'build.mjs': build,
      'table.js': '',
    };
    const project = await watched(files, 'server.mjs', { build: `"${process.execPath}" build.mjs` });
    await project.callAndRerun();
    await expectOffer(project);
  });

  test("nor does a compiler's that passes it on, though the same compiler's rerun an author's save", async (context) => {
    const text = (version: string) => source(version, late(`fs.writeFileSync('src/table.js', fresh());`), IMPORTS);
    const files = { 'dist/server.mjs': text('one'), 'dist/table.js': '', 'src/table.js': '' };
    const project = await watched(files, 'dist/server.mjs');
    const copies = `fs.watch('src', (_, name) => setTimeout(() => fs.copyFileSync('src/' + name, 'dist/' + name), 300)); console.log()`;
    const compiler = spawn(process.execPath, ['-e', copies], { cwd: project.cwd });
    context.onTestFinished(() => void compiler.kill());
    await new Promise((started) => compiler.stdout.once('data', started));
    await project.callAndRerun();
    project.write('src/server.mjs', text('two'));
    await eventually(project.calls).toMatchObject({ length: 2 });
    await expectOffer(project, 2);
  });
});

// Elsewhere, only a server that did nothing at all is ruled out.
describe.runIf(process.platform === 'linux')("the author's save reruns", () => {
  const SAVES = {
    'in place': (path, text) => writeFileSync(path, text),
    'by renaming': (path, text) => {
      writeFileSync(`${path}.tmp`, text);
      renameSync(`${path}.tmp`, path);
    },
    'by removing first': (path, text) => {
      rmSync(path);
      writeFileSync(path, text);
    },
    'with a backup': (path, text) => {
      renameSync(path, `${path}~`);
      writeFileSync(path, text, { flush: true });
      rmSync(`${path}~`);
    },
    'by another program': (path, text) => execFileSync('sh', ['-c', 'cat > "$0"', path], { input: text }),
  };
  const SERVERS = {
    'straight after a call': '',
    'for a server that logs to stderr all the time': `setInterval(() => console.error('busy'), 20).unref();`,
  };
  test.concurrent.for(Object.entries(SERVERS))('%s, however it is made', async ([, onStart]) => {
    const project = await watched({ 'server.mjs': source('0', '', onStart) }, 'server.mjs');
    await project.callAndRerun();
    for (const [index, [how, save]] of Object.entries(SAVES).entries()) {
      // On a busy machine the readings may be too far apart to rule the server out. The rerun is then only offered.
      for (let attempt = 1; attempt <= 3 && (await project.calls()).length === index + 1; attempt++) {
        save(join(project.cwd, 'server.mjs'), source(`${how} ${attempt}`, '', onStart));
        await project.runs(`${how} ${attempt}`);
        await until(async () => (await project.server.state()).heldRerun || (await project.calls()).length > index + 1);
      }
      await eventually(project.calls).toEqual(Array(index + 2).fill('tools/call ok'));
    }
  });

  test.concurrent('from an editor that was launched as the server restarted', async (context) => {
    const project = await watched({ 'server.mjs': source('one'), 'table.js': '' }, 'server.mjs');
    await project.callAndRerun();
    project.write('server.mjs', source('two'));
    await until(async () => (await project.notes(/^Restarting/)).length > 0);
    const editor = spawn('sh', ['-c', 'read text; echo $text > table.js; read text'], {
      cwd: project.cwd,
      detached: true,
    });
    context.onTestFinished(() => void editor.kill());
    await eventually(project.calls).toEqual(['tools/call ok', 'tools/call ok']);
    editor.stdin.write('//saved\n');
    await eventually(project.calls).toMatchObject({ length: 3 });
  });

  test.concurrent('during a call', async () => {
    const project = await watched({ 'server.mjs': source('one', 'return;'), 'table.js': '' }, 'server.mjs');
    await project.server.act('servers/rerun', { method: 'tools/call', item: 'add', on: true });
    await project.server.act('calls/start', { method: 'tools/call', item: 'add', params: '{"name":"add"}' });
    // More than the handshake's bytes, which may still be counted with it.
    project.write('table.js', '// saved\n'.repeat(1000));
    await eventually(project.calls).toMatchObject({ length: 2 });
  });

  test('for a server that writes a database all the time, unless both write in the same instant', async () => {
    const onStart = `const db = fs.openSync('a.db', 'w');
      setInterval(() => { fs.writeSync(db, Buffer.alloc(4096, 1), 0, 4096, 0); fs.fsyncSync(db); }, 100).unref();`;
    const project = await watched({ 'server.mjs': source('0', '', onStart) }, 'server.mjs');
    await project.callAndRerun();
    for (let save = 1; save <= 8 && (await project.calls()).length === 1; save++) {
      project.write('server.mjs', source(`${save}`, '', onStart));
      await project.runs(`${save}`);
      await until(async () => (await project.server.state()).heldRerun || (await project.calls()).length > 1);
    }
    expect(await project.calls()).toHaveLength(2);
  });
});
