import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { targetOf } from '@/lib/config/describe';
import type { ServerConfig } from '@/lib/config/server';
import { readLifecycle } from '@/lib/recording/lifecycle';
import { bufferOf } from '@/proxy/core/threads/large';
import { type Block, unpack } from './block';
import { type Connection, connect, type Statement } from './sqlite';

/**
 * A recording from before servers had identities. Upgrades use these to find which server an old token, mute or folder
 * belongs to.
 */
export interface EarlierRun {
  server: string | null;
  /** The command or URL, with secrets masked. */
  target: string;
  spawned?: { command: string; args: string[]; cwd: string };
}

/** The runs of one server and target. `ids` is a JSON array. */
type Row = EarlierRun & { ids: string };

const ANY_MASK = /\[masked:[\w.-]+\]/;
const SPAWNED_BLOCK = `SELECT first, last, heads, bytes FROM blocks WHERE recording = ?
  AND instr(bytes, CAST('"event":"spawned"' AS BLOB)) ORDER BY last LIMIT 1`;

/**
 * Whether a masked target could have been written for this config. Quotes are ignored, since masking a word adds them.
 */
export function couldBeTargetOf(target: string, config: ServerConfig): boolean {
  const unquoted = (text: string): string => text.replaceAll("'", '');
  const parts = unquoted(target).split(ANY_MASK);
  const pattern = parts.map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('.*');
  return new RegExp(`^${pattern}$`, 's').test(unquoted(targetOf(config)));
}

function spawnedIn(spawnedBlock: Statement, id: string): EarlierRun['spawned'] {
  const [row] = spawnedBlock.all(id) as Block[];
  for (const { channel, bytes } of row ? unpack({ ...row, bytes: bufferOf(row.bytes) }) : []) {
    const event = channel === 'lifecycle' ? readLifecycle(bytes) : undefined;
    if (event?.event === 'spawned') return { command: event.command, args: event.args, cwd: event.cwd };
  }
  return undefined;
}

/**
 * The earlier runs that satisfy `isWanted`. Empty if the database cannot be read, which the store reports when it opens
 * it.
 */
export function earlierRuns(home: string, isWanted: (run: EarlierRun) => boolean): EarlierRun[] {
  const path = join(home, 'loupe.db');
  if (!existsSync(path)) return [];
  let sqlite: Connection | undefined;
  try {
    const opened = connect(path);
    sqlite = opened;
    opened.exec('PRAGMA busy_timeout = 2000');
    // The database may still be of version 1, which has no such column.
    const hasReach = opened.prepare("SELECT 1 FROM pragma_table_info('recordings') WHERE name = 'reach'").get();
    const kinds = opened
      .prepare(
        `SELECT server, target, json_group_array(id) AS ids FROM recordings
        WHERE source != 'import' ${hasReach ? 'AND reach IS NULL' : ''} GROUP BY server, target ORDER BY min(rowid)`,
      )
      .all() as Row[];
    const spawnedBlock = opened.prepare(SPAWNED_BLOCK);
    return kinds.filter(isWanted).flatMap(({ ids, server, target }) =>
      (JSON.parse(ids) as string[]).map((id) => ({
        server,
        target,
        spawned: /^(http|ws)s?:/i.test(target) ? undefined : spawnedIn(spawnedBlock, id),
      })),
    );
  } catch {
    return [];
  } finally {
    sqlite?.close();
  }
}

/** The folders that these runs started a process in. */
export const foldersOf = (runs: EarlierRun[]): string[] => [...new Set(runs.flatMap((run) => run.spawned?.cwd ?? []))];
