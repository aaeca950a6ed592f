/** A date or a time of day that someone typed, in local time. */
export interface TypedDate {
  /** How it was understood, to follow "began", such as "on 3 Mar 2026". */
  says: string;
  holds(at: number): boolean;
}

type Unit = 'day' | 'week' | 'month' | 'year';
type Span = [from: Date, to: Date];

/** Stretches of time. Where a date can be several, `spans` has the latest first. */
interface Period {
  says: string;
  spans: Span[];
}

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const WEEKDAYS = 'Monday Tuesday Wednesday Thursday Friday Saturday Sunday'.split(' ');
/** How far back a date without a year is looked for. */
const YEARS = 20;
const HOUR_MS = 3_600_000;

/** The index of the name that a word of three letters or more begins. */
const indexIn = (names: string[], word = ''): number =>
  word.length < 3 ? -1 : names.findIndex((name) => name.toLowerCase().startsWith(word));

const weekdayOf = (date: Date): number => (date.getDay() + 6) % 7;
const shortMonth = (month: number): string => MONTHS[month]?.slice(0, 3) ?? '';
const dayText = (date: Date): string => `${date.getDate()} ${shortMonth(date.getMonth())} ${date.getFullYear()}`;

/** The start of the calendar's unit that is `by` units from the one that holds the date. A week starts on Monday. */
function startOf(unit: Unit, date: Date, by: number): Date {
  if (unit === 'year') return new Date(date.getFullYear() + by, 0);
  if (unit === 'month') return new Date(date.getFullYear(), date.getMonth() + by);
  const days = unit === 'week' ? 7 * by - weekdayOf(date) : by;
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + days);
}

function periodOf(unit: Unit, date: Date, by = 0): Period {
  const from = startOf(unit, date, by);
  const says = {
    day: `on ${dayText(from)}`,
    week: `in the week from ${dayText(from)}`,
    month: `in ${MONTHS[from.getMonth()]} ${from.getFullYear()}`,
    year: `in ${from.getFullYear()}`,
  }[unit];
  return { says, spans: [[from, startOf(unit, from, 1)]] };
}

/** A month, which counts from 0, or a day of it. Undefined if the calendar has no such day. */
function calendar(now: Date, year: number | undefined, month: number, day?: number): Period | undefined {
  const years = year === undefined ? Array.from({ length: YEARS }, (_, back) => now.getFullYear() - back) : [year];
  const periods = years
    .map((each) => new Date(each, month, day ?? 1))
    .filter((date) => date.getMonth() === month && date.getDate() === (day ?? 1) && (year !== undefined || date <= now))
    .map((date) => periodOf(day === undefined ? 'month' : 'day', date));
  if (year !== undefined || periods.length === 0) return periods[0];
  const says = day === undefined ? `in ${MONTHS[month]}` : `on ${day} ${shortMonth(month)}`;
  return { says, spans: periods.flatMap(({ spans }) => spans) };
}

function either(one: Period | undefined, other: Period | undefined): Period | undefined {
  if (!one || !other || one.says === other.says) return one ?? other;
  return { says: `${one.says} or ${other.says}`, spans: [...one.spans, ...other.spans].sort(([a], [b]) => +b - +a) };
}

const yearOf = (digits?: string): number | undefined =>
  digits === undefined ? undefined : Number(digits) + (digits.length === 2 ? 2000 : 0);
const amountOf = (word = '1'): number => (/^an?$/.test(word) ? 1 : Number(word));

function named(now: Date, year?: string, month?: string, day?: string): Period | undefined {
  return calendar(now, yearOf(year), indexIn(MONTHS, month), day === undefined ? undefined : Number(day));
}

function lastOf(now: Date, amount: number, unit: string): Period {
  const hours = { hour: 1, day: 24, week: 7 * 24, month: 31 * 24, year: 366 * 24 }[unit] ?? 0;
  const from = new Date(+now - amount * hours * HOUR_MS);
  const says = unit === 'hour' ? `in the last ${amount} h` : `since ${dayText(from)}`;
  return { says, spans: [[unit === 'hour' ? from : startOf('day', from, 0), startOf('day', now, 1)]] };
}

function weekday(now: Date, word: string | undefined, isLast: boolean): Period | undefined {
  const index = indexIn(WEEKDAYS, word);
  const back = (weekdayOf(now) - index + 7) % 7;
  return index < 0 ? undefined : periodOf('day', now, back === 0 && isLast ? -7 : -back);
}

