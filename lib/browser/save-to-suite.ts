import { create } from 'zustand';
import type { ActionOutputs } from '@/lib/api/actions';
import type { ServerView } from '@/lib/api/server';
import type { ViewOutputs } from '@/lib/api/views';
import type { JsonPath } from '@/lib/base/json/node';
import type { BodyRef } from '@/lib/recording/call';
import type { TrafficRange } from '@/lib/suite/recorded';
import { queryClient, SERVERS_KEY, viewKey } from './queries';
import { routeValue } from './route';
import { serverOf } from './server-of';

interface OfferedStep {
  method: string;
  /** JSON text of the request's params. */
  params: string;
  name?: string;
  /** The call must be refused, by a tool error or a protocol error. */
  expectError?: boolean | 'refused' | 'allowed';
  withinSeconds?: number;
  /** The params come from a form, not from traffic, so `{{name}}` in them is a reference and not literal text. */
  typed?: boolean;
  /** The recorded request that it repeats. */
  frame?: { recording: string; seq: number };
}

/** A value in a call's answer, and what to do with it. `member` selects a member of the object at `path`. */
export interface OfferedValue {
  to: 'assert' | 'capture';
  answer: BodyRef;
  path: JsonPath;
  member?: string;
}

export type SuiteOffer = {
  /** The id of the server that the steps are for. */
  server?: string;
  /** A name to suggest for a new suite. */
  name?: string;
  /** Suggest the suite that was last saved to, even though there is a `name`. */
  continues?: boolean;
  /** The suite to suggest, and the step of it that a value is from. */
  file?: string;
  step?: string;
  snapshot?: boolean;
} & (
  | { steps: OfferedStep[] }
  | { recording: string; seq: number; value?: OfferedValue }
  | { recording: string; stretch: TrafficRange }
);

/** Which suite dialog is open: `offer` for the save dialog, or `opening` for the one that asks for a path. */
export const useSuiteOffer = create<{ offer?: SuiteOffer; opening?: boolean }>(() => ({}));

/** Opens the dialog that saves steps to a suite. */
export const saveToSuite = (offer: SuiteOffer): void => useSuiteOffer.setState({ offer });

/** A step that keeps the server's tools from changing in a way that breaks their callers. */
export const CATALOG_SNAPSHOT = { steps: [{ method: 'tools/list', params: '{}' }], snapshot: true };

export const startSuite = (server: ServerView | undefined): void =>
  saveToSuite({ ...CATALOG_SNAPSHOT, server: server?.id, name: server?.name ?? 'suite' });

/** Opens the save dialog for the calls in a range of a recording that match the traffic filter. */
export function saveRange(recording: string, range: Omit<TrafficRange, 'filter'>): void {
  const { servers = [] } = queryClient.getQueryData<ActionOutputs['servers']>(SERVERS_KEY) ?? {};
  const fetched = queryClient.getQueryData<ViewOutputs['recordings']>(viewKey('recordings', { ids: [recording] }));
  const info = fetched?.recordings[0];
  const server = serverOf(servers, recording, info)?.id;
  saveToSuite({ server, recording, stretch: { ...range, filter: routeValue('filter') } });
}

export const askForSuitePath = (): void => useSuiteOffer.setState({ opening: true });
export const closeSuiteDialog = (): void => useSuiteOffer.setState({ offer: undefined, opening: false });
