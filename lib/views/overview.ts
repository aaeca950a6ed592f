import { compact } from '@/lib/base/json/write';
import { declares } from '@/lib/protocol/capabilities';
import type { ListKind } from '@/lib/protocol/lists';
import { capabilityOf, LIST_KINDS } from '@/lib/protocol/lists';
import { describeError } from '@/lib/protocol/outcome';
import { isFailure, type Place } from '@/lib/recording/call';
import type { CacheHint, CatalogChange, CatalogItem } from '@/lib/recording/catalog';
import type { Negotiation } from '@/lib/recording/negotiation';
import { rowOf, type TrafficRow } from './row';
import { nodeAt, type Source } from './source';

/** The facts that a server's header and tabs need. */
export interface Summary extends Pick<Negotiation, 'transport' | 'agreed' | 'server' | 'advertised' | 'problem'> {
  counts: Partial<Record<ListKind, number>>;
  /** The kinds of list that the server advertised. Missing until its capabilities are known. */
  advertisedLists?: ListKind[];
  /** Whether the server advertised resource subscriptions. */
  subscribable: boolean;
  /** How many tools show their results in a view. */
  toolsWithViews: number;
  /** The name of the tapped host, if one was the client. */
  host?: string;
}

export interface Capabilities {
  seq: number;
  /** Each capability's name and JSON text. */
  entries: [string, string][];
}

export interface Overview
  extends Pick<Negotiation, 'transport' | 'requested' | 'agreed' | 'supported' | 'sessionId' | 'server'> {
  steps: { row: TrafficRow; frames: TrafficRow[] }[];
  instructions?: string;
  client?: Capabilities;
  offered?: Capabilities;
}

export interface CatalogView {
  /** The frame of the call that fetched the list. Missing if it was never listed. */
  seq?: number;
  items: CatalogItem[];
  pages: number;
  /** Why the list is missing, stale or incomplete. */
  failure?: string;
  cache?: CacheHint;
  changes: CatalogChange[];
  /** Set on a part that others follow. */
  hasMore?: true;
}

const MAX_TEXT = 100_000;

export function summaryOf(source: Source): Summary {
  const { transport, agreed, server, advertised, problem, serverCapabilities } = source.timeline.negotiation;
  const capabilities = serverCapabilities && nodeAt(source, serverCapabilities);
  return {
    transport,
    agreed,
    server,
    advertised,
    problem,
    counts: source.timeline.catalog.counts,
    advertisedLists: advertised && LIST_KINDS.filter((kind) => declares(capabilities, capabilityOf(kind))),
    subscribable: declares(capabilities, ['resources', 'subscribe']),
    toolsWithViews: source.timeline.catalog.listings.tools?.viewUris.size ?? 0,
    host: source.timeline.tapped ? (source.timeline.negotiation.clientName ?? 'The host') : undefined,
  };
}

export function overviewOf(source: Source): Overview {
  const { timeline } = source;
  const { steps, transport, requested, agreed, supported, sessionId, server, ...places } = timeline.negotiation;
  const capabilities = (place: Place | undefined): Capabilities | undefined =>
    place && {
      seq: place.seq,
      entries: (nodeAt(source, place)?.members ?? [])
        .slice(0, 200)
        .map((member) => [member.key ?? '', compact(member).slice(0, MAX_TEXT)]),
    };
  return {
    transport,
    requested,
    agreed,
    supported,
    sessionId,
    server,
    steps: steps.map((seq) => ({
      row: rowOf(source, seq, 'calls'),
      frames: [...(timeline.children.get(seq)?.filter((child) => timeline.kindOf(child) !== 'stderr') ?? [])]
        .slice(0, 30)
        .map((child) => rowOf(source, child, 'frames')),
    })),
    instructions: places.instructions && nodeAt(source, places.instructions)?.string?.slice(0, MAX_TEXT),
    client: capabilities(places.clientCapabilities),
    offered: capabilities(places.serverCapabilities),
  };
}

export function catalogView(source: Source, kind: ListKind): CatalogView {
  const listing = source.timeline.catalog.listings[kind];
  if (!listing) return { items: [], pages: 0, changes: [] };
  const { call, items, pages, cache, changes, flaw } = listing;
  const error = call.status === 'rpc-error' && call.answer ? nodeAt(source, call.answer) : undefined;
  const failure = error
    ? `${call.method} failed: ${describeError(error)}`
    : isFailure(call.status)
      ? call.problem?.message
      : flaw;
  return { seq: call.seq, items, pages, failure, cache, changes };
}
