import { LRUCache } from 'lru-cache';
import { type Routes, viewRoutes } from '@/lib/api/router';
import type { JsonNode } from '@/lib/base/json/node';
import { DIRECTORY_TYPE, GET_SKILL, READ_DIRECTORY } from '@/lib/protocol/extensions/skills';
import { describeError } from '@/lib/protocol/outcome';
import { canonical, pathIn, pathsOf, type Skill, skillOf, uriIn } from '@/lib/protocol/skills/entry';
import { contentIn, expectedOf, refusalOf, type Verification, verifyFile } from '@/lib/protocol/skills/verify';
import { type Call, isOpen, type Place } from '@/lib/recording/call';
import { readLifecycle } from '@/lib/recording/lifecycle';
import { equalityKeyOf } from '@/lib/schema/value';
import { hasMask } from '@/lib/secrets/mask';
import { type SkillFile, type SkillView, skillViewInputs } from '@/lib/skills/api';
import { nodeAt, type Source } from '@/lib/views/source';
import type { OpenRecordings } from '@/proxy/core/reader/open-recordings';

const MASKED: Verification = {
  status: 'unchecked',
  message:
    'Part of the file or of its entry is masked in the recording, so the real bytes are not known. Verify all checks them as they arrive.',
};
const OUTDATED: Verification = {
  status: 'unchecked',
  message: 'It was read before the latest entry came, and does not match that. Read it again.',
};

/** The view is asked for again with each frame, and hashing a file costs time. */
const verifications = new LRUCache<string, Verification>({ max: 5000 });

function failureOf(source: Source, call: Call): string | undefined {
  const error = call.status === 'rpc-error' && call.answer ? nodeAt(source, call.answer) : undefined;
  return error ? `${call.method} failed: ${describeError(error)}` : call.answer ? undefined : call.problem?.message;
}

/** The verdict that Loupe recorded before the file was masked. */
function recordedVerdict(source: Source, { uri, manifest }: Skill, read: Call): Verification | undefined {
  const { timeline } = source;
  const event = [...(timeline.children.get(read.seq) ?? [])]
    .flatMap((seq) => (timeline.kindOf(seq) === 'lifecycle' ? readLifecycle(source.frame(seq).bytes) : []))
    .findLast((each) => each.event === 'verified' && (each.skill ?? uri) === uri);
  // A verdict is on the server's answer, and not on one that a tap sent in its place.
  if (event?.event !== 'verified' || !read.answer || source.frame(read.answer.seq).origin === 'tap') return undefined;
  return {
    status: event.failed ? 'failed' : manifest === 'dynamic' ? 'unchecked' : 'verified',
    message: event.message,
  };
}

/** Whether the entry that a connection held at this frame said the same as this one. False if that is not known. */
function wasHeldAt(source: Source, { uri }: Skill, entry: Place, seq: number): boolean {
  const { timeline } = source;
  const listed = timeline.catalog.listings.skills?.items.findLast(({ key }) => key === uri)?.place;
  if (listed && listed.seq > seq) return false;
  const got = timeline
    .runsOf(GET_SKILL, uri)
    .findLast(({ status, answer }) => status === 'ok' && answer && answer.seq < seq && answer.seq > (listed?.seq ?? 0));
  const held = got?.answer ? nodeAt(source, got.answer)?.get('skill') : listed && nodeAt(source, listed);
  const latest = nodeAt(source, entry);
  return !!held && !!latest && promiseOf(held) === promiseOf(latest);
}

function verifyRead(source: Source, skill: Skill, entry: Place, path: string, read: Call): Verification {
  const failure = failureOf(source, read);
  const result = read.answer && nodeAt(source, read.answer);
  if (failure || !result || !read.answer)
    return { status: result ? 'failed' : 'unchecked', message: failure ?? 'The read got no answer.' };
  const content = contentIn(result, uriIn(skill, path));
  const expected = expectedOf(skill, path);
  const verification = verifyFile(expected, content);
  if (verification.status !== 'failed') return verification;
  const isMasked = (seq: number, text?: string): boolean => !!source.frame(seq).masked && hasMask(text);
  const compared = nodeAt(source, entry)?.get(verification.check === 'frontmatter' ? 'frontmatter' : 'resources');
  const wasHeld = wasHeldAt(source, skill, entry, read.answer.seq);
  if (!isMasked(read.answer.seq, content?.string) && !isMasked(entry.seq, compared?.text))
    return wasHeld || read.seq > entry.seq ? verification : OUTDATED;
  return (wasHeld && recordedVerdict(source, skill, read)) || MASKED;
}

