import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { proxyOptions } from './bundles.mjs';
import { installPackages } from './install.mjs';
import { root, scriptOf } from './run.mjs';
import { cliPath, markStale, nextEnv } from './targets.mjs';

/** @typedef {import('node:child_process').ChildProcess} ChildProcess */

/** @returns {Promise<number>} */
async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** @param {ChildProcess | undefined} child */
async function end(child) {
  if (!child || child.exitCode !== null || child.signalCode !== null) return;
  const exited = once(child, 'exit');
  // Windows has no signal that lets a process end its own children.
  if (process.platform === 'win32') spawn('taskkill', ['/pid', String(child.pid), '/t', '/f'], { stdio: 'ignore' });
  else child.kill();
  await exited;
}

installPackages();
const port = await freePort();
const next = spawn(
  process.execPath,
  [scriptOf('next', 'next'), 'dev', '--hostname', '127.0.0.1', '--port', `${port}`],
  {
    cwd: root,
    env: { ...nextEnv, NODE_ENV: 'development' },
    stdio: ['ignore', 2, 2],
  },
);

/** @type {ChildProcess | undefined} */
let proxy;
let stopping = false;

/** @param {import('esbuild').BuildResult} result */
async function restartProxy({ errors }) {
  markStale('proxy');
  if (errors.length > 0) return;
  const flags = proxy ? ['--no-open'] : [];
  await end(proxy);
  if (stopping) return;
  proxy = spawn(process.execPath, [cliPath, ...flags, ...process.argv.slice(2)], {
    cwd: process.env.INIT_CWD,
    env: { ...process.env, MCP_LOUPE_DEV_PAGE: `http://127.0.0.1:${port}` },
    stdio: 'inherit',
  });
}

const { context } = await import('esbuild');
const options = proxyOptions();
const watcher = await context({
  ...options,
  plugins: [...options.plugins, { name: 'restart', setup: (build) => build.onEnd(restartProxy) }],
});

/** @param {number} code */
async function stop(code) {
  if (stopping) return;
  stopping = true;
  await Promise.all([watcher.dispose(), end(proxy), end(next)]);
  process.exit(code);
}

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stop(0));
next.on('exit', (code) => stop(code ?? 1));
await watcher.watch();
