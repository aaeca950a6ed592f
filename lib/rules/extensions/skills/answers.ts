import { ERROR } from '@/lib/protocol/errors';
import {
  DIRECTORY_TYPE,
  GET_SKILL,
  HAS_DIRECTORY_READ,
  HAS_SKILLS,
  READ_DIRECTORY,
} from '@/lib/protocol/extensions/skills';
import { methodOf } from '@/lib/protocol/methods';
import { describeError } from '@/lib/protocol/outcome';
import { canonical, pathIn, rootOf, SKILL_FILE, type Skill } from '@/lib/protocol/skills/entry';
import type { Conversation } from '../../quick/conversation';
import type { Answer, QuickRule } from '../../quick/rule';
import { clipped, type Hit, quoted } from '../../rule';
import { askedUriOf, expectedFor, skillsAround } from './held';
import { MISSING_FOLDER, MISSING_SKILL, skillsSource } from './source';

/** The paths of the listed files in a folder, from there. */
function filesUnder({ root, files }: Skill, folder: string): string[] {
  const inner = canonical(`${folder}/`) === canonical(`${root}/`) ? '' : `${pathIn(root, folder)}/`;
  return [...files.keys()].filter((path) => path.startsWith(inner)).map((path) => path.slice(inner.length));
}

const isFolder = (uri: string, conversation: Conversation): boolean =>
  skillsAround(uri, conversation).some((skill) => filesUnder(skill, uri).length > 0);

/** What the server has said that it serves, if the request was for that. */
function promised(answer: Answer, conversation: Conversation): string | undefined {
  const uri = askedUriOf(answer);
  switch (answer.method) {
    case GET_SKILL:
      return expectedFor(uri, conversation).some(({ path }) => path === SKILL_FILE) ? 'skill' : undefined;
    case 'resources/read':
      return expectedFor(uri, conversation).some(
        ({ listing, path }) => listing === 'listed' || (listing === 'dynamic' && path === SKILL_FILE),
      )
        ? 'file'
        : undefined;
    case READ_DIRECTORY:
      return conversation.declares(...HAS_DIRECTORY_READ) &&
        !answer.sent.paged &&
        !uri.endsWith('/') &&
        isFolder(uri, conversation)
        ? 'folder'
        : undefined;
    default:
      return undefined;
  }
}

const isFile = (uri: string, conversation: Conversation): boolean =>
  expectedFor(uri, conversation).some(({ listing }) => listing === 'listed');

/** What was asked for, if the server cannot have it. */
function unservable(answer: Answer, conversation: Conversation): string | undefined {
  const { method, error } = answer;
  if (method !== GET_SKILL && method !== READ_DIRECTORY) return undefined;
  const uri = askedUriOf(answer);
  if (method === GET_SKILL) {
    // `skill-get-result` judges a result for such a URI.
    if (error && uri && !rootOf(uri)) return 'A URI that is no SKILL.md';
    return uri === MISSING_SKILL ? 'An unknown skill' : undefined;
  }
  if (uri === MISSING_FOLDER) return 'An unknown folder';
  return isFile(uri, conversation) ? 'A file that was read as a folder' : undefined;
}

function directoryHits(answer: Answer, conversation: Conversation): Hit[] {
  const { result, sent } = answer;
  const folder = askedUriOf(answer);
  const children = result?.get('resources');
  if (!result || unservable(answer, conversation) || result.get('inputRequests')) return [];
  const source = skillsSource('reading-directories');
  if (children?.type !== 'array') return [{ node: result, source, message: 'The result has no "resources" array.' }];
  const hits: Hit[] = [];
  const missing = new Map<string, boolean>();
  for (const path of skillsAround(folder, conversation).flatMap((skill) => filesUnder(skill, folder)))
    missing.set(path.split('/')[0] ?? '', path.includes('/'));
  for (const node of children.items) {
    const uri = node.get('uri')?.string ?? '';
    const name = pathIn(folder, uri);
    const add = (key: string, message: string): number => hits.push({ node, key, source, message });
    if (name === undefined || name.includes('/'))
      add('child', `${quoted(uri)} is not a direct child of the folder, written without a final slash.`);
    else if (node.get('name')?.string === undefined) add('name', `${quoted(uri)} has no name.`);
    else if (missing.get(name) && node.get('mimeType')?.string !== DIRECTORY_TYPE)
      add('type', `${quoted(uri)} is a folder, but its mimeType is not ${DIRECTORY_TYPE}.`);
    missing.delete(name ?? '');
  }
  const [lacking] = sent.paged || result.get('nextCursor') ? [] : missing.keys();
  if (lacking === undefined) return hits;
  const message = `The folder lacks ${quoted(lacking)}, which the skill's entry lists.`;
  return [...hits, { node: children, key: 'lacks', source, message }];
}

