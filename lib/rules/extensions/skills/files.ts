import { type Check, contentIn, type Verification, verifyFile } from '@/lib/protocol/skills/verify';
import type { DeepRule, Examined } from '../../deep/rule';
import type { Hit, RuleInfo } from '../../rule';
import type { Recalled } from './held';
import { skillsSource, TITLE } from './source';

type Found = Verification & Pick<Hit, 'node'>;

const known = new WeakMap<Examined, Found[]>();

function verifications(examined: Examined): Found[] {
  const { method, result, recalled } = examined;
  const text = recalled?.[TITLE];
  if (method !== 'resources/read' || !result || !text) return [];
  const earlier = known.get(examined);
  if (earlier) return earlier;
  const { uri, expected = [] } = JSON.parse(text) as Recalled;
  const content = contentIn(result, uri);
  const found = expected.map((each) => ({ ...verifyFile(each, content), node: content ?? result }));
  known.set(examined, found);
  return found;
}

type FileRule = DeepRule & { check: Check; source: string };

const onFailure = (failed: Check, heading: string, info: RuleInfo): FileRule => ({
  ...info,
  check: failed,
  source: skillsSource(heading),
  message: (examined) =>
    verifications(examined)
      .filter(({ check }) => check === failed)
      .map(({ node, message }) => ({ node, message, source: skillsSource(heading) })),
});

const frontmatterMismatch = onFailure('frontmatter', 'frontmatter-verification', {
  name: 'skill-frontmatter-mismatch',
  severity: 'error',
  summary: "The frontmatter of `SKILL.md` is missing, is not YAML, or differs from its entry's.",
  fix: 'Put every field of the frontmatter in the entry, unchanged. Hosts do not load a skill that differs.',
});

export const SKILL_FILES: FileRule[] = [
  onFailure('content', 'reading-skill-content', {
    name: 'skill-no-content',
    severity: 'error',
    summary: "Reading a skill's file gave no content with its URI.",
    fix: 'Return the file as `text` or `blob`, with the URI that was asked for.',
  }),
  onFailure('size', 'verification-on-read', {
    name: 'skill-size-mismatch',
    severity: 'error',
    summary: "A skill's file does not have the size in its entry.",
    fix: 'Count the bytes that you serve, and make the entry again when a file changes. Hosts refuse the file.',
  }),
  onFailure('digest', 'verification-on-read', {
    name: 'skill-digest-mismatch',
    severity: 'error',
    summary: "A skill's file does not have the digest in its entry.",
    fix: 'Hash the bytes that you serve, and make the entry again when a file changes. Hosts refuse the file.',
  }),
  {
    ...frontmatterMismatch,
    message(examined) {
      const limit = verifications(examined).find(({ check }) => check === 'limit');
      // This has the frame counted as not fully checked.
      if (limit) throw new Error(limit.message);
      return frontmatterMismatch.message?.(examined);
    },
  },
];
