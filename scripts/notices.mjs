import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sourceFiles } from './sources.mjs';

const SHIPPED = ['components', 'lib', 'pages', 'proxy'];
const IMPORT = /(?:from|import)[ (]['"]((?:@[\w.-]+\/)?\w[\w.-]*)['"/]/g;
const NOTICE = /^(licen[cs]e|copying|notice|thirdpartynotices)/i;

/** @param {string} folder */
const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

/**
 * The folder where Node would find a package.
 * @param {string} name
 * @param {string} from
 * @returns {string | undefined}
 */
function locate(name, from) {
  const folder = join(from, 'node_modules', name);
  if (existsSync(folder)) return folder;
  return dirname(from) === from ? undefined : locate(name, dirname(from));
}

/**
 * The build-time packages that shipped code imports, and all that they depend on. That is more than the bundles hold,
 * but the page's bundler does not say what it took.
 * @param {string} root
 * @returns {Set<string>} their folders
 */
function bundledIn(root) {
  const { devDependencies } = manifestOf(root);
  const imported = SHIPPED.flatMap((path) => sourceFiles(root, path)).flatMap((file) =>
    [...readFileSync(join(root, file), 'utf8').matchAll(IMPORT)].map(([, name]) => name),
  );
  // Next puts react-dom in the page without our importing it.
  const names = [...imported, 'react-dom'].filter((name) => Object.hasOwn(devDependencies, name));
  const folders = new Set(names.flatMap((name) => locate(name, root) ?? []));
  // The loop also visits what it adds.
  for (const folder of folders)
    for (const name of Object.keys(manifestOf(folder).dependencies ?? {})) folders.add(locate(name, folder) ?? folder);
  return folders;
}

/**
 * The licence texts of what is bundled into dist/ and out/.
 * @param {string} root
 */
export function noticesOf(root) {
  const notices = [...bundledIn(root)].map((folder) => {
    const { name, version, license = 'see below', author } = manifestOf(folder);
    const texts = readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isFile() && NOTICE.test(entry.name))
      .map((entry) => readFileSync(join(folder, entry.name), 'utf8').trim());
    const absent = `It has no licence file; the standard text of its licence applies.${author ? ` Its author is ${author.name ?? author}.` : ''}`;
    return `${name} ${version} (${license})\n\n${texts.join('\n\n') || absent}\n`;
  });
  const opening = 'MCP Loupe contains code from these packages, under their own licences.\n';
  return [opening, ...new Set(notices.sort())].join(`\n${'-'.repeat(80)}\n`);
}
