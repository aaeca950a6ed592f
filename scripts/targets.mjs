import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { proxyOptions } from './bundles.mjs';
import { root, run, scriptOf } from './run.mjs';
import { hashSources } from './sources.mjs';

export const cliPath = join(root, 'dist', 'cli.js');
export const nextEnv = { ...process.env, NEXT_TELEMETRY_DISABLED: '1' };

async function buildProxy() {
  const { build } = await import('esbuild');
  // esbuild has printed the errors already.
  await build(proxyOptions()).catch(() => process.exit(1));
}

function buildPage() {
  run(process.execPath, [scriptOf('next', 'next'), 'build'], { env: { ...nextEnv, NODE_ENV: 'production' } });
}

const shared = ['lib', 'package.json', 'package-lock.json', 'tsconfig.json', 'scripts/targets.mjs'];

export const targets = {
  proxy: {
    sources: ['proxy', 'scripts/bundles.mjs', 'scripts/on-demand.mjs', ...shared],
    output: 'dist',
    make: buildProxy,
  },
  page: {
    sources: ['app', 'components', 'public', 'next.config.js', 'postcss.config.js', ...shared],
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
