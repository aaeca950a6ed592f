import type { JsonNode } from '@/lib/base/json/node';
import { type Problem, ProblemError } from '@/lib/base/problem';
import { GET_SKILL, HAS_DIRECTORY_READ, READ_DIRECTORY } from '@/lib/protocol/extensions/skills';
import { SKILL_FILE, skillOf } from '@/lib/protocol/skills/entry';
import { MISSING_FOLDER, MISSING_SKILL } from '@/lib/rules/extensions/skills/source';
import type { Connection } from '@/proxy/core/client/connection';
import { SkillReader } from './skill-reader';

/** Asks for a skill and folders that do not exist, and for all of each listed skill. The rules judge the answers. */
export async function probeSkills(connection: Connection, entries: JsonNode[]): Promise<Problem | undefined> {
  const reader = new SkillReader(connection, 'loupe');
  async function askForMissing(method: string, uri: string): Promise<void> {
    const { type, seq } = await reader.ask(method, uri);
    if (type === 'error')
      connection.session.peer.event(
        { event: 'fallback', message: 'This probe of a check is meant to be refused.' },
        seq,
      );
  }
  try {
    await askForMissing(GET_SKILL, MISSING_SKILL);
    const skills = entries.flatMap((entry) => skillOf(entry) ?? []);
    const file = skills.find(({ files }) => files.has(SKILL_FILE))?.uri;
    if (connection.advertises(...HAS_DIRECTORY_READ))
      for (const uri of [MISSING_FOLDER, ...(file ? [file] : [])]) await askForMissing(READ_DIRECTORY, uri);
    for (const skill of skills) {
      // The files go first, so that they are held against the listed entry, which is the one that hosts use.
      await reader.verify(skill);
      await reader.entryOf(skill.uri);
    }
    return undefined;
  } catch (error) {
    if (error instanceof ProblemError) return error.problem;
    throw error;
  }
}
