import { stepsOf } from '@/lib/base/json/path';
import { matcherOf } from '@/lib/base/search';
import { withClosedRows } from './closed-rows';
import { oncePer } from './once';
import { isSent, parentOf, type Row } from './outline';
import { first, partsOf } from './parts';
import type { Slot } from './shape';

/** A form with more fields than this is drawn a page at a time. */
export const MOST_UNPAGED = 150;
export const PAGE_ROWS = 40;

export type Only = 'all' | 'required' | 'sent' | 'problems';

/** Which fields of a long form the user asked for. */
export interface Paging {
  search: string;
  only: Only;
  /** Set if a refused Run chose `only`, and the user did not. */
  isImposed?: boolean;
  /** The position of the page's first row among the listed ones. */
  start: number;
  /** Rows that stay listed though they may no longer match, so that an edit does not take its own field away. */
  kept?: Set<string>;
}

export interface Page {
  start: number;
  /** The rows that match, on all pages. */
  listed: Row[];
  /** The ids of the page's rows. */
  own: string[];
  /** Those, and the ids of the objects and arrays that they are in. */
  drawn: Set<string>;
}

export const FIRST_PAGE: Paging = { search: '', only: 'all', start: 0 };

/** A new search. It is narrowed only by a filter that the user chose. */
export const searching = ({ only, isImposed }: Paging, search: string): Paging => ({
  search,
  only: isImposed ? 'all' : only,
  start: 0,
});

const wordsOf = oncePer(({ schemas }: Slot): string => {
  const parts = partsOf(schemas);
  return `${first(parts, 'title')?.string ?? ''} ${first(parts, 'description')?.string ?? ''}`;
});

/** The rows that show errors at these pointers. An error within a value that has no rows shows at that value. */
export function rowsAt(rows: Row[], pointers: string[]): Set<Row> {
  const exact = new Set(pointers);
  const around = new Set<string>();
  for (const pointer of exact) for (let at = pointer; at; at = parentOf(at)) around.add(at);
  return new Set(exact.size === 0 ? [] : rows.filter(({ pointer, inner }) => (inner ? exact : around).has(pointer)));
}

export function testOf(only: Only, problems: Set<Row>): (row: Row) => boolean {
  switch (only) {
    case 'all':
      return () => true;
    case 'required':
      // Items and undeclared keys need a value too, but have no star.
      return ({ slot }) => slot.required && 'key' in slot;
    case 'sent':
      return isSent;
    case 'problems':
      return (row) => problems.has(row);
  }
}

function listedOf(rows: Row[], { search, only, kept }: Paging, problems: Set<Row>): Row[] {
  const isWanted = testOf(only, problems);
  if (search.trim() === '') return only === 'all' ? rows : rows.filter((row) => isWanted(row) || kept?.has(row.id));
  const matches = matcherOf(search);
  // A field's label has the key as it is, and its name has dots between the steps.
  const nameOf = (pointer: string): string =>
    pointer.includes('~') || pointer.lastIndexOf('/') > 0 ? stepsOf(pointer).join('.') : pointer;
  const isFound = ({ pointer, slot, entry }: Row): boolean =>
    matches(nameOf(pointer), 'text' in entry ? entry.text : undefined, wordsOf(slot));
  const searched = only === 'all' ? withClosedRows(rows) : rows;
  return searched.filter((row) => kept?.has(row.id) || (isWanted(row) && isFound(row)));
}

export function pageOf(rows: Row[], paging: Paging, problems: Set<Row>): Page {
  const listed = listedOf(rows, paging, problems);
  const start = paging.start < listed.length ? paging.start : Math.max(0, listed.length - PAGE_ROWS);
  const own = listed.slice(start, start + PAGE_ROWS).map(({ id }) => id);
  const drawn = new Set<string>();
  for (const id of own) for (let at = id; at; at = parentOf(at)) drawn.add(at);
  return { start, listed, own, drawn };
}

export const keeping = (paging: Paging, ids: Iterable<string>): Paging => ({
  ...paging,
  kept: new Set([...(paging.kept ?? []), ...ids]),
});

/** Lists a row that was just added or opened, with those inside it, and turns the page to it if need be. */
export function revealing(rows: Row[], paging: Paging, problems: Set<Row>, id: string): Paging {
  const at = rows.findIndex((row) => row.id === id);
  const row = rows[at];
  if (!row) return paging;
  const next = keeping(
    paging,
    rows.slice(at, at + 1 + row.inner).map((each) => each.id),
  );
  const { start, listed } = pageOf(rows, next, problems);
  const position = listed.indexOf(row);
  const fits = position >= start && position + row.inner < start + PAGE_ROWS;
  // A few of the rows before it stay in sight.
  return { ...next, start: fits ? start : Math.max(0, position - 3) };
}
