import { formatCount, plural } from '@/lib/base/format';
import type { JsonNode } from '@/lib/base/json/node';
import { GET_SKILL } from '@/lib/protocol/extensions/skills';
import { flawOf } from '@/lib/protocol/item-flaw';
import { canonical, DIGEST, pathIn, rootOf, SKILL_FILE, SKILL_LIMITS, sizeIn } from '@/lib/protocol/skills/entry';
import type { DeepRule } from '../../deep/rule';
import { clipped, type Hit, type Hits, listOf, quoted, type RuleInfo } from '../../rule';
import type { Recalled } from './held';
import { MISSING_SKILL, skillsSource, TITLE } from './source';

const NAME = /^[a-z\d]+(-[a-z\d]+)*$/;

/** A rule for an entry, whether it is listed or comes from skills/get. */
function onEntry(heading: string, info: RuleInfo, check: (entry: JsonNode) => Hits): DeepRule {
  const hitsOn = (entry: JsonNode | undefined): Hit[] =>
    entry?.type === 'object' ? listOf(check(entry)).map((hit) => ({ ...hit, source: skillsSource(heading) })) : [];
  return {
    ...info,
    definition: ({ kind, node }) => kind === 'skills' && hitsOn(node),
    message: ({ method, result }) => method === GET_SKILL && hitsOn(result?.get('skill')),
  };
}

function lengthHit(frontmatter: JsonNode, key: string, max: number): Hit[] {
  const node = frontmatter.get(key);
  const length = [...(node?.string ?? '')].length;
  if (length > 0 && length <= max) return [];
  const is = !node
    ? 'is missing'
    : node.type === 'string'
      ? `has ${plural(length, 'character')}`
      : `is ${clipped(node.text)}`;
  return [{ node: node ?? frontmatter, key, message: `${key} ${is}. It must be text of 1 to ${formatCount(max)}.` }];
}

function fieldHits(entry: JsonNode): Hit[] {
  const frontmatter = entry.get('frontmatter');
  if (frontmatter?.type !== 'object') return [];
  const metadata = frontmatter.get('metadata');
  const node = metadata?.type === 'object' ? metadata.members.find(({ type }) => type !== 'string') : metadata;
  return [
    ...lengthHit(frontmatter, 'description', 1024),
    ...(frontmatter.get('compatibility') ? lengthHit(frontmatter, 'compatibility', 500) : []),
    ...(node
      ? [{ node, key: 'metadata', message: `metadata must map names to strings, but has ${clipped(node.text)}.` }]
      : []),
  ];
}

function manifestHits(entry: JsonNode): Hits {
  const resources = entry.get('resources');
  if (resources?.string === 'dynamic') return false;
  if (resources?.type !== 'array')
    return { node: resources ?? entry, message: 'resources is neither a list of files nor "dynamic".' };
  const root = rootOf(entry.get('uri')?.string ?? '');
  const hits: Hit[] = [];
  const seen = new Set<string | undefined>();
  for (const file of resources.items) {
    const uri = file.get('uri')?.string ?? '';
    const add = (key: string, fault: string, member = key): number =>
      hits.push({ key, node: file.get(member) ?? file, message: `${quoted(uri)} ${fault}.` });
    const path = root && pathIn(root, uri);
    if (root && !path) add('outside', "is not a file in the skill's folder", 'uri');
    if (path && seen.has(path)) add('twice', 'is listed more than once', 'uri');
    seen.add(path);
    if (!DIGEST.test(file.get('digest')?.string ?? ''))
      add('digest', 'has no digest of the form sha256: and 64 lowercase hex digits');
    if (sizeIn(file) === undefined) add('size', 'has no size that is a whole number of bytes');
  }
  if (root && !seen.has(SKILL_FILE))
    hits.push({ node: resources, key: 'self', message: 'resources does not list SKILL.md itself.' });
  return hits;
}

