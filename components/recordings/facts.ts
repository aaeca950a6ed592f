import { Cable, FileInput, History, type LucideIcon, Radio, Terminal } from 'lucide-react';
import { formatSize, formatTime, plural } from '@/lib/base/format';
import type { RecordingInfo } from '@/lib/recording/info';

const ICONS = { page: History, command: Terminal, import: FileInput, tap: Cable };

export const iconOf = ({ live, source }: RecordingInfo): LucideIcon => (live ? Radio : ICONS[source]);

/** `toLocaleString` with options would make a new format for each row of a list, which is slow. */
function dateFormat(options: Intl.DateTimeFormatOptions): (at: number) => string {
  let format: Intl.DateTimeFormat | undefined;
  return (at) => {
    format ??= new Intl.DateTimeFormat(undefined, options);
    // An imported file may give a time that no calendar has.
    return Number.isNaN(+new Date(at)) ? 'Invalid date' : format.format(at);
  };
}

export const fullDate = dateFormat({ dateStyle: 'medium', timeStyle: 'short' });
const dayOfYear = dateFormat({ month: 'short', day: 'numeric' });
const dayWithYear = dateFormat({ year: 'numeric', month: 'short', day: 'numeric' });

/** The time of day for today, else the day, with its year if that is past. */
export function shortDate(at: number): string {
  const date = new Date(at);
  if (date.toDateString() === new Date().toDateString()) return formatTime(at).slice(0, 5);
  return date.getFullYear() === new Date().getFullYear() ? dayOfYear(at) : dayWithYear(at);
}

export const factsOf = ({ startedAt, frames, bytes }: RecordingInfo): string =>
  `${new Date(startedAt).toLocaleString()} · ${plural(frames, 'frame')} · ${formatSize(bytes)}`;
