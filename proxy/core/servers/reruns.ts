import type { CallName } from '@/lib/api/server';
import type { Member } from '@/lib/base/json/write';
import { maskText, type Secrets } from '@/lib/secrets/mask';
import type { Connection } from '@/proxy/core/client/connection';
import type { LiveState } from './live-state';

export type SentCalls = ReadonlyMap<string, Member[]>;

const MAX_DESCRIBED = 200;
const REMOTE_DOUBT = 'the server came back, and Loupe cannot tell whether a change of yours restarted it.';

const doubtOf = (change: string): string => `${change}, and Loupe cannot tell whether you or the server did that.`;
const keyOf = ({ method, item }: CallName): string => JSON.stringify([method, item]);

/** The calls that the user wants made again after each restart, and whether a restart is one to make them after. */
export class Reruns {
  /** Each call as it was last sent. */
  private readonly last = new Map<string, Member[]>();
  private readonly on = new Map<string, CallName>();
  /** Unset once the calls have been rerun, and left so by a restart that the server's own write may have caused. */
  private isOwed = false;
  /** Why the start under way may be the server's own doing. */
  private doubt?: string;
  /** Why the last restart reran nothing, and the calls as they then stood. */
  private held?: { why: string; due: SentCalls };
  /** Whether the user wants reruns even after a restart that the server may have caused. */
  private isAlways = false;

  constructor(
    /** Called with each rerun, for what is repeated besides calls. */
    private readonly listeners: ReadonlySet<() => void>,
    private readonly changed: () => void,
  ) {}

  /** `secrets` is asked for only if there is something to mask. */
  state(secrets: () => Secrets): Pick<LiveState, 'reruns' | 'heldRerun'> {
    const { held } = this;
    const reruns = [...this.on].map(([key, name]) => {
      const given = this.last.get(key)?.find(([member]) => member === 'arguments')?.[1];
      return { ...name, params: given && maskText(given, secrets()).slice(0, MAX_DESCRIBED) };
    });
    return { reruns, heldRerun: held && this.wouldRepeat(held.due) ? maskText(held.why, secrets()) : undefined };
  }

  sentByUser(name: CallName, params: Member[]): void {
    this.last.set(keyOf(name), params);
    if (this.on.size > 0) this.changed();
  }

  set(name: CallName, on: boolean): void {
    if (on) this.on.set(keyOf(name), name);
    else this.on.delete(keyOf(name));
    if (this.on.size === 0) this.isAlways = false;
    this.changed();
  }

  /** Whether the arguments of a call that is rerun hold this text. */
  mention(text: string): boolean {
    return [...this.on.keys()].some((key) => this.last.get(key)?.some(([, json]) => json?.includes(text)));
  }

  /** The calls as they have been sent so far. */
  get sentSoFar(): SentCalls {
    return new Map(this.last);
  }

  wouldRepeat(sent?: SentCalls): boolean {
    return this.listeners.size > 0 || this.due(sent).length > 0;
  }

  startedByUser(): void {
    this.isOwed = true;
  }

  /** Returns whether something that would be repeated is not, because the server may have made the change. */
  startedByWatch(change: string, byAuthor: boolean): boolean {
    this.isOwed ||= byAuthor;
    this.doubt = doubtOf(change);
    return !this.isOwed && !this.isAlways && this.wouldRepeat();
  }

  /** For a remote server, which Loupe does not start. */
  cameBack(): void {
    this.doubt = REMOTE_DOUBT;
  }

  /** The start under way reruns no call. A suite needs this, since such a call would change what its steps find. */
  spare(): void {
    this.isOwed = false;
    this.doubt = undefined;
  }

  /** Reruns if the user caused this start. If the server may have, the reruns are only offered. */
  runOrHold(connection: Connection, due: SentCalls): void {
    const { isOwed, doubt } = this;
    this.spare();
    if (isOwed || (doubt && this.isAlways)) this.run(connection, due);
    else if (doubt && this.wouldRepeat(due)) {
      this.held = { why: doubt, due };
      this.changed();
    }
  }

  /** Offers to run the watched suites after a change that the server may have made. False if the user has waived that. */
  hold(change: string): boolean {
    if (this.isAlways) return false;
    this.held ??= { why: doubtOf(change), due: new Map() };
    this.changed();
    return true;
  }

  /** Makes the reruns that were held back, or forgets them. Nothing happens the second time. */
  settleHeld(choice: 'rerun' | 'always' | 'dismiss', connection: () => Connection): void {
    if (this.held && choice !== 'dismiss') this.run(connection(), this.held.due);
    this.isAlways ||= choice === 'always';
    this.dropHeld();
    this.changed();
  }

  dropHeld(): void {
    this.held = undefined;
  }

  /** Given an earlier `sentSoFar`, it leaves out the calls that the user has made since. */
  private due(sent: SentCalls = this.last): { method: string; params: Member[] }[] {
    return [...this.on].flatMap(([key, { method }]) => {
      const params = this.last.get(key);
      return params && params === sent.get(key) ? [{ method, params }] : [];
    });
  }

  private run(connection: Connection, sent: SentCalls): void {
    for (const { method, params } of this.due(sent)) connection.request(method, params, { origin: 'user' });
    for (const listener of this.listeners) listener();
  }
}
