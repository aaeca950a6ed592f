import type { JsonNode } from '@/lib/base/json/node';
import type { Member } from '@/lib/base/json/write';
import { type Problem, ProblemError } from '@/lib/base/problem';
import { DIRECTORY_TYPE, GET_SKILL, HAS_DIRECTORY_READ, READ_DIRECTORY } from '@/lib/protocol/extensions/skills';
import { nextCursorOf } from '@/lib/protocol/lists';
import { describeError } from '@/lib/protocol/outcome';
import { pathIn, pathsOf, SKILL_FILE, type Skill, uriIn } from '@/lib/protocol/skills/entry';
import { contentIn, expectedOf, refusalOf, type Verification, verifyFile } from '@/lib/protocol/skills/verify';
import type { Origin } from '@/lib/recording/frame';
import type { Ending } from '@/proxy/core/client/call';
import type { Connection } from '@/proxy/core/client/connection';

export interface ReadFile extends Verification {
  path: string;
  uri: string;
  /** The result of resources/read, if there was one. */
  result?: JsonNode;
}

const MAX_REQUESTS = 5000;
const MAX_BYTES = 256_000_000;
const TOO_MUCH: Problem = {
  code: 'skill-limit',
  fault: 'loupe',
  message: "Reading the skills takes more than Loupe's limit of 5,000 requests or 256 MB. Verify them one at a time.",
};

/** Reads skills for one action of the user's, within one limit. A request that gets no answer throws a ProblemError. */
export class SkillReader {
  private requests = 0;
  private bytes = 0;

  constructor(
    private readonly connection: Connection,
    private readonly origin: Origin,
  ) {}

  async ask(
    method: string,
    uri: string,
    cursor?: string,
  ): Promise<Exclude<Ending, { type: 'abandoned' }> & { seq: number }> {
    if (++this.requests > MAX_REQUESTS || this.bytes > MAX_BYTES) throw new ProblemError(TOO_MUCH);
    const params: Member[] = [
      ['uri', JSON.stringify(uri)],
      ['cursor', cursor],
    ];
    const { seq, ending: pending } = this.connection.request(method, params, { origin: this.origin });
    const ending = await pending;
    if (ending.type === 'abandoned') throw new ProblemError(ending.problem);
    this.bytes += ending.node.size;
    return { ...ending, seq };
  }

  /** The skill's current entry, or why the server gave none. */
  async entryOf(uri: string): Promise<JsonNode | string> {
    const { type, node } = await this.ask(GET_SKILL, uri);
    if (type === 'error') return `${GET_SKILL} failed: ${describeError(node)}`;
    return node.get('skill') ?? `The result of ${GET_SKILL} has no "skill".`;
  }

  /** The paths of the entry's files, and of any others that the server shows in the skill's folders. */
  async browse(skill: Skill): Promise<string[]> {
    const paths = new Set(pathsOf(skill));
    const folders = new Set(this.connection.advertises(...HAS_DIRECTORY_READ) ? [skill.root] : []);
    for (const folder of folders)
      for (const child of await this.childrenOf(folder)) {
        const uri = child.get('uri')?.string ?? '';
        const path = pathIn(skill.root, uri);
        if (path === undefined) continue;
        if (child.get('mimeType')?.string === DIRECTORY_TYPE) folders.add(uri);
        else paths.add(path);
      }
    return [...paths];
  }

  /** Reads and verifies one file. One that the entry does not list is refused, and not asked for. */
  async read(skill: Skill, path: string): Promise<ReadFile> {
    const uri = uriIn(skill, path);
    const expected = expectedOf(skill, path);
    const refusal = refusalOf(expected);
    if (refusal) return { path, uri, ...refusal };
    const { type, node } = await this.ask('resources/read', uri);
    if (type === 'error')
      return { path, uri, status: 'failed', check: 'content', message: `Reading it failed: ${describeError(node)}` };
    return { path, uri, ...verifyFile(expected, contentIn(node, uri)), result: node };
  }

  /** Reads files as a host does: SKILL.md first, and nothing more once one fails. */
  async load(skill: Skill, paths: string[]): Promise<ReadFile[]> {
    const files: ReadFile[] = [];
    for (const path of new Set([SKILL_FILE, ...paths])) {
      files.push(await this.read(skill, path));
      if (files.at(-1)?.status === 'failed') break;
    }
    return files;
  }

  /** Reads every file, whatever fails, to find all that is wrong. */
  async verify(skill: Skill): Promise<ReadFile[]> {
    const files: ReadFile[] = [];
    for (const path of await this.browse(skill)) files.push({ ...(await this.read(skill, path)), result: undefined });
    return files;
  }

  private async childrenOf(folder: string): Promise<JsonNode[]> {
    const pages: JsonNode[][] = [];
    const seen = new Set<string | undefined>();
    for (let cursor: string | undefined; !seen.has(cursor); ) {
      seen.add(cursor);
      const { type, node } = await this.ask(READ_DIRECTORY, folder, cursor);
      if (type === 'error') break;
      pages.push(node.get('resources')?.items ?? []);
      cursor = nextCursorOf(node);
    }
    return pages.flat();
  }
}
