export function formatDuration(ms: number): string {
  if (ms < 10) return `${ms.toFixed(1)} ms`;
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 120_000) return `${Number((ms / 1000).toFixed(ms < 10_000 ? 2 : 1))} s`;
  return ms < 7_200_000 ? `${Math.round(ms / 60_000)} min` : `${Math.round(ms / 3_600_000)} h`;
}

export function formatSize(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  const power = Math.min(3, Math.floor(Math.log10(bytes) / 3));
  return `${(bytes / 1000 ** power).toFixed(1)} ${' kMG'[power]}B`;
}

const pad = (value: number, digits = 2): string => String(value).padStart(digits, '0');

/** Local time of day, as `14:02:11.204`. */
export function formatTime(at: number): string {
  const date = new Date(at);
  return `${pad(date.getHours())}:${pad(date.getMinutes())}:${pad(date.getSeconds())}.${pad(date.getMilliseconds(), 3)}`;
}

/** Local date and time, as `2026-03-03 14:02`. */
export function formatDate(at: number): string {
  const date = new Date(at);
  // An imported file may give a time that no calendar has.
  if (Number.isNaN(+date)) return 'Invalid date';
  return `${date.getFullYear()}-${pad(date.getMonth() + 1)}-${pad(date.getDate())} ${formatTime(at).slice(0, 5)}`;
}

export const formatCount = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

export const plural = (count: number, noun: string): string => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

/** The code point of a text's first character, such as `U+200B`. */
export const formatCodePoint = (text: string): string =>
  `U+${text.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
