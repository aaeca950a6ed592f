import { parseJson } from '@/lib/base/json/node';
import { GET_SKILL } from '@/lib/protocol/extensions/skills';
import { pathIn, rootOf, SKILL_FILE, type Skill } from '@/lib/protocol/skills/entry';
import { contentIn, expectedOf, type Verification, verifyFile } from '@/lib/protocol/skills/verify';
import { Attached } from '@/lib/recording/attached';
import type { Conversation } from '../../quick/conversation';
import type { Answer, HostSent, QuickRule } from '../../quick/rule';
import { clipped, type Hit, quoted } from '../../rule';
import { askedUriOf, isObscured, skillsAround } from './held';
import { uriAskedFor } from './host-request';
import { skillsSource } from './source';

/** A larger SKILL.md would cost a quick rule too much. The rules on the server's answer still verify it. */
const MAX_VERIFIED_BYTES = 64_000;

/** The entries under which a host has read SKILL.md, with the answer's frame and JSON. A newer entry starts afresh. */
const loads = new Attached<Skill, { seq: number; result?: string; verdict?: Verification }>('load');

export function noteLoad(answer: Answer, conversation: Conversation): void {
  const { method, result, sent } = answer;
  const uri = method === 'resources/read' && sent.origin === 'host' ? askedUriOf(answer) : '';
  if (!uri.endsWith(SKILL_FILE) || !result?.get('contents')) return;
  const skill = skillsAround(uri, conversation).find(({ root }) => pathIn(root, uri) === SKILL_FILE);
  if (!skill) return;
  const expected = expectedOf(skill, SKILL_FILE);
  const isKnown = result.size <= MAX_VERIFIED_BYTES && !isObscured(answer, expected, conversation);
  loads.set(skill, { seq: answer.frame.seq, result: isKnown ? result.text : undefined });
}

/** SKILL.md is verified once, and only if the host goes on. */
function verdictOn(skill: Skill): Verification | undefined {
  const load = loads.get(skill);
  if (load?.result === undefined) return load?.verdict;
  const verdict = verifyFile(expectedOf(skill, SKILL_FILE), contentIn(parseJson(load.result), skill.uri));
  loads.set(skill, { seq: load.seq, verdict });
  return verdict;
}

/** A read of a supporting file is a fault only if it is one for every skill around it whose SKILL.md the host has. */
const onSupportingRead =
  (heading: string, faultOf: (skill: Skill, path: string) => string | false) =>
  (seen: HostSent, conversation: Conversation): Hit | false => {
    const node = uriAskedFor('resources/read', seen, conversation);
    const uri = node?.string;
    if (uri === undefined) return false;
    const around = skillsAround(uri, conversation).map((skill) => ({ skill, path: pathIn(skill.root, uri) }));
    if (around.some(({ path }) => path === SKILL_FILE)) return false;
    const faults = around.flatMap(({ skill, path }) => (path && loads.get(skill) ? [faultOf(skill, path)] : []));
    const [message] = faults;
    const related = around.flatMap(({ skill }) => loads.get(skill)?.seq ?? []);
    return (
      !!message &&
      faults.every(Boolean) && { node, message, related, key: clipped(uri, 200), source: skillsSource(heading) }
    );
  };

/** The wire does not show whether a host has loaded a skill or only browses it, so two of these are guesses. */
export const SKILL_HOSTS: QuickRule[] = [
  {
    name: 'host-skill-unverified',
    fault: 'host',
    severity: 'warning',
    heuristic: true,
    summary: "The host went on to a skill's other files, though its entry is invalid or its `SKILL.md` does not match.",
    fix: 'Check the size, digest and frontmatter of SKILL.md. If one differs, get the entry again or do not load the skill.',
    hostSent: onSupportingRead('verification-on-read', (skill, path) => {
      const verdict = verdictOn(skill);
      return (
        verdict?.status === 'failed' &&
        `The host read ${quoted(path)} of ${quoted(skill.uri)}, which it must not load. ${verdict.message}`
      );
    }),
  },
  {
    name: 'host-skill-unlisted-read',
    fault: 'host',
    severity: 'warning',
    heuristic: true,
    summary: "After a skill's `SKILL.md`, the host read a file that its entry does not list.",
    fix: 'Refuse a file that is not in the held entry, even if a folder shows it. Refresh the entry with skills/get first.',
    hostSent: onSupportingRead(
      'the-acting-window-and-the-held-entry',
      (skill, path) =>
        expectedOf(skill, path).listing === 'unlisted' &&
        `The host read ${quoted(path)}, which the entry of ${quoted(skill.uri)} does not list.`,
    ),
  },
  {
    name: 'host-skill-uri',
    fault: 'host',
    severity: 'error',
    summary: 'The host sent `skills/get` with a URI that is not that of a `SKILL.md`.',
    fix: "Ask with the URI of the skill's SKILL.md, not with its name or its folder.",
    hostSent(seen, conversation) {
      const node = uriAskedFor(GET_SKILL, seen, conversation);
      if (!node || rootOf(node.string ?? '')) return false;
      const message = `The host asked for the skill ${quoted(node.string)}, which is not the URI of a SKILL.md.`;
      return { node, message, source: skillsSource('getting-a-skill') };
    },
  },
];
