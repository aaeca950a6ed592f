import { useSyncExternalStore } from 'react';

/** The view, as the URL holds it. A link can only show things: nothing here starts or sends anything. */
export interface Route {
  server?: string;
  /** A past or imported recording, shown without a server. */
  recording?: string;
  /** A suite, shown over the server that it would run against. */
  suite?: string;
  /** A conversation in the playground. */
  chat?: string;
  /** Two recordings that are compared, and the paths that are left out of their answers, one a line. */
  diff?: string;
  against?: string;
  ignore?: string;
  tab?: string;
  /** The name or URI of the selected tool, resource or prompt. */
  item?: string;
  /** Which of several items with that name, from 1. */
  nth?: string;
  /** The earlier run being shown. */
  run?: string;
  /** What is beside an item's form, if not its result: `explore` or `repeat`. */
  pane?: string;
  /** The host whose column is open in the Hosts tab. */
  host?: string;
  filter?: string;
  /** The selected traffic frame, as `recording:seq`. */
  row?: string;
  /** How traffic is shown. */
  view?: string;
  /** Set when traffic is of all servers together. */
  all?: string;
  /** The open page of the manual, as `PAGE` or `PAGE#ANCHOR`. */
  manual?: string;
}

const listeners = new Set<() => void>();

function notify(): void {
  for (const listener of listeners) listener();
}

/** Next's router must not see Back or Forward: it would write that URL again later, over any change made meanwhile. */
function onPopState(event: Event): void {
  event.stopImmediatePropagation();
  notify();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  addEventListener('popstate', onPopState, true);
  return () => listeners.delete(listener);
}

export const routeValue = (key: keyof Route): string | undefined =>
  new URLSearchParams(location.search).get(key) ?? undefined;

export const useRoute = (key: keyof Route): string | undefined =>
  useSyncExternalStore(subscribe, () => routeValue(key));

/** The first of these keys that the URL has. */
export const useFirstRouteKey = (keys: (keyof Route)[]): keyof Route | undefined =>
  useSyncExternalStore(subscribe, () => keys.find(routeValue));

/** Changes the keys that are given; `undefined` removes one. `replace` adds no step for Back. */
export function navigate(change: Route, { replace = false } = {}): void {
  const params = new URLSearchParams(location.search);
  for (const [key, value] of Object.entries(change)) {
    if (value === undefined) params.delete(key);
    else params.set(key, value);
  }
  const search = params.size > 0 ? `?${params}` : '';
  if (search === location.search) return;
  history[replace ? 'replaceState' : 'pushState'](null, '', location.pathname + search);
  notify();
}

const NO_SELECTION: Route = { item: undefined, nth: undefined, run: undefined, host: undefined };

const NO_SUBJECT: Route = {
  server: undefined,
  recording: undefined,
  suite: undefined,
  chat: undefined,
  diff: undefined,
  against: undefined,
  tab: undefined,
  row: undefined,
};

export const showTab = (tab: string, item?: string): void =>
  navigate({ ...NO_SELECTION, suite: undefined, chat: undefined, diff: undefined, tab, item });

const shownServer = (): string | undefined =>
  (['recording', 'suite', 'chat', 'diff'] as const).some(routeValue) ? undefined : routeValue('server');

/** Where the user was in each server when they left it. */
const places = new Map<string, Pick<Route, 'tab' | 'item' | 'nth'>>();

export function showSubject(
  subject: Pick<Route, 'server' | 'recording' | 'suite' | 'chat' | 'diff' | 'tab' | 'item' | 'nth'>,
  options?: { replace: boolean },
): void {
  const server = shownServer();
  if (server) places.set(server, { tab: routeValue('tab'), item: routeValue('item'), nth: routeValue('nth') });
  navigate({ ...NO_SELECTION, ...NO_SUBJECT, ...subject }, options);
}

/** Shows a server as the user left it. */
export function returnToServer(server: string): void {
  if (server !== shownServer()) showSubject({ server, ...places.get(server) });
}

/** Selects a frame in the traffic pane. */
export const showFrame = (recording: string, seq: number): void => navigate({ row: `${recording}:${seq}` });
