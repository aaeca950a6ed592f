import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { countTapWords } from '@/lib/config/tap-words';
import { tapSpans } from '@/lib/tap/spans';
import { ConfigText, type Entry } from '@/lib/tap/wrap/config-text';
import { isWrappedCommand, type Original, wordsOf } from '@/lib/tap/wrap/wrap-entry';
import { Document } from '@/proxy/core/store/document';
import type { ConfigFile } from './config-file';

const wrap = z.object({
  /** The name of the folder that holds the backup. */
  id: z.string().regex(/^[\da-f]+$/),
  path: z.string(),
  realPath: z.string(),
  label: z.string(),
  name: z.string(),
  project: z.string().optional(),
  /** For an entry with a URL, the tap's URL that took its place. */
  url: z.string().optional(),
  /** For an entry with a URL, where its tap posts spans. A command has this among its words. */
  spans: tapSpans.optional(),
  /** Other files in which the wrapped entry was found, after a move or a copy. */
  alsoIn: z.array(z.string()).optional(),
});
export type Wrap = z.output<typeof wrap>;

export const pathsOf = ({ path, alsoIn = [] }: Wrap): string[] => [path, ...alsoIn];

const shape = z.object({ wraps: z.array(wrap).default([]) });

/** The configs as they were before each wrap. They hold secrets, so they are kept in the data folder, not in a project. */
export class Backups {
  private readonly document: Document<typeof shape>;

  constructor(private readonly home: string) {
    this.document = new Document(join(home, 'wraps.json'), shape);
  }

  get all(): Wrap[] {
    return this.document.read().wraps;
  }

  pathOf({ id, path }: Wrap): string {
    return join(this.home, 'backups', id, basename(path));
  }

  /** The wrap that made an entry what it is. The entry may since have been renamed or copied, and its file moved. */
  find(file: ConfigFile, entry: Entry): Wrap | undefined {
    const { all } = this;
    const isHere = ({ realPath }: Wrap): boolean => realPath === file.realPath;
    if (entry.isUrl) {
      const ofUrl = all.filter(({ url }) => url === entry.table[entry.key ?? '']);
      return ofUrl.findLast(isHere) ?? ofUrl.at(-1);
    }
    if (!isWrappedCommand(entry)) return undefined;
    const ofCommands = all.filter(({ url }) => !url);
    const here = ofCommands.filter(isHere);
    const words = wordsOf(entry);
    const hasWords = (each: Wrap): boolean => {
      const original = this.originalOf(each, file);
      return !!original && isDeepStrictEqual(wordsOf(original.entry), words.slice(countTapWords(words)));
    };
    const names = (each: Wrap, { name, project }: Entry): boolean => each.name === name && each.project === project;
    const wrapped = file.config.entries.filter(isWrappedCommand);
    return (
      here.findLast((each) => names(each, entry)) ??
      here.findLast(hasWords) ??
      ofCommands.findLast((each) => !existsSync(each.realPath) && hasWords(each)) ??
      here.findLast((each) => !wrapped.some((other) => names(each, other)))
    );
  }

  /** Copies the file. The copy is listed once `keep` is called. */
  make({ path, realPath, bytes }: ConfigFile, { label, name, project }: Entry): Wrap {
    const made = { id: randomBytes(6).toString('hex'), path, realPath, label, name, project };
    mkdirSync(join(this.home, 'backups', made.id), { recursive: true, mode: 0o700 });
    writeFileSync(this.pathOf(made), bytes, { mode: 0o600, flush: true });
    return made;
  }

  keep(kept: Wrap): void {
    this.document.update(({ wraps }) => ({ wraps: [...wraps, kept] }));
  }

  /** Remembers that this file holds the wrapped entry too. */
  noteUse(used: Wrap, { path, realPath }: ConfigFile): void {
    if (used.realPath === realPath || pathsOf(used).includes(path)) return;
    this.document.update(({ wraps }) => ({
      wraps: wraps.map((each) => (each.id === used.id ? { ...each, alsoIn: [...(each.alsoIn ?? []), path] } : each)),
    }));
  }

  discard({ id }: Wrap): void {
    this.document.update(({ wraps }) => ({ wraps: wraps.filter((each) => each.id !== id) }));
    rmSync(join(this.home, 'backups', id), { recursive: true, force: true });
  }

  /** Undefined if the backup is gone or damaged. */
  originalOf(of: Wrap, { config: { machine } }: ConfigFile): Original | undefined {
    try {
      const config = new ConfigText(readFileSync(this.pathOf(of), 'utf8'), of.path, machine);
      return { config, entry: config.entry(of.label) };
    } catch {
      return undefined;
    }
  }
}