type Form = [pattern: RegExp, read: (now: Date, ...parts: (string | undefined)[]) => Period | undefined];

const FORMS: Form[] = [
  [/^today$/, (now) => periodOf('day', now)],
  [/^yesterday$/, (now) => periodOf('day', now, -1)],
  [/^(this|last) (week|month|year)$/, (now, which, unit) => periodOf(unit as Unit, now, which === 'last' ? -1 : 0)],
  [
    /^(\d{1,3}|an?) (day|week|month|year)s? ago$/,
    (now, amount, unit) => periodOf(unit as Unit, now, -amountOf(amount)),
  ],
  [
    /^(?:last|past) (?:(\d{1,3}) )?(hour|day|week|month|year)s?$/,
    (now, amount, unit = '') => lastOf(now, amountOf(amount), unit),
  ],
  [/^(last )?([a-z]+)$/, (now, last, word) => weekday(now, word, last !== undefined)],
  [/^(20\d\d)$/, (_, year) => periodOf('year', new Date(Number(year), 0))],
  [
    /^(20\d\d)[-/.](\d\d?)(?:[-/.](\d\d?))?$/,
    (now, year, month, day) => calendar(now, Number(year), Number(month) - 1, day ? Number(day) : undefined),
  ],
  [
    /^(\d\d?)\.(\d\d?)\.(\d\d|20\d\d)?$/,
    (now, day, month, year) => calendar(now, yearOf(year), Number(month) - 1, Number(day)),
  ],
  // Countries differ on which of these is the month, so it may be either.
  [
    /^(\d\d?)[/-](\d\d?)(?:[/-](\d\d|20\d\d))?$/,
    (now, a, b, year) =>
      either(
        calendar(now, yearOf(year), Number(b) - 1, Number(a)),
        calendar(now, yearOf(year), Number(a) - 1, Number(b)),
      ),
  ],
  [
    /^(\d\d?)(?:st|nd|rd|th|\.)? (?:of )?([a-z]+)\.?,?(?: (20\d\d))?$/,
    (now, day, month, year) => named(now, year, month, day),
  ],
  [
    /^([a-z]+)\.?(?: (\d\d?)(?:st|nd|rd|th)?)?,?(?: (20\d\d))?$/,
    (now, month, day, year) => named(now, year, month, day),
  ],
];

function readPeriod(text: string, now: Date): Period | undefined {
  for (const [pattern, read] of FORMS) {
    const parts = pattern.exec(text);
    const period = parts && read(now, ...parts.slice(1));
    if (period) return period;
  }
  return undefined;
}

/** `14:02` is that minute of any day, and `2pm` that hour. */
function readTime(text: string): TypedDate | undefined {
  const [, hours, minutes, half] = /^(?:at )?(\d\d?)(?::([0-5]\d)(?::[0-5]\d)?)?(?: ?([ap])m)?$/.exec(text) ?? [];
  if (!(minutes || half) || Number(hours) > (half ? 12 : 23)) return undefined;
  const hour = half ? (Number(hours) % 12) + (half === 'p' ? 12 : 0) : Number(hours);
  return {
    says: minutes ? `at ${hour}:${minutes}` : `from ${hour}:00 to ${hour}:59`,
    holds: (at) => new Date(at).getHours() === hour && (!minutes || new Date(at).getMinutes() === Number(minutes)),
  };
}

/** Reads a text that is nothing but a date, such as `yesterday`, `3 March`, `2026-03` or `before last week`. */
export function readDate(typed: string, now: Date): TypedDate | undefined {
  const text = typed.toLowerCase().replace(/,$/, '');
  const [, word, rest = ''] = /^(?:(on|in|from|before|until|after|since) )?(.*)$/s.exec(text) ?? [];
  const period = readPeriod(rest, now);
  if (!period) return readTime(text);
  const { says, spans } = period;
  const [[from, to]] = spans as [Span];
  if (word === 'before' || word === 'until') {
    const end = word === 'before' ? from : to;
    return { says: `before ${dayText(end)}`, holds: (at) => at < +end };
  }
  if (word === 'since' || word === 'after') {
    const start = word === 'since' ? from : to;
    return { says: `since ${dayText(start)}`, holds: (at) => at >= +start };
  }
  return { says, holds: (at) => spans.some(([start, end]) => at >= +start && at < +end) };
}
