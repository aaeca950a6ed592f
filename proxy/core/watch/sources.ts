import { existsSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import type { ServerConfig } from '@/lib/config/server';
import { GitIgnores, isNeverSource } from './ignored';

/** What a file is to a server. `chosen` is no code, but a glob names it. */
export type Role = 'script' | 'code' | 'chosen' | 'data';

/** A folder, and which of the paths in it are a server's source. */
export interface SourceTree {
  root: string;
  /** The description of the tree that the user sees. */
  label: string;
  /** The script that the command starts. */
  script?: string;
  /** Whether a build command runs before each start. */
  hasBuild: boolean;
  /** Whether the user's globs chose these files. */
  isChosen?: boolean;
  /** A folder that is skipped is not entered. */
  skips(path: string, isFolder: boolean): boolean;
  /** Reads the ignore files again. */
  refresh?(): void;
}

const SOURCE_FILE =
  /\.([cm]?[jt]sx?|py|rb|go|rs|java|kts?|scala|clj|cs|fs|php|sh|ps1|pl|lua|exs?|erl|hs|ml|dart|zig|jl|[rR]|swift|c|cc|cpp|h|hpp|vue|svelte)$/;
const VIEW_FILE = /\.(html?|s?css)$/;
/** Files that say how a project is built or started. */
const PROJECT_SETTINGS =
  /^(\.env(\..+)?|package\.json|tsconfig.*\.json|deno\.jsonc?|pyproject\.toml|requirements.*\.txt|Cargo\.toml|go\.mod|Gemfile|pom\.xml|.+\.(csproj|gradle)|Dockerfile|Makefile)$/;
const OUTPUT_FOLDER = /(^|[/\\])(dist|build|out|target|obj|generated|\.next)[/\\]/;
const PROJECT_FILES = ['package.json', 'pyproject.toml', 'Cargo.toml', 'go.mod', '.git'];

const isFile = (path: string): boolean => existsSync(path) && statSync(path).isFile();
export const isWithin = (folder: string, path: string): boolean =>
  !/^\.\.($|[/\\])/.test(relative(folder, path)) && !isAbsolute(relative(folder, path));

function projectOf(folder: string): string | undefined {
  if (PROJECT_FILES.some((name) => existsSync(join(folder, name)))) return folder;
  return dirname(folder) === folder ? undefined : projectOf(dirname(folder));
}

function globbed(glob: string, cwd: string): Omit<SourceTree, 'hasBuild'> {
  const { base, glob: pattern } = picomatch.scan(process.platform === 'win32' ? glob.replaceAll('\\', '/') : glob);
  const root = resolve(cwd, base);
  const matches = pattern ? picomatch(pattern, { dot: true }) : () => true;
  return {
    root,
    label: glob,
    isChosen: true,
    skips: (path, isFolder) => isNeverSource(root, path) || !(isFolder || matches(relative(root, path))),
  };
}

function scriptOf({ command = '', args }: ServerConfig, cwd: string): { base: string; script?: string } {
  // Understands `uv --directory DIR run server.py` and `fastmcp run server.py:mcp`.
  const base = resolve(cwd, (args.includes('--directory') && args[args.indexOf('--directory') + 1]) || '.');
  const named = [command, ...args].map((word) => resolve(base, word.replace(/(\.py):\w+$/, '$1')));
  const candidates = named.filter((path) => SOURCE_FILE.test(path) && !path.includes('node_modules'));
  // A script that does not exist may be the output of a build that has yet to run.
  const program = /^\.\.?[/\\]/.test(command) ? named[0] : undefined;
  return { base, script: candidates.findLast(isFile) ?? candidates.at(-1) ?? program };
}

function aroundScript(config: ServerConfig, cwd: string): Omit<SourceTree, 'hasBuild'> {
  const { build } = config;
  const { base, script } = scriptOf(config, cwd);
  const folder = script && SOURCE_FILE.test(script) && isFile(script) ? dirname(script) : base;
  // With a build, the script is its output, and the source is elsewhere in the project.
  const root = (build && (projectOf(folder) ?? (isWithin(base, folder) && base))) || folder;
  if ([homedir(), tmpdir(), dirname(root)].includes(root)) {
    return {
      root,
      label: `the source files directly in ${root}`,
      skips: (path, isFolder) => path !== root && (isFolder || !SOURCE_FILE.test(path)),
    };
  }
  const git = new GitIgnores(root);
  // A script in an ignored folder such as dist/ is rebuilt by something else, so that folder is what changes.
  const heedsGit = !git.ignores(root, true);
  return {
    root,
    label: heedsGit ? `${root}, less what git ignores` : root,
    skips: (path, isFolder) =>
      isNeverSource(root, path) ||
      (heedsGit && (build !== undefined || path !== script) && git.ignores(path, isFolder)),
    refresh: () => git.forget(),
  };
}

/** What to watch for a server: its `watchGlobs`, or else its script's folder. */
export function sourcesOf(config: ServerConfig): SourceTree[] {
  const cwd = resolve(config.cwd ?? '.');
  const { script } = scriptOf(config, cwd);
  const trees = config.watchGlobs?.length
    ? config.watchGlobs.map((glob) => globbed(glob, cwd))
    : [aroundScript(config, cwd)];
  return trees.map((tree) => ({ ...tree, script, hasBuild: config.build !== undefined }));
}

export function roleOf({ script, isChosen }: SourceTree, path: string): Role {
  if (path === script) return 'script';
  if (SOURCE_FILE.test(path) || VIEW_FILE.test(path) || PROJECT_SETTINGS.test(basename(path))) return 'code';
  return isChosen ? 'chosen' : 'data';
}

export function looksBuilt({ root, script, hasBuild }: SourceTree, path: string): boolean {
  const isRunnable = /\.[cm]?js$/.test(path) || !SOURCE_FILE.test(path);
  if (OUTPUT_FOLDER.test(relative(root, path)) || (hasBuild && path === script && isRunnable)) return true;
  const stem = /^(.+?)\.(?:([cm]?)js|d\.([cm]?)ts)(?:\.map)?$/.exec(path);
  return stem !== null && isFile(`${stem[1]}.${stem[2] ?? stem[3]}ts`);
}

/** Whether a compiler may have made the file from another, which need not be watched. */
export const mayBeDerived = (tree: SourceTree, path: string): boolean =>
  looksBuilt(tree, path) || OUTPUT_FOLDER.test(`${basename(tree.root)}/`);
