import { ChevronLeft, ChevronRight } from 'lucide-react';
import type { KeyboardEvent, MouseEvent, ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { Button } from '@/components/ui/Button';
import { formatCount, plural } from '@/lib/base/format';
import { FIRST_PAGE, type Only, PAGE_ROWS, searching, testOf } from '@/lib/form/paging';
import { VERBATIM } from './controlProps';
import { focusField } from './focusField';
import type { Paged } from './usePaging';

const LABELS: Record<Only, string> = {
  all: 'All fields',
  required: 'Required',
  sent: 'To be sent',
  problems: 'With problems',
};

/** Turns the pages of a long form. The one below the fields also takes the user to the new page's first field. */
export function Pager({ paging, page, setPaging, isBelow }: Paged & { isBelow?: boolean }): ReactNode {
  const { start, listed } = page;
  const end = Math.min(start + PAGE_ROWS, listed.length);
  const isWhole = end - start === listed.length;
  if (isBelow && isWhole) return null;
  const turn = (to: number, isAllowed: boolean): object => ({
    // `aria-disabled`, because a button that becomes `disabled` loses the focus.
    'aria-disabled': !isAllowed,
    'data-repeats': isBelow ? undefined : '',
    className: 'h-6! gap-0.5! px-1! aria-disabled:pointer-events-none aria-disabled:opacity-40',
    onClick({ currentTarget }: MouseEvent) {
      if (!isAllowed) return;
      const view = currentTarget.closest('[data-form-view]');
      flushSync(() => setPaging({ ...paging, start: Math.max(0, to) }));
      if (!isBelow) return;
      const find = (selector: string): HTMLElement | null | undefined => view?.querySelector(`[data-row] ${selector}`);
      (find(':is(input, textarea, select)') ?? find('button'))?.focus();
      view?.scrollIntoView({ block: 'start' });
    },
  });
  return (
    <div className="flex flex-wrap items-center text-xs">
      <span role={isBelow ? undefined : 'status'} className="flex-1 text-muted">
        {listed.length === 0
          ? `No field matches${paging.only === 'all' ? '' : ` under “${LABELS[paging.only]}”`}.`
          : `${isWhole ? '' : `${formatCount(start + 1)}–${formatCount(end)} of `}${plural(listed.length, 'field')}`}
      </span>
      <Button look="quiet" icon={ChevronLeft} aria-label="Previous fields" {...turn(start - PAGE_ROWS, start > 0)}>
        Previous
      </Button>
      <Button look="quiet" aria-label="Next fields" {...turn(end, end < listed.length)}>
        Next <ChevronRight size={14} aria-hidden />
      </Button>
    </div>
  );
}

/** Finds fields in a long form, and says what the page does not show. */
export function PagingBar(paged: Paged): ReactNode {
  const { rows, problems, hasMoreErrors, paging, page, setPaging } = paged;
  const { search, only } = paging;
  const countOf = (kind: Only, among = rows): number =>
    (kind === 'all' ? among : among.filter(testOf(kind, problems))).length;
  const isPartial = (kind: Only): boolean => kind === 'problems' && hasMoreErrors;
  const drawn = rows.filter(({ id }) => page.drawn.has(id));
  const elsewhere = (kind: Only, noun: string, words: string, tone: string): ReactNode => {
    const count = countOf(kind) - countOf(kind, drawn);
    if (count === 0) return null;
    const isListed = only === kind && search === '';
    return (
      <p className={`text-xs ${tone}`}>
        Not on this page: {isPartial(kind) && 'at least '}
        {plural(count, noun)} {words}.{' '}
        {!isListed && (
          <button
            type="button"
            aria-label={`Show the ${noun}s ${words}`}
            className="link"
            onClick={({ currentTarget }) => {
              currentTarget.closest('search')?.querySelector('select')?.focus();
              setPaging({ ...FIRST_PAGE, only: kind });
            }}
          >
            Show
          </button>
        )}
      </p>
    );
  };
  function goToFirstMatch(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.nativeEvent.isComposing) return;
    // Or the key would add a line to the field that it moves to.
    event.preventDefault();
    const view = event.currentTarget.closest('[data-form-view]');
    const [match] = page.listed;
    if (!match) return;
    flushSync(() => setPaging({ ...paging, start: 0 }));
    focusField(view?.querySelector(`[data-row="${CSS.escape(match.id)}"]`));
  }
  return (
    <search aria-label="Fields" className="space-y-0.5 border-b pb-1">
      <div className="flex flex-wrap gap-1">
        <input
          {...VERBATIM}
          type="search"
          aria-label="Find a field"
          placeholder="Find a field"
          className="field w-24 flex-1"
          value={search}
          onChange={({ target }) => setPaging(searching(paging, target.value))}
          onKeyDown={goToFirstMatch}
        />
        <select
          aria-label="Fields to show"
          className="field"
          value={only}
          onChange={({ target }) => setPaging({ search, only: target.value as Only, start: 0 })}
        >
          {(Object.keys(LABELS) as Only[]).map((kind) => (
            <option key={kind} value={kind}>
              {LABELS[kind]} ({formatCount(countOf(kind))}
              {isPartial(kind) && '+'})
            </option>
          ))}
        </select>
      </div>
      <Pager {...paged} />
      {page.listed.length === 0 && only !== 'all' && search !== '' && (
        <button
          type="button"
          className="link block text-xs"
          onClick={({ currentTarget }) => {
            currentTarget.closest('search')?.querySelector('input')?.focus();
            setPaging({ ...FIRST_PAGE, search });
          }}
        >
          Search all fields
        </button>
      )}
      {elsewhere('sent', 'value', 'to be sent', 'text-muted')}
      {elsewhere('problems', 'field', 'with a problem', 'text-bad')}
    </search>
  );
}
