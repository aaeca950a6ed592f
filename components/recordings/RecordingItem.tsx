import { Pencil, Trash2 } from 'lucide-react';
import { type KeyboardEvent, memo, type ReactNode, useState } from 'react';
import { IconButton } from '@/components/ui/Button';
import { Revealed } from '@/components/ui/Revealed';
import { act } from '@/lib/browser/api';
import { showSubject } from '@/lib/browser/route';
import { attempt } from '@/lib/browser/toasts';
import type { RecordingInfo } from '@/lib/recording/info';
import { DeleteDialog } from './DeleteDialog';
import { factsOf, iconOf, shortDate } from './facts';

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const item = event.currentTarget.parentElement;
  const next = { ArrowDown: item?.nextElementSibling, ArrowUp: item?.previousElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  next.querySelector('button')?.focus();
}

export const RecordingItem = memo(function RecordingItem(
  props: RecordingInfo & { current: boolean; showsActions?: boolean },
): ReactNode {
  const { id, name, target, live, startedAt, current } = props;
  const [doing, setDoing] = useState<'rename' | 'delete'>();
  const Icon = iconOf(props);

  if (doing === 'rename')
    return (
      <li className="h-6 px-1.5">
        <input
          onFocus={({ target }) => target.select()}
          // biome-ignore lint/a11y/noAutofocus: the user has just asked to rename
          autoFocus
          aria-label="Name"
          maxLength={200}
          defaultValue={name}
          className="field h-6 min-h-0 w-full"
          onBlur={({ target: { value } }) => {
            if (value.trim() && value !== name) attempt(act('recordings/rename', { recording: id, name: value }));
            setDoing(undefined);
          }}
          onKeyDown={(event) => {
            const { key, currentTarget } = event;
            // Escape would also close a dialog around the list.
            if (key === 'Escape') event.preventDefault();
            if (key === 'Escape') currentTarget.value = name;
            if (key === 'Escape' || key === 'Enter') currentTarget.blur();
          }}
        />
      </li>
    );

  return (
    <li className={`group flex h-6 items-center pr-1.5 ${current ? 'bg-selected' : 'hover:bg-hover'}`}>
      <button
        type="button"
        aria-current={current}
        title={`${name}\n${target}\n${factsOf(props)}`}
        onClick={() => showSubject({ recording: id })}
        onKeyDown={moveFocus}
        className="flex h-full min-w-0 flex-1 items-center gap-2 pr-1.5 pl-3 text-left"
      >
        <Icon size={12} className={`shrink-0 ${live ? 'text-ok' : 'text-muted'}`} aria-hidden />
        <span className="flex-1 truncate">
          <Revealed text={name} />
        </span>
        <span className="shrink-0 text-[11px] text-muted group-hover:hidden">{shortDate(startedAt)}</span>
      </button>
      <span className={props.showsActions ? 'flex' : 'hidden group-hover:flex group-has-focus-visible:flex'}>
        <IconButton icon={Pencil} label="Rename" onClick={() => setDoing('rename')} />
        <IconButton icon={Trash2} label="Delete" onClick={() => setDoing('delete')} />
      </span>
      {doing === 'delete' && <DeleteDialog info={props} onClose={() => setDoing(undefined)} />}
    </li>
  );
});