export const SKILL_ENTRIES: DeepRule[] = [
  onEntry(
    'resource-mapping',
    {
      name: 'skill-uri',
      severity: 'error',
      summary: "A skill's URI does not end in its name and `/SKILL.md`.",
      fix: "Serve it at skill://NAME/SKILL.md, where NAME is the frontmatter's name. A prefix may come before NAME.",
    },
    (entry) => {
      const node = entry.get('uri');
      const name = entry.get('frontmatter', 'name')?.string;
      if (node?.string === undefined) return false;
      const root = rootOf(node.string);
      if (!root) return { node, message: `${quoted(node.string)} is not the URI of a SKILL.md in a folder.` };
      const folder = canonical(root).split(/[/:]/).at(-1);
      const message = `The skill's folder is ${quoted(folder)}, but its name is ${quoted(name)}.`;
      return name !== undefined && folder !== name && { node, message };
    },
  ),
  onEntry(
    'skill-format',
    {
      name: 'skill-name',
      severity: 'error',
      summary: "A skill's name is not 1 to 64 lowercase letters and digits, with single hyphens between.",
      fix: 'Rename the skill and its folder, as in "pdf-processing".',
    },
    (entry) => {
      const node = entry.get('frontmatter', 'name');
      const name = node?.string;
      const message = `The name ${quoted(name)} is not 1 to 64 of a-z and 0-9, with single hyphens between.`;
      return name !== undefined && (name.length > 64 || !NAME.test(name)) && { node, message };
    },
  ),
  onEntry(
    'skill-format',
    {
      name: 'skill-fields',
      severity: 'error',
      summary: "A skill's `description`, `compatibility` or `metadata` breaks the Agent Skills format.",
      fix: 'Mend the frontmatter. In metadata, quote numbers and booleans.',
    },
    fieldHits,
  ),
  onEntry(
    'resources',
    {
      name: 'skill-manifest',
      severity: 'error',
      summary: 'An entry does not list each file once, inside its folder, with a digest and a size.',
      fix: 'List SKILL.md and every other file as {uri, digest, size}, or set resources to "dynamic".',
    },
    manifestHits,
  ),
  onEntry(
    'limits',
    {
      name: 'skill-too-large',
      severity: 'warning',
      summary: 'A skill has more than 512 files or 16 MiB.',
      fix: 'Split the skill, or leave files out. No host has to load it.',
    },
    (entry) => {
      const node = entry.get('resources');
      const files = node?.items ?? [];
      const bytes = files.reduce((sum, file) => sum + (sizeIn(file) ?? 0), 0);
      const message = `The skill has ${plural(files.length, 'file')} and ${plural(bytes, 'byte')}. Hosts need take only 512 files and 16 MiB.`;
      return (files.length > SKILL_LIMITS.files || bytes > SKILL_LIMITS.bytes) && { node, message };
    },
  ),
  {
    name: 'skill-get-result',
    severity: 'error',
    summary: '`skills/get` gave no entry, that of another skill, or a cursor.',
    fix: 'Return {skill}, with the entry of the URI that was asked for.',
    message({ method, result, recalled }) {
      const asked = recalled?.[TITLE];
      if (method !== GET_SKILL || !result || !asked || result.get('inputRequests')) return false;
      const { uri } = JSON.parse(asked) as Recalled;
      if (uri === MISSING_SKILL) return false;
      const source = skillsSource('getting-a-skill');
      const node = result.get('skill');
      const flaw = node ? flawOf('skills', node) : 'The result has no "skill".';
      if (flaw) return { node: node ?? result, source, message: flaw };
      const cursor = result.get('nextCursor');
      if (cursor?.string)
        return { node: cursor, source, message: 'The result has a cursor, but an entry has no pages.' };
      const given = node?.get('uri')?.string ?? '';
      return canonical(given) !== canonical(uri) && { node, source, message: `The entry is that of ${quoted(given)}.` };
    },
  },
];
