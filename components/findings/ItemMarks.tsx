import { type ReactNode, useMemo } from 'react';
import { formatCount } from '@/lib/base/format';
import { useView } from '@/lib/browser/queries';
import { useScope } from '@/lib/browser/scope';
import type { Entry } from '@/lib/catalog/entries';
import { companionOf, type ListKind } from '@/lib/protocol/lists';
import { SeverityIcon } from './SeverityIcon';

export const TOKENS_HINT =
  "An estimate of what this tool's definition costs in a model's context, at four bytes a token";

/** Returns a function that renders the end of a catalog row: its worst severity and, for a tool, its token cost. */
export function useItemMarks(tab: ListKind, hasItems: boolean): (entry: Entry) => ReactNode {
  const scope = useScope();
  const recording = hasItems ? scope.recording : undefined;
  const own = useView('marks', recording ? { recording, kind: tab } : undefined).data;
  const companion = companionOf(tab);
  const second = useView('marks', recording && companion ? { recording, kind: companion } : undefined).data;
  const marks = useMemo(() => new Map([...(own ?? []), ...(second ?? [])]), [own, second]);
  return ({ key, flaw, tokens }) => {
    const severity = marks.get(key);
    return (
      <>
        {severity && !flaw && (
          <SeverityIcon severity={severity} message="select this item to see what is wrong with it" />
        )}
        {tokens !== undefined && (
          // The count is drawn by CSS, so that the row's text is only the tool's name.
          <span
            title={TOKENS_HINT}
            aria-hidden
            data-tokens={`≈${formatCount(tokens)} tokens`}
            className="@max-2xs:hidden shrink-0 text-[11px] text-muted after:content-[attr(data-tokens)]"
          />
        )}
      </>
    );
  };
}
