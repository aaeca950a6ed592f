import { formatSize } from '@/lib/base/format';
import type { HostId } from '@/lib/config/host-ids';
import type { Call } from '@/lib/recording/call';
import type { CatalogItem } from '@/lib/recording/catalog';
import { nodeAt, requireNode, type Source } from '@/lib/views/source';
import { previewResult, type ResultPreview } from '@/proxy/core/hosts/preview-result';
import { previewTools, refuseTooMany, type ToolPreview } from '@/proxy/core/hosts/preview-tools';
import { PROFILES } from '@/proxy/core/hosts/profiles';
import type { ServerNames } from '@/proxy/core/hosts/profiles/profile';

const MAX_RESULT_BYTES = 10_000_000;
export const TOO_LARGE = `A result over ${formatSize(MAX_RESULT_BYTES)} is not previewed.`;

const namesOf = (source: Source, configured: string): ServerNames => ({
  configured,
  announced: source.timeline.negotiation.server?.name,
});

export const toolsIn = (source: Source): CatalogItem[] => source.timeline.catalog.listings.tools?.items ?? [];

/** What a host makes of a recording's latest list of tools, in the order of `toolsIn`. */
export function previewRecordedTools(source: Source, host: HostId, serverName: string): ToolPreview[] {
  const items = toolsIn(source);
  refuseTooMany(items);
  const listed = items.map(({ place }) => ({
    definition: requireNode(source, place),
    isOnLaterPage: place.seq !== items[0]?.place.seq,
  }));
  return previewTools(PROFILES[host], listed, namesOf(source, serverName));
}

/** The calls of tools that were answered, the latest first. A view's own calls never reach a model. */
export const answeredCalls = ({ timeline }: Source): Call[] =>
  [...(timeline.runs.get('tools/call')?.keys() ?? [])]
    .flatMap((tool) => timeline.runsOf('tools/call', tool).filter(({ answer, origin }) => answer && origin !== 'app'))
    .sort((a, b) => b.seq - a.seq);

/** Undefined for a call with no answer, or too large a one. */
export function previewRecordedResult(
  source: Source,
  host: HostId,
  serverName: string,
  call: Call,
): ResultPreview | undefined {
  const node = call.answer && nodeAt(source, call.answer);
  if (!node || node.size > MAX_RESULT_BYTES) return undefined;
  const tool = call.subject ?? '';
  const place = source.timeline.catalog.listings.tools?.hashes.get(tool)?.place;
  return previewResult(PROFILES[host], {
    server: namesOf(source, serverName),
    tool,
    definition: place && nodeAt(source, place),
    arguments: nodeAt(source, { seq: call.seq })?.get('params', 'arguments'),
    answer: { type: node.key === 'error' ? 'error' : 'result', node },
    judgement: call.judgement,
    revision: source.timeline.negotiation.agreed,
  });
}
