import { randomBytes } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { ServerView } from '@/lib/api/server';
import { endpointOf, usesOAuth } from '@/lib/auth/addresses';
import { ProblemError } from '@/lib/base/problem';
import { checkConfig } from '@/lib/config/check';
import { lacksFolder } from '@/lib/config/folder';
import { type Identity, identityKey, isSameServer } from '@/lib/config/identity';
import { type ServerConfig, serverConfig } from '@/lib/config/server';
import { maskConfig, secretsOf, unmaskConfig } from '@/lib/secrets/configured';
import type { Secrets } from '@/lib/secrets/mask';
import { Tokens, tokensIn } from '@/proxy/core/auth/tokens';
import { withHomeExpanded } from '@/proxy/core/config/home-paths';
import { digestOf } from '@/proxy/core/store/documents';
import { identify, identityOfSaved, type Target } from '@/proxy/core/store/identity';
import { mutesIn } from '@/proxy/core/store/mutes';
import { fingerprintOf, movedTo, type SavedServer, serversIn, withFolder } from '@/proxy/core/store/saved-servers';
import type { Store } from '@/proxy/core/store/store';
import { eraMemoryIn } from './eras';
import { LiveServer } from './live-server';
import { NEVER_CONNECTED } from './live-state';

/**
 * How long an edit or a removal waits for the issuer to revoke the tokens. After that, revocation continues in the
 * background.
 */
const REVOKE_WAIT_MS = 1000;

/**
 * An entry in the page's list. An unsaved entry can share a saved server's identity but differ in settings, such as a
 * timeout.
 */
interface Listed extends SavedServer {
  identity: Identity;
  /** What the entry's drafts and tool switches were stored under before servers had identities. */
  earlierId?: string;
}

interface ConnectRequest {
  approve?: string;
  probe?: boolean;
  /** Settings for this connection alone. */
  pin?: Pick<ServerConfig, 'protocol' | 'connectTimeout'>;
}

const settingsOf = (config: ServerConfig): unknown => JSON.parse(JSON.stringify(withFolder(config)));

export const idOfOffer = (key: string): string => digestOf(key).slice(0, 12);

/** What the page is shown of a config, which is `text` as JSON. */
interface ShownConfig {
  text: string;
  fingerprint: string;
  masked: ServerConfig;
}

/** The servers of this run: the saved ones, and those that the command line named. */
export class Registry {
  private readonly saved: ReturnType<typeof serversIn>;
  private readonly named = new Map<string, Listed>();
  private readonly lives = new Map<string, LiveServer>();
  private readonly shown = new Map<string, ShownConfig>();
  private readonly retiring = new Set<Promise<unknown>>();

  constructor(
    private readonly store: Store,
    private readonly changed: () => void,
    /** What its recordings say of where they were made. */
    private readonly source: 'page' | 'command' = 'page',
  ) {
    this.saved = serversIn(store.home);
    this.saved.read();
    // These files' upgrades depend on the saved servers, so they run before any server changes. A damaged file is
    // reported when it is used.
    for (const document of [tokensIn(store.home), mutesIn(store.home)])
      try {
        document.read();
      } catch {}
  }

  list(): ServerView[] {
    const owners = this.tokenOwners();
    return this.all().map((server) => this.viewOf(server, owners));
  }

  /** Trusts a server from the command line for this run. Its id is the same in every run. */
  name(target: Target): string {
    const identity = identify(this.store.home, target);
    const config = serverConfig.parse(target);
    const holder = this.all().find(({ id }) => id === identity.server);
    if (holder && isDeepStrictEqual(settingsOf(holder.config), settingsOf(config))) {
      this.keep({ ...holder, approved: fingerprintOf(holder.config) });
      return holder.id;
    }
    const id = holder ? idOfOffer(`${identity.server} ${config.name}`) : identity.server;
    const earlierId = digestOf([config.name, config.command, config.args, config.url, config.cwd]).slice(0, 12);
    this.named.set(id, { id, identity, earlierId, config, variables: [], approved: fingerprintOf(config) });
    return id;
  }

  /** Lists a server for this run, without agreeing to start it. It replaces the one that was offered under this key. */
  offer(key: string, config: ServerConfig, variables: string[]): ServerView {
    const id = idOfOffer(key);
    const old = this.all().find((server) => server.id === id);
    const now = identify(this.store.home, config);
    const identity = old?.identity.reach === now.reach ? old.identity : now;
    const settings = { ...config, watch: old?.config.watch };
    const server = { id, identity, earlierId: id, config: settings, variables, approved: old?.approved };
    this.named.set(id, server);
    this.current(server);
    this.changed();
    return this.viewOf(server);
  }

  /** Saves a server without agreeing to start it. One that is listed already is not saved twice. */
  add(config: ServerConfig, variables: string[]): ServerView {
    const fingerprint = fingerprintOf(withFolder(config));
    const same = this.all().find(
      (server) => server.config.name === config.name && fingerprintOf(withFolder(server.config)) === fingerprint,
    );
    if (same) return this.viewOf(same);
    // Reusing the id that commands used for this server keeps its sign-in, mutes and recordings.
    return this.create({ config, variables }, identify(this.store.home, config).server);
  }

