import { cpSync, existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import { root } from './run.mjs';

/**
 * Packages that are large and seldom used. Each is bundled by itself into dist/packages, so a command that does not use
 * one never reads it. They must share no state or class with other code.
 */
const PACKAGES = [
  '@modelcontextprotocol/sdk/server/sse.js',
  '@photostructure/sqlite',
  'adm-zip',
  'dotenv',
  'socks-proxy-agent',
  'tough-cookie',
  'yaml',
];

/** @param {string} name */
const fileOf = (name) => `packages/${basename(name, '.js')}.cjs`;

/**
 * An unchanged binary is left alone, because a running Loupe has it open.
 * @param {string} from
 * @param {string} to
 */
const differs = (from, to) =>
  statSync(from).isDirectory() || !existsSync(to) || !readFileSync(from).equals(readFileSync(to));

/**
 * SQLite's binding looks for its binaries in `../prebuilds`. They are shipped because, as a dependency, it would also
 * bring 10 MB of C source and an install script.
 */
function copySqliteBinaries() {
  const from = join(root, 'node_modules', '@photostructure', 'sqlite', 'prebuilds');
  cpSync(from, join(root, 'dist', 'prebuilds'), { recursive: true, filter: differs });
}

/** The folders of dist/ that this plugin fills. */
export const ON_DEMAND_FOLDERS = ['packages', 'prebuilds'];

/** @type {import('esbuild').Plugin} */
export const onDemand = {
  name: 'on-demand',
  setup(build) {
    build.onResolve({ filter: new RegExp(`^(${PACKAGES.join('|')})$`) }, ({ path }) => ({
      path: `./${fileOf(path)}`,
      external: true,
    }));
    if (build.initialOptions.write === false) return;
    build.onStart(async () => {
      rmSync(join(root, 'dist', 'packages'), { recursive: true, force: true });
      for (const name of PACKAGES) {
        // Of the SDK, only the ES module sheds what it does not use.
        const entryPoints = [
          name.startsWith('@modelcontextprotocol/') ? name : createRequire(import.meta.url).resolve(name),
        ];
        const outfile = join(root, 'dist', fileOf(name));
        const { external } = build.initialOptions;
        await build.esbuild.build({
          entryPoints,
          outfile,
          external,
          bundle: true,
          platform: 'node',
          absWorkingDir: root,
          format: 'cjs',
          minify: true,
          keepNames: true,
        });
      }
      copySqliteBinaries();
    });
  },
};
