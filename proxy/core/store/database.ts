import { closeSync, openSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '@/lib/base/problem';
import { withExitDelayed } from '@/proxy/core/threads/exit';
import { isMarkedDamaged, markDamaged, setAside } from './damage';
import { newerFormat } from './newer-format';
import { pause } from './pause';
import { type Connection, connect, type Statement } from './sqlite';

export type Value = string | number | Uint8Array | null;

/** The schema of version 1. A new database starts with it, and is upgraded like an old one. */
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS recordings (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, server TEXT, target TEXT NOT NULL, source TEXT NOT NULL,
    started_at REAL NOT NULL, created_at REAL NOT NULL, pid INTEGER, notice TEXT,
    frames INTEGER NOT NULL DEFAULT 0, bytes INTEGER NOT NULL DEFAULT 0);
  CREATE TABLE IF NOT EXISTS blocks (
    recording TEXT NOT NULL, last INTEGER NOT NULL, first INTEGER NOT NULL, heads TEXT NOT NULL, bytes BLOB NOT NULL,
    PRIMARY KEY (recording, last));
  CREATE TABLE IF NOT EXISTS notes (
    recording TEXT NOT NULL, seq INTEGER NOT NULL, bookmarked INTEGER NOT NULL, text TEXT NOT NULL,
    PRIMARY KEY (recording, seq));
  PRAGMA user_version = 1;`;
/** The first upgrade takes version 1 to 2, and so on. To change the format, append an upgrade. */
const UPGRADES = [
  // From version 2, a block may also hold the channel `app`, and the origins `app` and `agent`.
  `ALTER TABLE recordings ADD COLUMN reach TEXT;
  CREATE TABLE secret_hashes (
    recording TEXT NOT NULL, digest TEXT NOT NULL, name TEXT NOT NULL, bucket INTEGER NOT NULL, length INTEGER NOT NULL,
    PRIMARY KEY (recording, digest)) WITHOUT ROWID`,
  // From this version, a large block may go on in parts. `start` is where in the block a part begins.
  `CREATE TABLE block_parts (
    recording TEXT NOT NULL, last INTEGER NOT NULL, start INTEGER NOT NULL, bytes BLOB NOT NULL,
    PRIMARY KEY (recording, last, start))`,
];
const VERSION = UPGRADES.length + 1;

const COUNT_CHANGE = 'UPDATE list_changes SET count = count + 1';
/**
 * What keeps a large folder quick. All of it can be made again from the other tables, so it is added wherever it is
 * missing. Triggers keep it right, whichever process writes.
 */
const DERIVED = `
  CREATE INDEX IF NOT EXISTS recordings_by_age ON recordings (created_at);
  CREATE INDEX IF NOT EXISTS recordings_by_start ON recordings (started_at);
  CREATE INDEX IF NOT EXISTS recordings_by_server ON recordings (server, created_at);
  CREATE INDEX IF NOT EXISTS recordings_unended ON recordings (created_at) WHERE pid IS NOT NULL;
  CREATE TABLE IF NOT EXISTS list_changes AS SELECT 0 AS count;
  CREATE TABLE IF NOT EXISTS trigrams (recording TEXT PRIMARY KEY, frames INTEGER NOT NULL, bits BLOB NOT NULL);
  CREATE TRIGGER IF NOT EXISTS recording_added AFTER INSERT ON recordings BEGIN ${COUNT_CHANGE}; END;
  CREATE TRIGGER IF NOT EXISTS recording_changed AFTER UPDATE OF name, pid, notice ON recordings
    BEGIN ${COUNT_CHANGE}; END;
  CREATE TRIGGER IF NOT EXISTS recording_deleted AFTER DELETE ON recordings
    BEGIN ${COUNT_CHANGE}; DELETE FROM trigrams WHERE recording = old.id; END;
  CREATE TRIGGER IF NOT EXISTS note_written AFTER INSERT ON notes BEGIN ${COUNT_CHANGE}; END;
  CREATE TRIGGER IF NOT EXISTS note_deleted AFTER DELETE ON notes BEGIN ${COUNT_CHANGE}; END`;
/** Looks for the latest addition to `DERIVED`, so that an earlier folder gains it. */
const HAS_DERIVED = "SELECT 1 FROM sqlite_schema WHERE name = 'note_deleted'";

/** SQLite's own messages. The binding gives no result code with the error of a query for many rows. */
const DAMAGED = /^(database disk image is malformed|malformed database schema|file is not a database|no such table)/;
const FULL = 'database or disk is full';
const IO_ERROR = 'disk I/O error';
const ATTEMPTS = 100;
const RETRY_MS = 20;

const isDamage = (error: unknown): boolean => DAMAGED.test(messageOf(error));

/** The binding ends a text at its first NUL, so the symbol for NUL is stored and the rest is kept. */
const bindable = (values: Value[]): Value[] =>
  values.map((value) => (typeof value === 'string' ? value.replaceAll('\0', '␀') : value));

function createIfMissing(path: string): void {
  try {
    // Open the file only if it is new, because closing a descriptor would drop the locks that another thread holds on
    // it.
    closeSync(openSync(path, 'wx', 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
}

/** The database's format version, or undefined if it is damaged. */
function versionOf(sqlite: Connection, path: string): number | undefined {
  try {
    sqlite.exec('PRAGMA busy_timeout = 10000');
    // `exec`, because a prepared statement would keep the file open, and Windows could then not move it.
    sqlite.exec('SELECT count(*) FROM sqlite_schema');
    if (isMarkedDamaged(path)) return undefined;
    const [{ user_version: version }] = sqlite.prepare('PRAGMA user_version').all() as [{ user_version: number }];
    return version;
  } catch (error) {
    if (isDamage(error)) return undefined;
    throw new Error(`${path} cannot be opened, and was not changed: ${messageOf(error)}`);
  }
}

/** Opens the database. A damaged one is set aside, and a new one takes its place. */
function open(path: string): [Connection, version: number] {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    createIfMissing(path);
    const seen = statSync(path, { throwIfNoEntry: false });
    if (!seen) continue;
    const sqlite = connect(path);
    const version = versionOf(sqlite, path);
    if (version !== undefined && statSync(path, { throwIfNoEntry: false })?.ino === seen.ino) return [sqlite, version];
    // Windows cannot move an open file. Elsewhere it is moved first, so that SQLite closes it without writing to it.
    if (process.platform === 'win32') sqlite.close();
    const folder = version === undefined && setAside(path, seen);
    if (sqlite.isOpen) sqlite.close();
    if (folder) writeSync(2, `${path} was damaged. It is kept in ${folder}, and a new one has been started.\n`);
    else pause(RETRY_MS);
  }
  throw new Error(`${path} is damaged, and could not be set aside. Move it away, and Loupe makes a new one.`);
}

export class Database {
  readonly path: string;
  private readonly sqlite: Connection;
  private readonly statements = new Map<string, Statement>();

  constructor(home: string) {
    this.path = join(home, 'loupe.db');
    const [sqlite, version] = withExitDelayed(() => open(this.path));
    this.sqlite = sqlite;
    if (version > VERSION) throw newerFormat(this.path, version);
    if (version === 0) this.configure();
    if (version < VERSION || !this.get(HAS_DERIVED)) this.transaction(() => this.upgrade());
    // A log that keeps its size takes the next large frame faster than one that must grow again.
    this.exec('PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 64000000');
    // In kB. Each thread has a cache of its own, and the system caches the file anyway.
    this.exec('PRAGMA cache_size = -768');
  }

  run(sql: string, ...values: Value[]): void {
    this.explained(() => this.prepare(sql).run(...bindable(values)));
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.explained(() => this.prepare(sql).all(...bindable(values)) as Row[]);
  }

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.all<Row>(sql, ...values)[0];
  }

  exec(sql: string): void {
    this.explained(() => this.sqlite.exec(sql));
  }

  pragma(name: string): number {
    return this.get<Record<string, number>>(`PRAGMA ${name}`)?.[name] ?? 0;
  }

  get usedBytes(): number {
    return (this.pragma('page_count') - this.pragma('freelist_count')) * this.pragma('page_size');
  }

  transaction(work: () => void): void {
    this.exec('BEGIN IMMEDIATE');
    try {
      work();
      this.exec('COMMIT');
    } catch (error) {
      if (this.sqlite.isTransaction) this.exec('ROLLBACK');
      throw error;
    }
  }

  /** Switching to WAL does not wait for locks, so two processes that both find a new file must take turns. */
  private configure(): void {
    for (let attempt = 0; ; attempt++) {
      try {
        this.exec('PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL');
        break;
      } catch (error) {
        if (attempt === ATTEMPTS || !/locked|busy/i.test(messageOf(error))) throw error;
        pause(RETRY_MS);
      }
    }
  }

  /** Reads the version again, since another process may have upgraded the database first. */
  private upgrade(): void {
    if (this.pragma('user_version') === 0) this.exec(SCHEMA);
    for (let version = this.pragma('user_version'); version < VERSION; version++)
      this.exec(`${UPGRADES[version - 1]}; PRAGMA user_version = ${version + 1}`);
    this.exec(DERIVED);
  }

  private explained<Result>(work: () => Result): Result {
    try {
      return withExitDelayed(work);
    } catch (error) {
      if (isDamage(error)) {
        markDamaged(this.path);
        throw new Error(`${this.path} is damaged. Start Loupe again: it sets the file aside, and begins a new one.`);
      }
      if (messageOf(error) === FULL) throw new Error(`The disk that holds ${this.path} is full.`);
      if (messageOf(error) === IO_ERROR) throw new Error(`The disk that holds ${this.path} is full or failing.`);
      throw error;
    }
  }

  private prepare(sql: string): Statement {
    const statement = this.statements.get(sql) ?? this.sqlite.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}
