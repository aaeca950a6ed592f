import { Search } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { IconButton } from '@/components/ui/Button';
import { useRecordingInfo, useView } from '@/lib/browser/queries';
import type { RecordingInfo } from '@/lib/recording/info';
import { openSearch, type RecordingChoice } from './open-search';

const NEWEST = 50;

interface RecordingPickerProps extends RecordingChoice, Omit<ComponentProps<'select'>, 'title'> {
  value?: string;
  /** What it says while nothing is chosen. */
  prompt: string;
  /** Offered however old they are. */
  likely?: RecordingInfo[];
  describe(info: RecordingInfo): string;
}

/** Offers the newest recordings, and a search for any other. */
export function RecordingPicker({
  title,
  sources,
  onChosen,
  value,
  prompt,
  likely = [],
  describe,
  ...rest
}: RecordingPickerProps): ReactNode {
  const newest = useView('listed', { offset: 0, limit: NEWEST, sources }).data;
  const chosen = useRecordingInfo(value);
  const all = [...(newest?.recordings ?? []), ...likely, ...(chosen ? [chosen] : [])];
  const offered = new Map(all.map((info) => [info.id, info]));
  const isOffered = offered.has(value ?? '');
  return (
    <span className="flex min-w-0 flex-1 items-center gap-0.5">
      <select
        className="field w-0 flex-1"
        value={isOffered ? value : ''}
        onChange={({ target }) => onChosen(target.value)}
        {...rest}
      >
        {!isOffered && <option value="">{prompt}</option>}
        {[...offered.values()].map((info) => (
          <option key={info.id} value={info.id}>
            {describe(info)}
          </option>
        ))}
        {newest && newest.total > offered.size && (
          <option disabled>Search for an older one, with the button beside this list</option>
        )}
      </select>
      <IconButton icon={Search} label={title} onClick={() => openSearch('', { title, sources, onChosen })} />
    </span>
  );
}
