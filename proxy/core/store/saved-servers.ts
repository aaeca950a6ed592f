import { join, resolve } from 'node:path';
import * as z from 'zod';
import { lacksFolder } from '@/lib/config/folder';
import { type ServerConfig, serverConfig } from '@/lib/config/server';
import { hasMask } from '@/lib/secrets/mask';
import { Document } from './document';
import { digestOf } from './documents';
import { couldBeTargetOf, type EarlierRun, earlierRuns, foldersOf } from './earlier-runs';

const savedServer = z.object({
  id: z.string(),
  config: serverConfig,
  /** The environment variables and files that its config read when it was imported. */
  variables: z.array(z.string()).default([]),
  /** The fingerprint of the config that the user agreed to start. */
  approved: z.string().optional(),
  /** It is from version 1, and has reached the same ever since. Files that are upgraded later go by this. */
  isAsUpgraded: z.literal(true).optional(),
});
export type SavedServer = z.output<typeof savedServer>;

const shape = z.object({
  servers: z.array(savedServer).default([]),
  /** The ids of removed servers. No other server gets one, or it would inherit that server's recordings and drafts. */
  removed: z.array(z.string()).default([]),
});

const definedIn = (settings: object): unknown =>
  Object.entries(settings)
    .filter(([, value]) => value !== undefined)
    .sort();

/**
 * A digest of everything that the user approves before a server is started or contacted. It is not the server's
 * identity.
 */
export const fingerprintOf = ({
  command,
  args,
  env,
  cwd,
  url,
  headers,
  caFile,
  certFile,
  keyFile,
  build,
  oauth,
  host,
}: ServerConfig): string =>
  digestOf([
    command,
    args,
    env,
    cwd,
    url,
    headers,
    caFile,
    ...(build ? [build] : []),
    ...(oauth ? [definedIn(oauth)] : []),
    ...(certFile ? [{ certFile, keyFile }] : []),
    // As some hosts, a server gets all of Loupe's variables.
    ...(host ? [{ host }] : []),
  ]);

/** The config with the absolute folder that its command would run in now. */
export const withFolder = (config: ServerConfig): ServerConfig =>
  config.transport === 'stdio' ? { ...config, cwd: resolve(config.cwd ?? '.') } : config;

/** Sets a server's folder, and keeps the user's approval if it had one. */
export function movedTo(server: SavedServer, cwd: string | undefined): SavedServer {
  const config = { ...server.config, cwd };
  const isApproved = server.approved === fingerprintOf(server.config);
  return { ...server, config, approved: isApproved ? fingerprintOf(config) : undefined };
}

/** Version 1 ran a relative command wherever Loupe was started. If that was always one folder, it is the server's. */
function addFolders(old: unknown, home: string): unknown {
  const saved = shape.parse(old).servers;
  const unplaced = saved.filter(({ config }) => lacksFolder(config));
  const isRunOf = (run: EarlierRun, { id, config }: SavedServer): boolean =>
    run.server === id && couldBeTargetOf(run.target, config);
  const runs = unplaced.length > 0 ? earlierRuns(home, (run) => unplaced.some((server) => isRunOf(run, server))) : [];
  const servers = saved.map((server) => {
    if (!unplaced.includes(server)) return server;
    const [folder, other] = foldersOf(runs.filter((run) => isRunOf(run, server)));
    return folder === undefined || other !== undefined || hasMask(folder) ? server : movedTo(server, folder);
  });
  return { servers: servers.map((server) => ({ ...server, isAsUpgraded: true })) };
}

export const serversIn = (home: string): Document<typeof shape> =>
  new Document(join(home, 'servers.json'), shape, [(old) => addFolders(old, home)]);
