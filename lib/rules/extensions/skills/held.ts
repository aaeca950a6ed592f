import { type JsonNode, parseJson } from '@/lib/base/json/node';
import { GET_SKILL, READ_DIRECTORY, SKILLS } from '@/lib/protocol/extensions/skills';
import { canonical, pathIn, rootOf, type Skill, skillOf } from '@/lib/protocol/skills/entry';
import { type Expected, expectedOf } from '@/lib/protocol/skills/verify';
import { Attached } from '@/lib/recording/attached';
import { hasMask } from '@/lib/secrets/mask';
import type { Conversation } from '../../quick/conversation';
import type { Answer } from '../../quick/rule';

/** What the deep rules are told of the request that an answer is for. */
export interface Recalled {
  uri: string;
  /** For a read, what each skill that the file lies in says of it. Skills can nest. */
  expected?: Expected[];
  /** What a mask was put in before storage: the read's frame, or the entry of a skill that the file lies in. */
  masked?: 'frame' | 'entry';
}

interface Held {
  /** The entry's JSON. It is read when one of its files is. */
  text: string;
  skill?: Skill;
  isListed: boolean;
  isMasked: boolean;
}

/** How many folders above a file are tried as a skill's. */
const MAX_DEPTH = 64;

/** The latest entry of each skill, by the folder's canonical URI. */
const heldIn = new Attached<Conversation, Map<string, Held>>('heldSkills');

export const askedUriOf = ({ pairing }: Answer): string => pairing?.exchange?.subject ?? '';

function heldAround(uri: string, conversation: Conversation): Held[] {
  const held = heldIn.get(conversation);
  if (!held) return [];
  const steps = canonical(uri).split('/', MAX_DEPTH);
  return steps.flatMap((_, index) => held.get(`${steps.slice(0, index + 1).join('/')}/`) ?? []);
}

/** The skills whose folder is the URI, or holds it. */
export function skillsAround(uri: string, conversation: Conversation): Skill[] {
  return heldAround(uri, conversation).flatMap((each) => {
    // What was masked is not known, so nothing can be said to differ from it.
    if (each.isMasked) return [];
    each.skill ??= skillOf(parseJson(each.text));
    return each.skill ?? [];
  });
}

export const expectedFor = (uri: string, conversation: Conversation): Expected[] =>
  skillsAround(uri, conversation).flatMap((skill) => {
    const path = pathIn(skill.root, uri);
    return path === undefined ? [] : expectedOf(skill, path);
  });

function hold(entries: JsonNode[], { method, frame, sent }: Answer, conversation: Conversation): void {
  const held = heldIn.get(conversation) ?? new Map<string, Held>();
  heldIn.set(conversation, held);
  const isListed = method !== GET_SKILL;
  if (isListed && !sent.paged) for (const [root, each] of held) if (each.isListed) held.delete(root);
  for (const entry of entries) {
    const root = rootOf(entry.get('uri')?.string ?? '');
    const { text } = entry;
    if (root) held.set(canonical(`${root}/`), { text, isListed, isMasked: !!frame.masked && hasMask(text) });
  }
}

/** Keeps the entries that the server gives, and returns a `Recalled` as JSON for an answer that the deep rules need. */
export function recall(answer: Answer, conversation: Conversation): string | undefined {
  const { method, result, sent } = answer;
  if (!result || sent.probe) return undefined;
  const uri = askedUriOf(answer);
  if (method === SKILLS.lists.skills.method) hold(result.get('skills')?.items ?? [], answer, conversation);
  const got = method === GET_SKILL ? result.get('skill') : undefined;
  if (got) hold([got], answer, conversation);
  if (method === GET_SKILL || method === READ_DIRECTORY) return JSON.stringify({ uri } satisfies Recalled);
  if (method !== 'resources/read' || !result.get('contents')) return undefined;
  const around = heldAround(uri, conversation);
  if (around.length === 0) return undefined;
  const masked = around.some(({ isMasked }) => isMasked) ? 'entry' : answer.frame.masked ? 'frame' : undefined;
  return JSON.stringify({ uri, expected: expectedFor(uri, conversation), masked } satisfies Recalled);
}
