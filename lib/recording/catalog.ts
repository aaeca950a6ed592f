import type { JsonNode } from '@/lib/base/json/node';
import { type ToolViewLink, viewLinkOf } from '@/lib/protocol/app-tool';
import { exclusionOf } from '@/lib/protocol/header-annotations';
import { flawOf } from '@/lib/protocol/item-flaw';
import {
  describerOf,
  LIST_KINDS,
  LISTS,
  type ListKind,
  listKindOf,
  mirrorsArguments,
  nextCursorOf,
} from '@/lib/protocol/lists';
import { META } from '@/lib/protocol/meta';
import { traitsOf } from '@/lib/protocol/revisions';
import { estimateTokens } from '@/lib/protocol/token-estimate';
import type { Call, Place } from './call';
import { type OutputSchema, outputSchemaOf, unknownOutputSchema } from './judge-result';

export interface CatalogItem {
  /** The name, URI or URI template. */
  key: string;
  title?: string;
  /** The start of the description. */
  summary?: string;
  destructive?: true;
  /** An estimate of what a tool costs in a model's context. */
  tokens?: number;
  /** What is malformed about the item. */
  flaw?: string;
  /** Why clients on Streamable HTTP must leave this tool out. */
  excluded?: string;
  view?: ToolViewLink;
  place: Place;
}

export interface CatalogChange {
  key: string;
  kind: 'added' | 'removed' | 'changed';
  before?: Place;
  after?: Place;
}

/** How long the server says that a result stays fresh. Loupe shows it and caches nothing. */
export interface CacheHint {
  ttlMs?: string;
  scope?: string;
}

export interface Listing {
  call: Call;
  items: CatalogItem[];
  hashes: Map<string, { hash: number; place: Place }>;
  /** Kept only for a tapped host's lists, since the host's arguments are checked against them afterwards. */
  inputSchemas: Map<string, string>;
  outputSchemas: Map<string, OutputSchema>;
  /** The URI of each tool's view, by the tool's name. */
  viewUris: Map<string, string>;
  pages: number;
  /** The cursors that its pages have named. */
  cursors: Set<string | undefined>;
  /** It was asked for in a revision in which a bad `x-mcp-header` excludes a tool. */
  mirroredHeaders: boolean;
  cache?: CacheHint;
  /** Set if a page's result held no list. */
  flaw?: string;
  /** The changes since the latest listing that differed. */
  changes: CatalogChange[];
}

export function cacheHintOf(result: JsonNode): CacheHint | undefined {
  const hint = { ttlMs: result.get('ttlMs')?.text.slice(0, 40), scope: result.get('cacheScope')?.string?.slice(0, 40) };
  return hint.ttlMs || hint.scope ? hint : undefined;
}

function hashOf(bytes: Uint8Array): number {
  const { length } = bytes;
  const words = new DataView(bytes.buffer, bytes.byteOffset, length);
  let hash = length;
  for (let at = 0; at < length; ) {
    const isWord = at + 4 <= length;
    hash = Math.imul(hash ^ (isWord ? words.getInt32(at, true) : words.getUint8(at)), 0x5bd1e995);
    // Multiplying carries a change only upwards, where a later one could undo it.
    hash ^= hash >>> 15;
    at += isWord ? 4 : 1;
  }
  return hash;
}

function changesBetween(before: Listing, after: Listing): CatalogChange[] {
  const changes: CatalogChange[] = [];
  for (const [key, now] of after.hashes) {
    const was = before.hashes.get(key);
    if (was?.hash !== now.hash)
      changes.push({ key, kind: was ? 'changed' : 'added', before: was?.place, after: now.place });
  }
  for (const [key, was] of before.hashes)
    if (!after.hashes.has(key)) changes.push({ key, kind: 'removed', before: was.place });
  return changes;
}

/** The latest list of each kind. A list replaces the one before it once its last page is in. */
export class Catalog {
  /** Increases whenever a listing changes. */
  version = 0;
  readonly listings: Partial<Record<ListKind, Listing>> = {};
  /** By the first frame of their calls. */
  private readonly building = new Map<number, Listing>();

