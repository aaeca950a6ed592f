import type { JsonNode } from '@/lib/base/json/node';
import { GET_SKILL, READ_DIRECTORY, SKILLS } from '@/lib/protocol/extensions/skills';
import { canonical, pathIn, rootOf, type Skill } from '@/lib/protocol/skills/entry';
import {
  dropListed,
  entriesAround,
  type HeldEntries,
  type HeldEntry,
  holdEntry,
  skillIn,
} from '@/lib/protocol/skills/held-entries';
import { contentIn, type Expected, expectedOf } from '@/lib/protocol/skills/verify';
import { Attached } from '@/lib/recording/attached';
import { hasMask } from '@/lib/secrets/mask';
import type { Reviewer } from '../../projection';
import type { Conversation } from '../../quick/conversation';
import type { Answer } from '../../quick/rule';

/** What the deep rules are told of the request that an answer is for. */
export interface Recalled {
  uri: string;
  /** For a read, what each skill that the file lies in says of it. Skills can nest. */
  expected?: Expected[];
}

interface Held extends HeldEntry {
  /** The part that a mask was put in before storage. */
  masked?: 'frontmatter' | 'files';
}

const MASKED_FILE =
  "A skill's file or frontmatter is stored with a secret masked, so the file was not verified here. `mcp-loupe check` verifies it before that.";
const MASKED_LIST = "A skill's list of files is stored with a secret masked, so the rules could not use it.";

const heldIn = new Attached<Conversation, HeldEntries<Held>>('heldSkills');

export const askedUriOf = ({ pairing }: Answer): string => pairing?.exchange?.subject ?? '';

const heldAround = (uri: string, conversation: Conversation): Held[] => entriesAround(heldIn.get(conversation), uri);

/** The skills whose folder is the URI, or holds it. */
export function skillsAround(uri: string, conversation: Conversation): Skill[] {
  return heldAround(uri, conversation).flatMap((each) => {
    // What was masked is not known, so nothing can be said to differ from it.
    if (each.masked === 'files') return [];
    return skillIn(each) ?? [];
  });
}

export const expectedFor = (uri: string, conversation: Conversation): Expected[] =>
  skillsAround(uri, conversation).flatMap((skill) => {
    const path = pathIn(skill.root, uri);
    return path === undefined ? [] : expectedOf(skill, path);
  });

export const countListed = (conversation: Conversation): number =>
  [...(heldIn.get(conversation)?.values() ?? [])].filter(({ isListed }) => isListed).length;

function maskedPartOf(entry: JsonNode): Held['masked'] {
  if (hasMask(entry.get('uri')?.text) || hasMask(entry.get('resources')?.text)) return 'files';
  return hasMask(entry.get('frontmatter')?.text) ? 'frontmatter' : undefined;
}

/** Whether a mask has changed what would be compared, so that the stored file proves nothing either way. */
export function isObscured(
  answer: Answer,
  { listing, frontmatter, skill }: Expected,
  conversation: Conversation,
): boolean {
  if (frontmatter !== undefined && heldIn.get(conversation)?.get(canonical(`${rootOf(skill)}/`))?.masked) return true;
  const { frame, result } = answer;
  const text = (frame.masked && result && contentIn(result, askedUriOf(answer))?.string) || '';
  return listing === 'listed' ? hasMask(text) : frontmatter !== undefined && hasMask(text.split('\n---', 1)[0]);
}

function hold(entries: JsonNode[], { method, frame, sent }: Answer, conversation: Conversation): void {
  const held = heldIn.get(conversation) ?? new Map<string, Held>();
  heldIn.set(conversation, held);
  const isListed = method !== GET_SKILL;
  if (isListed && !sent.paged) dropListed(held);
  for (const entry of entries)
    holdEntry(held, entry, { text: entry.text, isListed, masked: frame.masked && maskedPartOf(entry) });
}

/** Keeps the entries that the server gives, and returns a `Recalled` as JSON for an answer that the deep rules need. */
export function recall(answer: Answer, conversation: Conversation, reviewer: Reviewer): string | undefined {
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
  if (around.some(({ masked }) => masked === 'files')) reviewer.unchecked.add(answer.frame.seq, MASKED_LIST);
  const all = expectedFor(uri, conversation);
  const expected = all.filter((each) => !isObscured(answer, each, conversation));
  if (expected.length < all.length) reviewer.unchecked.addUnsettled(answer.frame.seq, MASKED_FILE);
  return JSON.stringify({ uri, expected } satisfies Recalled);
}
