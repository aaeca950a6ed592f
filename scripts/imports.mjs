import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { sourceFiles } from './sources.mjs';

/** @typedef {Map<string, Set<string>>} Graph */

const IMPORT = /(?:from |import[ (])'((?:@\/|\.)[^']*)'/g;

/**
 * What each source file imports from the project, types and dynamic imports included.
 * @param {string} root
 * @returns {Graph}
 */
export function importGraph(root) {
  const files = new Set(['components', 'lib', 'pages', 'proxy'].flatMap((path) => sourceFiles(root, path)));
  /** @param {string} file */
  const importsOf = (file) =>
    [...readFileSync(join(root, file), 'utf8').matchAll(IMPORT)].flatMap(([, name]) => {
      const path = name.startsWith('@/') ? name.slice(2) : posix.join(posix.dirname(file), name);
      return [`${path}.ts`, `${path}.tsx`, `${path}/index.ts`].find((candidate) => files.has(candidate)) ?? [];
    });
  return new Map([...files].map((file) => [file, new Set(importsOf(file))]));
}

/** @param {string} path @param {string} folder */
const isWithin = (path, folder) => path === folder || path.startsWith(`${folder}/`);

/**
 * The imports that the list does not allow.
 * @param {Graph} graph
 * @param {Record<string, string[]>} allowed
 * @returns {string[]}
 */
export function forbiddenImports(graph, allowed) {
  return [...graph].flatMap(([file, imports]) => {
    const [side, feature, inner] = posix.dirname(file).split('/');
    const own = [`${side}/${feature}/${inner}`, `${side}/${feature}`].find((folder) => folder in allowed);
    const home = own ?? (feature ? `${side}/${feature}` : side);
    const list = allowed[own ?? (feature ? `${side}/*` : side)].map((folder) => folder.replace('{feature}', feature));
    return [...imports]
      .filter((target) => ![home, ...list].some((folder) => isWithin(target, folder)))
      .map((target) => `${file} imports ${target}`);
  });
}

/**
 * The same graph between folders.
 * @param {Graph} graph
 * @returns {Graph}
 */
export function byFolder(graph) {
  /** @type {Graph} */
  const folders = new Map();
  for (const [file, imports] of graph) {
    const folder = posix.dirname(file);
    const others = [...imports].map(posix.dirname).filter((other) => other !== folder);
    folders.set(folder, new Set([...(folders.get(folder) ?? []), ...others]));
  }
  return folders;
}

/**
 * Some of a graph's cycles, and at least one if it has any.
 * @param {Graph} graph
 * @returns {string[][]}
 */
export function cyclesIn(graph) {
  const cycles = [];
  const done = new Set();
  /** @param {string} node @param {string[]} path */
  function visit(node, path) {
    if (path.includes(node)) cycles.push([...path.slice(path.indexOf(node)), node]);
    else if (!done.has(node)) {
      for (const next of graph.get(node) ?? []) visit(next, [...path, node]);
      done.add(node);
    }
  }
  for (const node of graph.keys()) visit(node, []);
  return cycles;
}
