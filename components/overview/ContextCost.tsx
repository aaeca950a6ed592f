import type { ReactNode } from 'react';
import { Revealed } from '@/components/ui/Revealed';
import { formatCount, plural } from '@/lib/base/format';
import { useView } from '@/lib/browser/queries';
import { showTab } from '@/lib/browser/route';
import { ESTIMATE_NOTE, estimateTextTokens } from '@/lib/protocol/token-estimate';
import type { CatalogItem } from '@/lib/recording/catalog';

const COSTLIEST = 3;

function costliestOf(tools: CatalogItem[]): CatalogItem[] {
  const tokensOf = (tool: CatalogItem | undefined): number => tool?.tokens ?? -1;
  let top: CatalogItem[] = [];
  for (const tool of tools)
    if (tokensOf(tool) > tokensOf(top[COSTLIEST - 1]))
      top = [...top, tool].sort((a, b) => tokensOf(b) - tokensOf(a)).slice(0, COSTLIEST);
  return top;
}

/** What the tools and the instructions take of a model's context, before any call is made. */
export function ContextCost({ recording, instructions }: { recording: string; instructions?: string }): ReactNode {
  const catalog = useView('catalog', { recording, kind: 'tools' }).data;
  if (catalog?.seq === undefined) return null;
  const tools = catalog.items;
  const ofTools = tools.reduce((sum, { tokens = 0 }) => sum + tokens, 0);
  const ofInstructions = estimateTextTokens(instructions ?? '');
  return (
    <section aria-label="Cost to a model">
      <h2 className="caption mb-1">Cost to a model</h2>
      <p>
        <b className="font-semibold">≈{plural(ofTools + ofInstructions, 'token')}</b> in every request, for{' '}
        {plural(tools.length, 'tool')}
        {ofInstructions > 0 && ` (≈${formatCount(ofTools)}) and the instructions (≈${formatCount(ofInstructions)})`}.
        {catalog.failure && <span className="text-warn"> The list of tools may be incomplete.</span>}
      </p>
      {tools.length > COSTLIEST && (
        <ul aria-label="Costliest tools" className="my-1">
          {costliestOf(tools).map(({ key, tokens = 0 }, index) => (
            <li key={index} className="flex max-w-96 items-baseline justify-between gap-3">
              <button type="button" className="link wire truncate" onClick={() => showTab('tools', key)}>
                <Revealed text={key} />
              </button>
              <span className="shrink-0 text-muted text-xs">≈{plural(tokens, 'token')}</span>
            </li>
          ))}
        </ul>
      )}
      <p className="text-muted text-xs">{ESTIMATE_NOTE} Resources and prompts are not counted until they are used.</p>
    </section>
  );
}
