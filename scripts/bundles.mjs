import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ON_DEMAND_FOLDERS, onDemand } from './on-demand.mjs';
import { root } from './run.mjs';
import { sourceFiles } from './sources.mjs';

/** These reach nearly all of the code, so they share one bundle. Every other worker has its own. */
const MAIN = {
  cli: 'proxy/main.ts',
  'detached-tap': 'proxy/tap/detached.ts',
  'reader.worker': 'proxy/reader.worker.ts',
};
/** Hosts and scripts wait for these commands, so they get a small bundle of their feature alone. */
const ALONE = { tap: ['tap'], calls: ['list', 'call', 'read', 'prompt'] };
const dist = join(root, 'dist');

/**
 * Zod's messages in other languages are half of its size, and every thread would read them.
 * @type {import('esbuild').Plugin}
 */
const englishZod = {
  name: 'english-zod',
  setup: (build) =>
    build.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js';",
    })),
};

/**
 * To import `node:process`, esbuild touches all its properties. Node 22 for Windows aborts on `title` if its console
 * has none, so packages get the global instead. The build fails if one imports a name that is not exported here.
 * @type {import('esbuild').Plugin}
 */
const globalProcess = {
  name: 'global-process',
  setup(build) {
    build.onResolve({ filter: /^(node:)?process$/ }, ({ kind }) =>
      kind === 'import-statement' ? { path: 'process', namespace: 'global-process' } : undefined,
    );
    build.onLoad({ filter: /./, namespace: 'global-process' }, () => ({
      contents: 'export default process; export const { versions } = process;',
    }));
  },
};

/**
 * The source of each entry, by the bundle that holds it.
 * @returns {Record<string, Record<string, string>>}
 */
function entriesByBundle() {
  const workers = sourceFiles(root, 'proxy')
    .map((file) => file.replaceAll('\\', '/'))
    .filter((file) => file.endsWith('.worker.ts') && !Object.values(MAIN).includes(file));
  const named = (file) => [basename(file, '.ts'), { [basename(file, '.ts')]: file }];
  const alone = (feature) => [feature, { cli: `proxy/${feature}/alone.ts` }];
  return { main: MAIN, ...Object.fromEntries([...Object.keys(ALONE).map(alone), ...workers.map(named)]) };
}

/**
 * A bundle starts by requiring its entry, which makes esbuild run every module on first use. Where only some are run
 * that way, it can leave out the call that sets one up.
 * @type {import('esbuild').Plugin}
 */
const entries = {
  name: 'entries',
  setup(build) {
    build.onResolve({ filter: /^bundle:/ }, ({ path }) => ({ path: path.split(':')[1], namespace: 'entries' }));
    build.onLoad({ filter: /./, namespace: 'entries' }, ({ path }) => ({
      contents: Object.entries(entriesByBundle()[path])
        .map(([name, file]) => `if (loupeEntry === '${name}') require('./${file}');`)
        .join('\n'),
      resolveDir: root,
    }));
  },
};

/**
 * A bundle as `launch.ts` runs it: one function, in ASCII, which V8 takes without decoding and at a byte a character.
 * esbuild has escaped all but regular expressions and comments.
 * @param {string} code
 */
function asFunction(code) {
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const ascii = code.replace(/\\?([\u0080-\uffff])|\\\\/g, (all, character) => (character ? escaped(character) : all));
  return `(function (loupeEntry, require, __filename, loupeUrl) {"use strict";${ascii}\n})`;
}

/**
 * Writes the files that are run, directly in dist/, so that any code finds a worker with
 * `new URL('./x.worker.js', import.meta.url)`. Removes all that an earlier build left.
 * @param {import('esbuild').Metafile} metafile
 */
function writeLaunchers({ outputs }) {
  const bundles = Object.keys(outputs).map((path) => basename(path));
  for (const name of readdirSync(dist))
    if (![...ON_DEMAND_FOLDERS, 'bundles', 'launch.js'].includes(name)) rmSync(join(dist, name), { recursive: true });
  for (const name of readdirSync(join(dist, 'bundles')))
    if (!bundles.includes(name)) rmSync(join(dist, 'bundles', name));
  writeFileSync(join(dist, 'package.json'), '{ "type": "commonjs" }\n');
  // `open` looks for this beside its own code.
  cpSync(join(root, 'node_modules', 'open', 'xdg-open'), join(dist, 'xdg-open'));
  for (const file of bundles) {
    const path = join(dist, 'bundles', file);
    writeFileSync(path, asFunction(readFileSync(path, 'utf8')));
  }
  const hashed = Object.fromEntries(bundles.map((file) => [file.replace(/-\w+\.js$/, ''), basename(file, '.js')]));
  const callOf = (entry, bundle, byCommand = {}) =>
    `require('./launch.js').launch(module, '${entry}', '${hashed[bundle]}', ${JSON.stringify(byCommand)});\n`;
  for (const [bundle, held] of Object.entries(entriesByBundle()))
    for (const entry of Object.keys(held))
      if (entry !== 'cli') writeFileSync(join(dist, `${entry}.js`), callOf(entry, bundle));
  const byCommand = Object.entries(ALONE).flatMap(([bundle, names]) => names.map((name) => [name, hashed[bundle]]));
  const command = `#!/usr/bin/env node\n${callOf('cli', 'main', Object.fromEntries(byCommand))}`;
  writeFileSync(join(dist, 'cli.js'), command, { mode: 0o755 });
}

/** @type {import('esbuild').Plugin} */
const launchers = {
  name: 'launchers',
  setup(build) {
    if (build.initialOptions.write === false) return;
    build.onEnd(async ({ errors, metafile }) => {
      if (errors.length > 0) return;
      const entryPoints = [join(root, 'proxy/core/threads/launch.ts')];
      await build.esbuild.build({ entryPoints, outdir: dist, bundle: true, platform: 'node', target: 'node20' });
      writeLaunchers(metafile);
    });
  },
};

/**
 * Each thread's code is one file, since Node takes about a millisecond for each module that it loads. What is imported
 * on use is in that file too, and is neither compiled nor run until then.
 * @returns {import('esbuild').BuildOptions}
 */
export function proxyOptions() {
  return {
    absWorkingDir: root,
    entryPoints: Object.keys(entriesByBundle()).map((name) => ({ in: `bundle:${name}`, out: name })),
    outdir: 'dist/bundles',
    entryNames: '[name]-[hash]',
    bundle: true,
    metafile: true,
    format: 'cjs',
    platform: 'node',
    target: 'node20',
    // A script cannot `import()`, and the raw text of a template cannot be escaped.
    supported: { 'dynamic-import': false, 'template-literal': false },
    // `debug` only tries for `supports-color`, which would otherwise be bundled whenever a test's package brings it.
    external: ['supports-color'],
    mainFields: ['module', 'main'],
    define: { 'import.meta.url': 'loupeUrl' },
    // Identifiers are not minified, so that stack traces stay readable.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    plugins: [entries, englishZod, globalProcess, onDemand, launchers],
    logLevel: 'warning',
  };
}
