import type { CallName, ServerView } from '@/lib/api/server';
import type { Member } from '@/lib/base/json/write';
import { maskText, type Secrets } from '@/lib/secrets/mask';
import type { Connection } from '@/proxy/core/client/connection';

export type SentCalls = ReadonlyMap<string, Member[]>;

const MAX_DESCRIBED = 200;

const keyOf = ({ method, item }: CallName): string => JSON.stringify([method, item]);

/** The calls that the user wants made again after each restart, each as it was last sent. */
export class Reruns {
  private readonly last = new Map<string, Member[]>();
  private readonly on = new Map<string, CallName>();

  /** Why the last restart reran nothing, and the calls as they then stood. */
  held?: { why: string; due: SentCalls };
  /** Whether the user wants reruns even after a restart that the server may have caused. */
  isAlways = false;

  get isEmpty(): boolean {
    return this.on.size === 0;
  }

  describe(secrets: Secrets): ServerView['reruns'] {
    return [...this.on].map(([key, name]) => {
      const given = this.last.get(key)?.find(([member]) => member === 'arguments')?.[1];
      return { ...name, params: given && maskText(given, secrets).slice(0, MAX_DESCRIBED) };
    });
  }

  sent(name: CallName, params: Member[]): void {
    this.last.set(keyOf(name), params);
  }

  set(name: CallName, on: boolean): void {
    if (on) this.on.set(keyOf(name), name);
    else this.on.delete(keyOf(name));
  }

  /** Whether the arguments of a call that is rerun hold this text. */
  mention(text: string): boolean {
    return [...this.on.keys()].some((key) => this.last.get(key)?.some(([, json]) => json?.includes(text)));
  }

  /** The calls as they have been sent so far. */
  get sentSoFar(): SentCalls {
    return new Map(this.last);
  }

  /** Given an earlier `sentSoFar`, it leaves out the calls that the user has made since. */
  due(sent: SentCalls = this.last): { method: string; params: Member[] }[] {
    return [...this.on].flatMap(([key, { method }]) => {
      const params = this.last.get(key);
      return params && params === sent.get(key) ? [{ method, params }] : [];
    });
  }

  run(connection: Connection, sent: SentCalls): void {
    for (const { method, params } of this.due(sent)) connection.request(method, params, { origin: 'user' });
  }
}