/** The paths of the files in the latest listing of each of the skill's folders, with the listing's frame. */
function browsedPaths(source: Source, { root }: Skill): Map<string, number | undefined> {
  const paths = new Map<string, number | undefined>();
  const folders = new Set([root]);
  for (const folder of folders) {
    const pages = source.timeline.runsOf(READ_DIRECTORY, folder);
    const first = pages.findLastIndex(({ seq }) => !nodeAt(source, { seq })?.get('params', 'cursor'));
    for (const { answer } of pages.slice(Math.max(first, 0)))
      for (const child of (answer && nodeAt(source, answer)?.get('resources')?.items) ?? []) {
        const uri = child.get('uri')?.string ?? '';
        const path = pathIn(root, uri);
        if (path === undefined) continue;
        if (child.get('mimeType')?.string === DIRECTORY_TYPE) folders.add(uri);
        else paths.set(path, answer?.seq);
      }
  }
  return paths;
}

function filesOf(source: Source, skill: Skill, entry: Place): SkillFile[] {
  const read = skill.manifest === 'dynamic' ? [...(source.timeline.runs.get('resources/read')?.keys() ?? [])] : [];
  const browsed = browsedPaths(source, skill);
  const paths = [...pathsOf(skill), ...browsed.keys(), ...read.flatMap((uri) => pathIn(skill.root, uri) ?? [])];
  return [...new Set(paths)].map((path) => {
    const uri = uriIn(skill, path);
    const expected = expectedOf(skill, path);
    const file = { path, uri, size: expected.size };
    const refusal = refusalOf(expected);
    if (refusal) return { ...file, refused: true, verification: refusal, frame: browsed.get(path) ?? entry.seq };
    const latest = source.timeline.runsOf('resources/read', uri).at(-1);
    if (!latest || isOpen(latest.status)) return file;
    const key = JSON.stringify([source.id, entry, latest.seq, source.timeline.children.get(latest.seq)?.at(-1)]);
    const verification = verifications.get(key) ?? verifyRead(source, skill, entry, path, latest);
    verifications.set(key, verification);
    return { ...file, verification, frame: latest.seq };
  });
}

/** What an entry says of a skill's content, whatever its order. */
function promiseOf(entry: JsonNode): string {
  const { frontmatter = '{}', manifest, files = [] } = skillOf(entry) ?? {};
  return JSON.stringify([
    equalityKeyOf(JSON.parse(frontmatter)),
    manifest,
    [...files].map((file) => JSON.stringify(file)).sort(),
  ]);
}

function skillView(source: Source, uri: string, nth: number): SkillView {
  const listed = source.timeline.catalog.listings.skills?.items.filter(({ key }) => key === uri)[nth - 1]?.place;
  const got = source.timeline
    .runsOf(GET_SKILL, uri)
    .findLast(({ status, seq }) => !isOpen(status) && seq > (listed?.seq ?? 0));
  const given = got?.answer && nodeAt(source, got.answer)?.get('skill');
  const isAskedFor = given && canonical(given.get('uri')?.string ?? '') === canonical(uri);
  const place = got?.answer && isAskedFor ? { seq: got.answer.seq, path: given.path } : listed;
  const skill = skillOf(place && nodeAt(source, place));
  let failure = got && !isAskedFor ? (failureOf(source, got) ?? `${GET_SKILL} gave no entry for this URI.`) : undefined;
  if (place && !skill) failure ??= "The entry's URI is not that of a SKILL.md in a folder, so no host loads it.";
  const files = skill && place ? filesOf(source, skill, place) : [];
  const asListed = listed && place !== listed ? nodeAt(source, listed) : undefined;
  const hasChanged = !!asListed && !!given && promiseOf(asListed) !== promiseOf(given);
  return {
    place,
    hasChanged,
    isListed: !!listed,
    isDynamic: skill?.manifest === 'dynamic',
    failure,
    frame: (got ?? place)?.seq,
    files,
  };
}

export const skillViews = (recordings: OpenRecordings): Routes =>
  viewRoutes(skillViewInputs, {
    'skills/skill': ({ recording, uri, nth }) => skillView(recordings.open(recording), uri, nth),
  });
