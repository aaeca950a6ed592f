import { createContext, useEffect, useMemo, useState } from 'react';
import { outlineOf, type Row } from '@/lib/form/outline';
import {
  FIRST_PAGE,
  keeping,
  MOST_UNPAGED,
  type Page,
  type Paging,
  pageOf,
  revealing,
  rowsAt,
} from '@/lib/form/paging';
import type { SchemaForm } from './useSchemaForm';

/** The ids of the rows to draw. Undefined in a form that is short enough to draw whole. */
export const DrawnContext = createContext<Set<string> | undefined>(undefined);
/** Has a row that the same edit adds drawn, whichever page it falls on. */
export const RevealContext = createContext<(row: string) => void>(() => {});

export interface Paged {
  rows: Row[];
  /** The rows with an error or a hint. */
  problems: Set<Row>;
  /** Whether other rows may have errors too, which the validator did not list. */
  hasMoreErrors: boolean;
  paging: Paging;
  page: Page;
  setPaging(paging: Paging): void;
}

interface FormPaging {
  paged?: Paged;
  reveal(row: string): void;
  /** Call it with each edit, so that the edited field stays drawn. */
  noteEdit(): void;
}

export function usePaging(form: SchemaForm): FormPaging {
  const { slot, draft, errors, hasMoreErrors, hints, refusals, lastPlace } = form;
  const rows = useMemo(() => outlineOf(slot, draft.root), [slot, draft.root]);
  const [paging, setPaging] = useState(lastPlace.current?.paging ?? FIRST_PAGE);
  const [wanted, reveal] = useState<string>();
  const [handled, setHandled] = useState(lastPlace.current?.refusals ?? refusals);
  useEffect(() => {
    lastPlace.current = { paging, refusals: handled };
  }, [lastPlace, paging, handled]);
  const isLong = rows.length > MOST_UNPAGED;
  /** The row that was last edited while the form was short. */
  const [edited, setEdited] = useState<string>();
  const pointers = isLong ? [...errors, ...hints].map(({ pointer }) => pointer) : [];
  const problems = rowsAt(rows, pointers);
  const page = isLong ? pageOf(rows, paging, problems) : undefined;

  if (!isLong && paging !== FIRST_PAGE) setPaging(FIRST_PAGE);
  // An edit that makes the form long must not put its own field on another page.
  const target = wanted ?? (isLong ? edited : undefined);
  if (target !== undefined) {
    reveal(undefined);
    setEdited(undefined);
    if (page) setPaging(revealing(rows, paging, problems, target));
  }
  // A refused Run must show its reasons.
  if (handled !== refusals) {
    setHandled(refusals);
    if ([...problems].some(({ id }) => !page?.drawn.has(id)))
      setPaging({ ...FIRST_PAGE, only: 'problems', isImposed: true });
  }

  return {
    paged: page && { rows, problems, hasMoreErrors, paging, page, setPaging },
    reveal,
    noteEdit() {
      if (!page) setEdited(document.activeElement?.closest('[data-row]')?.getAttribute('data-row') ?? undefined);
      else if (page.listed !== rows) setPaging(keeping(paging, page.own));
    },
  };
}