export const SKILL_ANSWERS: QuickRule[] = [
  {
    name: 'skill-capability',
    severity: 'error',
    summary: 'The server declares skills without `resources`, or with a `directoryRead` that is no boolean.',
    fix: 'Declare `resources` too, and the extension as {} or {"directoryRead": true}.',
    answer({ method, result }) {
      const capabilities = methodOf(method)?.opens ? result?.get('capabilities') : undefined;
      const declared = capabilities?.get(...HAS_SKILLS);
      if (!declared) return false;
      const source = skillsSource('capability-negotiation');
      const node = declared.get('directoryRead');
      if (node && node.type !== 'boolean')
        return { node, source, message: `directoryRead is ${clipped(node.text)}, not true or false.` };
      const message = 'The server declares skills, but not resources, through which their files are read.';
      return !capabilities?.get('resources') && { node: declared, source, message };
    },
  },
  {
    name: 'skill-not-served',
    severity: 'error',
    summary: 'A listed skill, or a file or folder of one, gets an error.',
    fix: 'Serve all that the entry names, or bring the entry up to date.',
    answer(answer, conversation) {
      const { error, code, method, sent } = answer;
      // `capability-not-served` has the methods that are missing altogether.
      if (!error || sent.probe || (code === ERROR.methodNotFound && method !== 'resources/read')) return false;
      const what = promised(answer, conversation);
      const message = `An entry names this ${what}, but ${method} failed: ${describeError(error)}`;
      return !!what && { node: error, message, source: skillsSource('resources') };
    },
  },
  {
    name: 'skill-missing-code',
    severity: 'error',
    summary: 'An unknown skill or folder, or a file read as a folder, did not get -32602.',
    fix: 'Answer a URI that is no skill, or no folder, with -32602.',
    answer(answer, conversation) {
      const { code, error, result } = answer;
      const what = unservable(answer, conversation);
      if (!what || code === ERROR.invalidParams || code === ERROR.methodNotFound) return false;
      return {
        node: error ?? result,
        // A server may make up a skill for any name.
        severity: result?.get('skill', 'uri')?.string === MISSING_SKILL ? 'warning' : undefined,
        source: skillsSource('error-handling'),
        message: `${what} got ${error ? `the error ${code}` : 'a result'}, not the error -32602.`,
      };
    },
  },
  {
    name: 'skill-directory',
    severity: 'error',
    summary: "A folder's listing is not exactly its direct children, with folders as `inode/directory`.",
    fix: 'List each direct child once, with its uri and name. Give a folder the mimeType "inode/directory".',
    answer: (answer, conversation) => answer.method === READ_DIRECTORY && directoryHits(answer, conversation),
  },
  {
    name: 'skill-unlisted-file',
    severity: 'error',
    summary: "The server has a file in a skill's folder that the entry does not list.",
    fix: 'List every file, those of nested skills too, or set resources to "dynamic". Hosts refuse the others.',
    answer(answer, conversation) {
      const { method, result } = answer;
      const member = method === READ_DIRECTORY ? 'resources' : method === 'resources/read' && 'contents';
      const files = member ? (result?.get(member)?.items ?? []) : [];
      return files.flatMap((node) =>
        node.get('mimeType')?.string === DIRECTORY_TYPE
          ? []
          : expectedFor(node.get('uri')?.string ?? '', conversation)
              .filter(({ listing, path }) => listing === 'unlisted' && path !== SKILL_FILE)
              // A folder with the wrong type is no file.
              .filter(() => !isFolder(node.get('uri')?.string ?? '', conversation))
              .map(({ skill, path }) => ({
                node: node.get('uri'),
                key: clipped(`${skill} ${path}`, 200),
                source: skillsSource('resources'),
                message: `The entry of ${quoted(skill)} does not list ${quoted(path)}.`,
              })),
      );
    },
  },
];
