import { type JsonNode, parseJson } from '@/lib/base/json/node';
import { canonical, rootOf, type Skill, skillOf } from './entry';

export interface HeldEntry {
  /** The entry's JSON. It is read when one of its files is. */
  text: string;
  skill?: Skill;
  isListed: boolean;
}

/** The latest entry of each skill on a connection, by the folder's canonical URI. */
export type HeldEntries<Entry extends HeldEntry = HeldEntry> = Map<string, Entry>;

/** How many folders above a file are tried as a skill's. */
const MAX_DEPTH = 64;

export function holdEntry<Entry extends HeldEntry>(held: HeldEntries<Entry>, node: JsonNode, entry: Entry): void {
  const root = rootOf(node.get('uri')?.string ?? '');
  if (root) held.set(canonical(`${root}/`), entry);
}

/** The first page of a list replaces the list before it. Entries from skills/get stay. */
export function dropListed(held: HeldEntries): void {
  for (const [root, { isListed }] of held) if (isListed) held.delete(root);
}

/** The entries of the skills whose folder is the URI, or holds it. Skills can nest. */
export function entriesAround<Entry extends HeldEntry>(held: HeldEntries<Entry> | undefined, uri: string): Entry[] {
  if (!held?.size) return [];
  const steps = canonical(uri).split('/', MAX_DEPTH);
  return steps.flatMap((_, index) => held.get(`${steps.slice(0, index + 1).join('/')}/`) ?? []);
}

export function skillIn(entry: HeldEntry): Skill | undefined {
  entry.skill ??= skillOf(parseJson(entry.text));
  return entry.skill;
}