  /** A listing is followed from its first page only. */
  begin(call: Call, request: JsonNode): void {
    if (!listKindOf(call.method) || request.get('params', 'cursor')) return;
    const { mirroredHeaders } = traitsOf(request.get('params', '_meta', META.protocolVersion)?.string);
    this.building.set(call.seq, {
      call,
      mirroredHeaders,
      items: [],
      hashes: new Map(),
      inputSchemas: new Map(),
      outputSchemas: new Map(),
      viewUris: new Map(),
      pages: 0,
      cursors: new Set(),
      changes: [],
    });
  }

  page(call: Call, result: JsonNode, seq: number): void {
    const listing = this.building.get(call.seq);
    const kind = listKindOf(call.method);
    if (!listing || !kind) return;
    const { member, key: keyMember } = LISTS[kind];
    const list = result.get(member);
    if (list?.type !== 'array') listing.flaw = `The result has no "${member}" array.`;
    const cursor = nextCursorOf(result);
    const isRepeat = listing.cursors.has(cursor);
    listing.cursors.add(cursor);
    const starts = list?.findItemStarts() ?? [];
    // Each item's nodes are dropped before the next is read, so that the collector has none to copy.
    for (let index = 0; list && index < starts.length; index++) {
      const node = list.itemAt(starts[index] as number, index);
      const key = node.get(keyMember)?.string ?? `(item ${listing.items.length + 1})`;
      // A server that ignores the cursor sends the same items again, which makes them no duplicates.
      if (isRepeat && listing.hashes.has(key)) continue;
      const place = { seq, path: node.path };
      const describer = describerOf(kind, node);
      const view = kind === 'tools' ? viewLinkOf(node) : undefined;
      if (view) listing.viewUris.set(key, view.uri);
      listing.items.push({
        key,
        title: (
          node.get('title') ??
          node.get('annotations', 'title') ??
          (keyMember === 'name' ? undefined : describer?.get('name'))
        )?.string?.slice(0, 200),
        summary: describer?.get('description')?.string?.slice(0, 300),
        destructive: node.get('annotations', 'destructiveHint')?.isTrue || undefined,
        tokens: kind === 'tools' ? estimateTokens(node) : undefined,
        flaw:
          flawOf(kind, node) ??
          (listing.hashes.has(key) ? `$.${keyMember} is the same as an earlier item's.` : undefined),
        excluded: mirrorsArguments(kind) && listing.mirroredHeaders ? exclusionOf(node) : undefined,
        view,
        place,
      });
      listing.hashes.set(key, { hash: hashOf(node.bytes), place });
      const inputSchema = call.origin === 'host' ? node.get('inputSchema') : undefined;
      if (inputSchema?.type === 'object') listing.inputSchemas.set(key, inputSchema.text);
      if (kind === 'tools') listing.outputSchemas.set(key, outputSchemaOf(node));
    }
    listing.pages++;
    listing.cache = cacheHintOf(result);
    if (cursor === undefined) this.finish(call);
  }

  /** Also called when a listing fails, which keeps the pages that came. */
  finish(call: Call): void {
    const listing = this.building.get(call.seq);
    const kind = listKindOf(call.method);
    if (!listing || !kind) return;
    this.building.delete(call.seq);
    const before = this.listings[kind];
    if (before && listing.pages === 0) this.listings[kind] = { ...before, call };
    else {
      const changes = before?.pages ? changesBetween(before, listing) : [];
      this.listings[kind] = { ...listing, changes: changes.length > 0 ? changes : (before?.changes ?? []) };
    }
    this.version++;
  }

  /** A tapped host may call a tool from a list whose last page it never asked for. */
  outputSchemaOf(tool = ''): OutputSchema {
    const { tools } = this.listings;
    const listed = tools?.outputSchemas.get(tool);
    if (listed) return listed;
    const known = [...this.building.values()].find((listing) => listing.outputSchemas.has(tool));
    const state = !tools ? 'unlisted' : tools.call.status === 'ok' ? 'listed' : 'failed';
    return known?.outputSchemas.get(tool) ?? unknownOutputSchema(state);
  }

  /** A list has been asked for, and has not come whole. */
  get isListing(): boolean {
    return this.building.size > 0;
  }

  /** More pages are on their way. */
  get isPaging(): boolean {
    return [...this.building.values()].some(({ pages }) => pages > 0);
  }

  get counts(): Partial<Record<ListKind, number>> {
    return Object.fromEntries(LIST_KINDS.map((kind) => [kind, this.listings[kind]?.items.length]));
  }
}