  /** An edit that changes what the server reaches ends its connection and its recording, and signs it out. */
  async update(id: string, edited: ServerConfig): Promise<ServerView> {
    const old = this.find(id);
    const given = withHomeExpanded(unmaskConfig(edited, old.config));
    checkConfig(given);
    if (given.name !== old.config.name && this.all().some(({ config }) => config.name === given.name))
      throw new Error(`Another server is named "${given.name}". Choose a different name.`);
    const server = { ...old, config: given };
    this.save(this.named.has(id) || lacksFolder(given) ? movedTo(server, withFolder(given).cwd) : server);
    const { identity } = this.find(id);
    if (!isSameServer(identity, old.identity)) await this.retire(old, identity.reach !== old.identity.reach);
    else await this.lives.get(id)?.setWatch(given.watch ?? false, this.find(id).config);
    return this.viewOf(this.find(id));
  }

  /** The copy is another server, with no tokens, mutes or drafts. */
  copy(id: string): ServerView {
    const server = this.find(id);
    return this.create(this.named.has(id) ? movedTo(server, withFolder(server.config).cwd) : server);
  }

  async remove(id: string): Promise<void> {
    const server = this.find(id);
    if (!this.named.delete(id))
      this.saved.update(({ servers, removed }) => ({
        servers: servers.filter((each) => each.id !== id),
        removed: [...removed, id],
      }));
    await this.retire(server, true);
  }

  signOut(id: string): Promise<void> {
    const server = this.find(id);
    return this.current(server).signOut(server.config);
  }

  /** Starts nothing unless the user has agreed to exactly this config, before or by `approve`. */
  connect(id: string, { approve, probe, pin }: ConnectRequest = {}): void {
    const server = this.find(id);
    const fingerprint = fingerprintOf(server.config);
    if (server.approved !== fingerprint) {
      if (approve !== fingerprint)
        throw new Error(`Look over the settings of "${server.config.name}" and agree to them before it is started.`);
      this.keep({ ...server, approved: fingerprint });
    }
    checkConfig(server.config);
    if (probe) eraMemoryIn(this.store.home, server.identity).keep(server.config, undefined);
    void this.current(server).connect({ ...server.config, ...pin }, () => this.agreedConfigOf(server));
  }

  setWatch(id: string, watch: boolean): void {
    const server = this.find(id);
    this.keep({ ...server, config: { ...server.config, watch } });
    void this.live(id).setWatch(watch, server.config);
  }

  /** Keeps the user's agreement to the server, since they chose the host while seeing what it passes on. */
  setHost(id: string, host: ServerConfig['host']): ServerView {
    const server = this.find(id);
    const config = { ...server.config, host, keepsFolder: undefined };
    const isAgreed = server.approved === fingerprintOf(server.config);
    this.keep({ ...server, config, approved: isAgreed ? fingerprintOf(config) : undefined });
    this.changed();
    return this.viewOf(this.find(id));
  }

  secretsOf(id: string): Secrets {
    return secretsOf(this.find(id).config);
  }

  live(id: string): LiveServer {
    const live = this.lives.get(id) ?? new LiveServer(this.find(id).identity, this.store, this.changed, this.source);
    this.lives.set(id, live);
    return live;
  }

  /** The server's config, unmasked. */
  configOf(id: string): ServerConfig {
    return this.find(id).config;
  }

  /** Undefined for an id that is not listed. */
  identityOf(id: string): Identity | undefined {
    return this.all().find((server) => server.id === id)?.identity;
  }

  earlierIdOf(id: string): string | undefined {
    return this.named.get(id)?.earlierId;
  }

  /** Lets go of a recording that is to be deleted. Throws if its server is still connected. */
  async release(recording: string): Promise<void> {
    const live = [...this.lives.values()].find((each) => each.state.recording === recording);
    if (live && live.status !== 'disconnected' && live.status !== 'failed')
      throw new Error('This recording is in use. Disconnect its server first.');
    // The recording is about to be deleted, so it does not matter if its last frames cannot be stored.
    await live?.end().catch(() => {});
  }

  async close(): Promise<void> {
    const ends = await Promise.allSettled([...[...this.lives.values()].map((live) => live.end()), ...this.retiring]);
    for (const end of ends) if (end.status === 'rejected') throw end.reason;
  }

  /** A saved command that lacks a folder is shown with this one, which the user has yet to agree to. */
  private all(): Listed[] {
    const saved = this.saved.read().servers.filter(({ id }) => !this.named.has(id));
    const placed = saved.map((each) =>
      lacksFolder(each.config) ? { ...each, config: withFolder(each.config) } : each,
    );
    return [
      ...this.named.values(),
      ...placed.map((each) => ({ ...each, identity: identityOfSaved(this.store.home, each) })),
    ];
  }

  private find(id: string): Listed {
    const server = this.all().find((each) => each.id === id);
    if (!server) throw new Error(`There is no server with the id "${id}".`);
    return server;
  }

