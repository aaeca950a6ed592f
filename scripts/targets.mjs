import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { proxyOptions } from './bundles.mjs';
import { root, run, scriptOf } from './run.mjs';
import { hashSources } from './sources.mjs';

const LARGE_SCRIPT_BYTES = 2000;

export const cliPath = join(root, 'dist', 'cli.js');
export const nextEnv = { ...process.env, NEXT_TELEMETRY_DISABLED: '1' };

async function buildProxy() {
  const { build } = await import('esbuild');
  // esbuild has printed the errors already.
  await build(proxyOptions()).catch(() => process.exit(1));
}

/** The page's scripts are a fifth of an installation, unless they are compressed. The first page's stay as they are. */
function compressLargeScripts() {
  const html = readFileSync(join(root, 'out', 'index.html'), 'utf8');
  const folder = join(root, 'out', '_next', 'static');
  for (const name of readdirSync(folder, { recursive: true })) {
    if (!name.endsWith('.js') || html.includes(basename(name))) continue;
    const path = join(folder, name);
    const code = readFileSync(path);
    if (code.length < LARGE_SCRIPT_BYTES) continue;
    writeFileSync(`${path}.gz`, gzipSync(code));
    rmSync(path);
  }
}

function buildPage() {
  run(process.execPath, [scriptOf('next', 'next'), 'build'], { env: { ...nextEnv, NODE_ENV: 'production' } });
  compressLargeScripts();
}

const shared = ['lib', 'package.json', 'package-lock.json', 'tsconfig.json', 'scripts/targets.mjs'];

export const targets = {
  proxy: {
    sources: ['proxy', 'scripts/bundles.mjs', 'scripts/on-demand.mjs', ...shared],
    output: 'dist',
    make: buildProxy,
  },
  page: {
    sources: ['pages', 'components', 'public', 'next.config.js', 'postcss.config.js', ...shared],
    output: 'out',
    make: buildPage,
  },
};

/** @param {keyof typeof targets} name */
const stampOf = (name) => join(root, targets[name].output, '.sources-hash');

/** @param {keyof typeof targets} name */
export function markStale(name) {
  rmSync(stampOf(name), { force: true });
}

/** @param {(keyof typeof targets)[]} names */
export async function buildIfStale(names = ['proxy', 'page']) {
  for (const name of names) {
    const hash = hashSources(root, targets[name].sources);
    if (existsSync(stampOf(name)) && readFileSync(stampOf(name), 'utf8') === hash) continue;
    console.error(`Building the ${name}…`);
    markStale(name);
    await targets[name].make();
    writeFileSync(stampOf(name), hash);
  }
}
