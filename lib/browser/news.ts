import type { Query } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { NEWS_PROTOCOL, type News } from '@/lib/api/server';
import type { SocketAnswer } from '@/lib/api/socket';
import type { ViewInput, ViewName } from '@/lib/api/views';
import { token } from './api';
import { painted } from './painted';
import { queryClient } from './queries';
import { askThrough, takeAnswer } from './socket-asks';

/** The one view that is not refreshed as frames arrive, because it shows a single frame. */
const STATIC_VIEW: ViewName = 'contents';
const REFRESHED_KINDS = new Set<unknown>(['servers', 'view', 'action']);
const RECONNECT_MS = 500;
/** In a flood, views are fetched no more often than this, which leaves the CPU free for recording. */
const FLOOD_GAP_MS = 100;
/** A view counts as flooded after this many fetches in a row, each within FLOOD_GAP_MS of the last. */
const BURST = 2;

const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

let round: Promise<void> | undefined;

/** Flooded views share one timer, so that they are fetched in one request and painted together. */
function nextRound(): Promise<void> {
  round ??= sleep(FLOOD_GAP_MS).then(() => {
    round = undefined;
  });
  return round;
}

let hold: Promise<unknown> | undefined;

/** Delays all refreshes until `until` has resolved and the page has painted, or for `ms` at most. */
export function holdNews(until: Promise<unknown>, ms: number): void {
  hold = Promise.race([until.then(painted, () => {}), sleep(ms)]);
}

/** The queries being refreshed. The value is true if another change was reported during the fetch. */
const refreshing = new Map<Query, boolean>();
const bursts = new WeakMap<Query, { fetches: number; endedAt: number }>();

/** Refetches a query, one fetch at a time, until a fetch has begun after the latest reported change. */
async function refresh(query: Query): Promise<void> {
  if (query.meta?.paused) return;
  const busy = refreshing.has(query);
  refreshing.set(query, true);
  if (busy) return;
  if (query.state.fetchStatus === 'fetching') await query.promise?.catch(() => {});
  while (refreshing.get(query)) {
    const last = bursts.get(query);
    const fetches = last && performance.now() - last.endedAt < FLOOD_GAP_MS ? last.fetches : 0;
    if (fetches >= BURST) await nextRound();
    await hold;
    refreshing.set(query, false);
    query.invalidate();
    // The error is kept in the query's state, and its pane shows it.
    if (query.isActive()) await query.fetch().catch(() => {});
    bursts.set(query, { fetches: fetches + 1, endedAt: performance.now() });
  }
  refreshing.delete(query);
}

function isAffected(
  { servers, recordings, grown, frames = {}, catalogs = [], actions = [] }: News,
  { queryKey: [kind, name, input] }: Query,
): boolean {
  if (kind === 'servers') return servers === true;
  if (name === 'chats/tools') return servers === true || catalogs.length > 0 || actions.includes('model');
  // A conversation that a CLI command starts is noticed only through the recording that it creates.
  if (name === 'chats' && (recordings || grown)) return true;
  if (name === 'search/recordings') return recordings === true || grown === true;
  if (kind === 'action') return actions.includes(name as string);
  if (kind !== 'view') return false;
  if (name === 'listed' || name === 'taps/candidates') return recordings === true;
  if (name === 'recordings') {
    const { ids, live } = (input ?? {}) as ViewInput<'recordings'>;
    return recordings === true || (grown === true && Boolean(ids ?? live));
  }
  const { recording = '', recordings: several = [recording] } = (input ?? {}) as {
    recording?: string;
    recordings?: string[];
  };
  return name === 'catalog' ? catalogs.includes(recording) : name !== STATIC_VIEW && several.some((id) => id in frames);
}

/** Each is told which drafts changed, or nothing if any may have. Drafts load on first use, so they register here. */
export const draftListeners = new Set<(revisions?: News['drafts']) => void>();

/** Refreshes queries when the proxy's WebSocket reports changes. Returns whether the proxy is reachable. */
export function useNews(): boolean {
  const [reachable, setReachable] = useState(true);
  useEffect(() => {
    let socket: WebSocket;
    let retry: ReturnType<typeof setTimeout>;
    const refreshAll = (test: (query: Query) => boolean): void => {
      for (const query of queryClient.getQueryCache().getAll()) if (test(query)) void refresh(query);
    };
    function connect(): void {
      socket = new WebSocket(`ws://${location.host}/api/news`, [
        NEWS_PROTOCOL,
        `token.${token().replace(/[^\w-]/g, '')}`,
      ]);
      socket.onmessage = ({ data }) => {
        const news: News | SocketAnswer = JSON.parse(data);
        if ('id' in news) return takeAnswer(news);
        refreshAll((query) => isAffected(news, query));
        if (news.drafts) for (const listener of draftListeners) listener(news.drafts);
      };
      socket.onopen = () => {
        askThrough(socket);
        setReachable(true);
        for (const listener of draftListeners) listener();
        refreshAll(({ queryKey: [kind], state }) => REFRESHED_KINDS.has(kind) || state.status === 'error');
      };
      socket.onclose = () => {
        askThrough();
        setReachable(false);
        retry = setTimeout(connect, RECONNECT_MS);
      };
    }
    connect();
    return () => {
      clearTimeout(retry);
      socket.onclose = null;
      askThrough();
      socket.close();
    };
  }, []);
  return reachable;
}