  /** The present settings of a connected server. Throws if they would start what the user has not agreed to. */
  private agreedConfigOf({ id, identity }: Listed): ServerConfig {
    const server = this.find(id);
    if (isSameServer(identity, server.identity) && server.approved === fingerprintOf(server.config))
      return server.config;
    throw new ProblemError({
      code: 'unapproved',
      fault: 'user',
      message: 'The settings now start another command, so Watch did not restart the server.',
      hint: 'Connect to look them over and agree to them.',
    });
  }

  /** The live server for the settings as they now are. A suite's file, or another Loupe, may have changed them. */
  private current(server: Listed): LiveServer {
    const live = this.lives.get(server.id);
    if (live && !isSameServer(live.identity, server.identity)) void this.retire(server, false).catch(() => {});
    return this.live(server.id);
  }

  /**
   * Ends everything that belonged to the entry before its change: connection, recording, Watch, reruns, subscriptions
   * and tokens.
   */
  private async retire({ id, identity, config }: Listed, signsOut: boolean): Promise<void> {
    const { store, changed } = this;
    const listed = this.all();
    const live = this.lives.get(id) ?? new LiveServer(identity, store, changed, this.source);
    const successor = listed.find((each) => each.id === id);
    if (successor) this.lives.set(id, new LiveServer(successor.identity, store, changed, this.source, live.onReady));
    else this.lives.delete(id);
    const isLastUser = signsOut && !listed.some((each) => isSameServer(each.identity, identity));
    const disconnected = live.disconnect();
    const ended = disconnected.then(async () => {
      try {
        if (isLastUser && this.tokenOwners().has(identityKey(identity))) await live.signOut(config);
      } finally {
        // The tokens are deleted even if they could not be revoked, as when the store is full.
        if (isLastUser && usesOAuth(config)) new Tokens(store.home, identity, endpointOf(config.url ?? '')).forget();
        await live.end();
      }
    });
    this.retiring.add(ended);
    await Promise.race([
      ended.finally(() => this.retiring.delete(ended)),
      disconnected.then(() => delay(REVOKE_WAIT_MS)),
    ]);
  }

  /** The id and the name are chosen under the file's lock, since another Loupe may be taking the same ones. */
  private create({ config, variables, approved }: Omit<SavedServer, 'id'>, wantedId?: string): ServerView {
    let id = randomBytes(6).toString('hex');
    this.saved.update(({ servers, removed }) => {
      const listed = [...this.named.values(), ...servers];
      if (wantedId && !listed.some((server) => server.id === wantedId)) id = wantedId;
      const taken = new Set(listed.map((server) => server.config.name));
      let { name } = config;
      for (let number = 2; taken.has(name); number++) name = `${config.name} ${number}`;
      return { removed, servers: [...servers, { id, config: { ...config, name }, variables, approved }] };
    });
    this.changed();
    return this.viewOf(this.find(id));
  }

  /** Stores a changed entry. A server from the command line is changed in memory only. */
  private keep(server: Listed): void {
    if (this.named.has(server.id)) this.named.set(server.id, server);
    else this.save(server);
  }

  private save({ id, config, variables, approved }: SavedServer): void {
    const server = { id, config, variables, approved };
    const reachOf = (each: SavedServer): string => identityOfSaved(this.store.home, each).reach;
    const replace = (old: SavedServer): SavedServer =>
      reachOf(old) === reachOf(server) ? { ...old, ...server } : server;
    this.saved.update(({ servers, removed }) => ({
      removed,
      servers: servers.some((each) => each.id === id)
        ? servers.map((each) => (each.id === id ? replace(each) : each))
        : [...servers, server],
    }));
    this.named.delete(id);
    this.changed();
  }

  /** Empty if the token file is damaged. That is reported when a token is needed. */
  private tokenOwners(): Set<string | undefined> {
    try {
      return new Set(
        tokensIn(this.store.home)
          .read()
          .grants.map(({ owner }) => owner),
      );
    } catch {
      return new Set();
    }
  }

  /** Every change of any server's state lists them all, and masking a hundred configs takes longer than the rest. */
  private shownOf(id: string, config: ServerConfig): ShownConfig {
    const text = JSON.stringify(config);
    const kept = this.shown.get(id);
    if (kept?.text === text) return kept;
    const shown = { text, fingerprint: fingerprintOf(config), masked: maskConfig(config) };
    this.shown.set(id, shown);
    return shown;
  }

  private viewOf({ id, identity, config, variables, approved }: Listed, owners = this.tokenOwners()): ServerView {
    const { fingerprint, masked } = this.shownOf(id, config);
    const live = this.lives.get(id);
    return {
      id,
      ...masked,
      // After an edit in another Loupe, calls still go to what was connected.
      identity: live?.status === 'connected' ? live.identity : identity,
      saved: !this.named.has(id),
      variables,
      fingerprint,
      approved: approved === fingerprint,
      signedIn: owners.has(identityKey(identity)),
      ...(live?.state ?? NEVER_CONNECTED),
    };
  }
}
