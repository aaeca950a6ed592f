import { plural } from '@/lib/base/format';
import { SKILLS } from '@/lib/protocol/extensions/skills';
import { pathIn, SKILL_FILE, type Skill } from '@/lib/protocol/skills/entry';
import { Attached } from '@/lib/recording/attached';
import type { Conversation } from '../../quick/conversation';
import type { QuickRule } from '../../quick/rule';
import { clipped, type Hit, quoted } from '../../rule';
import { askedUriOf, countListed, skillsAround } from './held';
import { uriAskedFor } from './host-request';
import { skillsSource } from './source';

/** A model or a person takes longer than this to take an answer in and ask for more. */
const PAUSE_MS = 250;
/** This many skills or files are a prefetch, even if there are more. */
const MANY = 5;

/** Listings and reads of skills with no pause between them. */
interface Burst {
  lastAt: number;
  /** The frame of the latest request for the list. */
  listing?: number;
  /** By URI, the skills whose SKILL.md was first asked for in it, and the frames of the other files that followed. */
  skills: Map<string, { seq: number; isAnswered: boolean; files: Map<string, number> }>;
}

interface Reads {
  burst: Burst;
  /** The skills whose SKILL.md was asked for at any time. */
  opened: Set<string>;
}

const readsIn = new Attached<Conversation, Reads>('skillReads');

/** Notes a frame at this time. An answer continues its burst however late it comes, since the wait is the server's. */
function readsAt(at: number, isAnswer: boolean, conversation: Conversation): Reads {
  const fresh: Burst = { lastAt: at, skills: new Map() };
  const reads = readsIn.get(conversation) ?? { burst: fresh, opened: new Set<string>() };
  readsIn.set(conversation, reads);
  if (!isAnswer && at - reads.burst.lastAt > PAUSE_MS) reads.burst = fresh;
  reads.burst.lastAt = at;
  return reads;
}

function onSkillFile({ uri }: Skill, seq: number, { burst, opened }: Reads, conversation: Conversation): Hit[] {
  if (opened.has(uri)) return [];
  opened.add(uri);
  const { size } = burst.skills.set(uri, { seq, isAnswered: false, files: new Map() });
  if (!burst.listing || size < 2 || size > MANY || (size < MANY && size !== countListed(conversation))) return [];
  const which = size < MANY ? `all ${size} skills` : `${size} or more skills`;
  const related = [burst.listing, ...Array.from(burst.skills.values(), (load) => load.seq).slice(0, -1)];
  return [
    { key: 'listing', related, message: `The host read the SKILL.md of ${which} as soon as it had listed them.` },
  ];
}

function onOtherFile({ uri, files: listed }: Skill, path: string, seq: number, { burst }: Reads): Hit[] {
  const load = burst.skills.get(uri);
  if (!load || load.files.has(path) || !listed.has(path)) return [];
  const { size } = load.files.set(path, seq);
  const isAll = size === listed.size - 1;
  // One file after SKILL.md has come is just what a script that needs that file does.
  if (size > MANY || (size < MANY && !(isAll && (size > 1 || !load.isAnswered)))) return [];
  const files = `${plural(size, 'other file')}${isAll ? ', all that it has,' : ' or more'}`;
  const message = `With the SKILL.md of ${quoted(uri)} the host read ${files} before a model could ask for any.`;
  return [{ key: clipped(uri, 200), message, related: [load.seq, ...load.files.values()].slice(0, -1) }];
}

/** The wire does not show a need, so this goes by reads that are too many and too quick to come from one. */
export const PREFETCH: QuickRule = {
  name: 'host-skill-prefetch',
  fault: 'host',
  severity: 'warning',
  heuristic: true,
  summary: `With no pause of ${PAUSE_MS} ms, the host read all or ${MANY} of the skills after listing them, or of a skill's files with its \`SKILL.md\`.`,
  fix: 'Build the registry from the entries alone. Read SKILL.md when the skill is loaded, and another file when it is asked for.',
  hostSent(seen, conversation) {
    const { frame, message } = seen;
    if (message.kind === 'request' && message.method === SKILLS.lists.skills.method)
      readsAt(frame.mono, false, conversation).burst.listing = frame.seq;
    const node = uriAskedFor('resources/read', seen, conversation);
    const uri = node?.string ?? '';
    return (node ? skillsAround(uri, conversation) : []).flatMap((skill) => {
      const path = pathIn(skill.root, uri);
      if (path === undefined) return [];
      const reads = readsAt(frame.mono, false, conversation);
      const hits =
        path === SKILL_FILE
          ? onSkillFile(skill, frame.seq, reads, conversation)
          : onOtherFile(skill, path, frame.seq, reads);
      return hits.map((hit) => ({ ...hit, node, source: skillsSource('lazy-retrieval') }));
    });
  },
  answer(answer, conversation) {
    const { frame, method, sent } = answer;
    if (sent.origin !== 'host') return false;
    const uri = method === 'resources/read' ? askedUriOf(answer) : '';
    const around = uri ? skillsAround(uri, conversation) : [];
    if (around.length === 0 && method !== SKILLS.lists.skills.method) return false;
    const { burst } = readsAt(frame.mono, true, conversation);
    for (const skill of around) {
      const load = pathIn(skill.root, uri) === SKILL_FILE && burst.skills.get(skill.uri);
      if (load) load.isAnswered = true;
    }
    return false;
  },
};
