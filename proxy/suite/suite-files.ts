import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import writeFileAtomic from 'write-file-atomic';
import { SUITE_NAME, YAML_NAME } from '@/lib/suite/file-kind';
import { MAX_SUITE_BYTES, type Reading } from '@/lib/suite/suite';
import { digestOf } from '@/proxy/core/store/documents';
import { isSuiteFile, nameOf, parseSuite, readSuiteText, shownPath, yamlFilesUnder } from './files';
import type { OpenedSuites } from './opened';
import { SuiteFolders } from './suite-folders';

const MAX_FOLDERS = 1000;
/** Reading a suite this long takes time enough to notice, so a few are read before they are opened. */
const LONG_BYTES = 50_000;
const MAX_READ_AHEAD = 3;
const BOM = '\ufeff';

export interface Loaded {
  path: string;
  text: string;
  digest: string;
  reading: Reading;
}

/** The suite files that the page works on. It reads and writes no other kind of file, and reports changes. */
export class SuiteFiles {
  /** The files that were found or opened as suites. They stay suites even while an edit makes them unreadable. */
  private readonly known = new Set<string>();
  private readonly readings = new Map<string, { digest: string; reading: Promise<Reading> }>();
  private readonly folders: SuiteFolders;

  /** `changed` gets the path of a YAML file or a folder, and whether the page made the change. */
  constructor(
    private readonly opened: OpenedSuites,
    private readonly changed: (path: string, byPage?: boolean) => void,
  ) {
    this.folders = new SuiteFolders(changed);
  }

  async list(): Promise<string[]> {
    await this.find();
    const paths = [...this.known].filter((path) => existsSync(path));
    const unread = paths.filter((path) => !this.readings.has(path) && statSync(path).size > LONG_BYTES);
    // What goes wrong here recurs, and is shown, when the suite is opened.
    for (const path of unread.slice(0, MAX_READ_AHEAD)) this.load(path).catch(() => {});
    return paths.sort((a, b) => nameOf(a).localeCompare(nameOf(b)));
  }

  /** Throws if the file is not a suite. */
  async load(file: string): Promise<Loaded> {
    const path = this.admitChosen(file);
    const text = readSuiteText(path);
    const digest = digestOf(text);
    const last = this.readings.get(path);
    const reading = last?.digest === digest ? last.reading : parseSuite(text, path);
    this.readings.set(path, { digest, reading });
    return { path, text, digest, reading: await reading };
  }

  /** Replaces the file's text, if its digest is still `base`. The file keeps its line ends and its byte order mark. */
  write(file: string, base: string, text: string): void {
    const path = this.admit(file);
    if (digestOf(readSuiteText(path)) !== base)
      throw new Error(`${shownPath(path)} was changed by something else meanwhile, so nothing was written.`);
    if (!isWritable(path)) throw new Error(`${shownPath(path)} is read-only, so nothing was written.`);
    const old = readFileSync(path, 'utf8');
    const body = /^[^\n]*\r\n/.test(old) ? text.replace(/\r?\n/g, '\r\n') : text;
    const whole = withinLimit((old.startsWith(BOM) ? BOM : '') + body);
    writing(path, () => writeFileAtomic.sync(path, whole));
    this.changed(path, true);
  }

  /** The absolute path for a new suite. Throws if the name is wrong or the file exists. */
  pathForNew(file: string): string {
    const path = resolve(file);
    if (!SUITE_NAME.test(path)) throw new Error("A new suite's file name ends in .suite.yaml.");
    if (existsSync(path))
      throw new Error(`${shownPath(path)} exists already. Choose it from the list, or another name.`);
    let folder = dirname(path);
    while (!existsSync(folder) && folder !== dirname(folder)) folder = dirname(folder);
    if (existsSync(folder) && !statSync(folder).isDirectory())
      throw new Error(`${shownPath(folder)} is a file, so nothing can be saved under it.`);
    return path;
  }

  create(file: string, text: string): void {
    const path = this.pathForNew(file);
    withinLimit(text);
    writing(path, () => {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text, { flag: 'wx' });
    });
    this.changed(this.admitChosen(path));
  }

  /** As `admit`, for a file that the user named. The search may not find it, so it is remembered. */
  private admitChosen(file: string): string {
    const isNew = !this.known.has(resolve(file));
    const path = this.admit(file);
    if (isNew) this.opened.add(path);
    return path;
  }

  private admit(file: string): string {
    const path = resolve(file);
    if (YAML_NAME.test(path) && !existsSync(path)) throw new Error(`There is no file ${shownPath(path)}.`);
    // A symbolic link that is named like a suite must not give access to some other file.
    const real = YAML_NAME.test(path) ? realpathSync(path) : '';
    if (!isSuiteFile(real) && !(this.known.has(path) && YAML_NAME.test(real) && !lstatSync(path).isSymbolicLink()))
      throw new Error(
        `${shownPath(path)} is not a suite: a YAML file with a version and steps, or one named *.suite.yaml.`,
      );
    this.known.add(path);
    this.folders.followFile(path, real);
    return path;
  }

  private async find(): Promise<void> {
    const root = process.cwd();
    this.folders.follow(root);
    // The home and root folders are not searched deeply: they are no project, and macOS prompts for each private
    // folder.
    const isTooWide = root === homedir() || root === dirname(root);
    for (const path of [...(await yamlFilesUnder(root, isTooWide ? 1 : MAX_FOLDERS)), ...this.opened.paths]) {
      await nextTurn();
      try {
        this.admit(path);
      } catch {
        // The file is some other tool's YAML, or is gone.
      }
    }
  }
}

/** An atomic write replaces the file, so the system would not refuse it. Nor would it refuse root. */
function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return (statSync(path).mode & 0o222) !== 0;
  } catch {
    return false;
  }
}

const WRITE_FAULTS: Record<string, string> = {
  EACCES: 'you may not write in its folder',
  EPERM: 'you may not write in its folder',
  EROFS: 'its disk is read-only',
  ENOSPC: 'its disk is full',
  ENAMETOOLONG: 'its name is too long',
};

function writing(path: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    const why = WRITE_FAULTS[(error as NodeJS.ErrnoException).code ?? ''];
    throw why ? new Error(`${shownPath(path)} was not saved, because ${why}.`) : error;
  }
}

function withinLimit(text: string): string {
  if (Buffer.byteLength(text) > MAX_SUITE_BYTES)
    throw new Error("The suite would be larger than Loupe's limit of 2 MB, so nothing was written.");
  return text;
}
