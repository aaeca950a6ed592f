import type { KeyboardEvent, MouseEvent, ReactNode } from 'react';
import { STEPS_WITH_ENDS, VirtualRows } from '@/components/ui/VirtualRows';
import { navigate } from '@/lib/browser/route';
import { saveRange } from '@/lib/browser/save-to-suite';
import { attempt } from '@/lib/browser/toasts';
import { readRowKey, rowKey } from '@/lib/traffic/row-key';
import type { TrafficView } from '@/lib/views/traffic';
import type { Window } from '@/lib/views/tree';
import type { TrafficList } from './useTrafficList';

export const rowId = (key: string): string => `traffic-${key}`;

interface RowListProps {
  label: string;
  list: TrafficList;
  view: TrafficView;
  /** Whether rows fold under their calls. */
  folds?: boolean;
  header: ReactNode;
  onVisible?(window: Window): void;
  /** Rows that carry their key in `data-row`. A click on an element with `data-fold` folds or unfolds its row. */
  children: ReactNode;
}

/** The scrolling, keys and clicks of the table and the diagram. The rows have no handlers, so they stay cheap. */
export function RowList({ label, list, view, folds, header, onVisible, children }: RowListProps): ReactNode {
  const current = view.rows.find((row) => rowKey(row) === list.selected);

  function onClick(event: MouseEvent): void {
    const target = event.target as Element;
    const key = target.closest<HTMLElement>('[data-row]')?.dataset.row;
    const row = view.rows.find((each) => rowKey(each) === key);
    const other = readRowKey(list.selected);
    if (row && target.closest('[data-fold]')) list.toggle(row);
    else if (row && event.shiftKey && other?.recording === row.recording) {
      getSelection()?.removeAllRanges();
      saveRange(row.recording, { from: Math.min(other.seq, row.seq), to: Math.max(other.seq, row.seq) });
    } else if (row) list.select(row);
  }

  function fold(open: boolean): void {
    if (!current || !folds) return;
    const isOpen = list.expanded.some((row) => rowKey(row) === list.selected);
    const parent = { recording: current.recording, seq: current.root };
    if (current.children > 0 && open !== isOpen) list.toggle(current);
    else if (open && isOpen) attempt(list.move(1));
    else if (!open && current.root !== current.seq) navigate({ row: rowKey(parent) }, { replace: true });
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = STEPS_WITH_ENDS[event.key];
    if (event.target !== event.currentTarget || event.altKey || event.metaKey || event.ctrlKey) return;
    if (step) attempt(list.move(step));
    else if (event.key === 'ArrowLeft' || event.key === 'ArrowRight') fold(event.key === 'ArrowRight');
    else if (event.key === 'Escape') navigate({ row: undefined });
    else return;
    event.preventDefault();
  }

  return (
    <VirtualRows
      role={folds ? 'treegrid' : 'grid'}
      aria-label={label}
      aria-rowcount={view.total}
      aria-activedescendant={current && rowId(rowKey(current))}
      tabIndex={0}
      className="@container wire flex-1 cursor-default overflow-x-hidden aria-[activedescendant]:outline-0"
      handle={list.handle}
      header={header}
      total={view.total}
      offset={view.offset}
      rowHeight={24}
      step={4}
      follow={list.following}
      onAtEnd={list.onAtEnd}
      onWindow={list.onWindow}
      onVisible={onVisible}
      onClick={onClick}
      onKeyDown={onKeyDown}
    >
      {children}
    </VirtualRows>
  );
}
