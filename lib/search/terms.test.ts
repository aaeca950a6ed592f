import { expect, test } from 'vitest';
import { readDate } from './dates';
import { termsOf } from './terms';

/** A Wednesday. */
const NOW = new Date(2026, 5, 17, 15, 30);
const at = (local: string) => new Date(local).getTime();

test.each([
  ['today', 'on 17 Jun 2026', '2026-06-17T00:00', '2026-06-16T23:59'],
  ['Yesterday', 'on 16 Jun 2026', '2026-06-16T23:59', '2026-06-17T00:00'],
  ['monday', 'on 15 Jun 2026', '2026-06-15T09:00', '2026-06-08T09:00'],
  ['wed', 'on 17 Jun 2026', '2026-06-17T09:00', '2026-06-10T09:00'],
  ['last Wednesday', 'on 10 Jun 2026', '2026-06-10T09:00', '2026-06-17T09:00'],
  ['last week', 'in the week from 8 Jun 2026', '2026-06-14T23:00', '2026-06-15T00:00'],
  ['this month', 'in June 2026', '2026-06-01T00:00', '2026-05-31T23:59'],
  ['last year', 'in 2025', '2025-12-31T23:00', '2026-01-01T00:00'],
  ['3 days ago', 'on 14 Jun 2026', '2026-06-14T01:00', '2026-06-15T01:00'],
  ['a month ago', 'in May 2026', '2026-05-20T01:00', '2026-06-01T01:00'],
  ['last 7 days', 'since 10 Jun 2026', '2026-06-10T01:00', '2026-06-09T23:00'],
  ['past 2 hours', 'in the last 2 h', '2026-06-17T13:31', '2026-06-17T13:29'],
  ['in march', 'in March', '2024-03-31T12:00', '2026-04-01T00:00'],
  ['Sept 2025', 'in September 2025', '2025-09-01T00:00', '2024-09-01T00:00'],
  ['3rd of March', 'on 3 Mar', '2025-03-03T12:00', '2025-03-04T12:00'],
  ['29 feb', 'on 29 Feb', '2024-02-29T12:00', '2026-03-01T12:00'],
  ['Mar 3, 2026', 'on 3 Mar 2026', '2026-03-03T12:00', '2025-03-03T12:00'],
  ['2026-03', 'in March 2026', '2026-03-31T23:59', '2026-04-01T00:00'],
  ['3.4.26', 'on 3 Apr 2026', '2026-04-03T12:00', '2026-03-04T12:00'],
  ['3/4/2026', 'on 3 Apr 2026 or on 4 Mar 2026', '2026-03-04T12:00', '2026-03-03T12:00'],
  ['12/25', 'on 25 Dec', '2025-12-25T12:00', '2025-12-24T12:00'],
  ['before march', 'before 1 Mar 2026', '2026-02-28T23:59', '2026-03-01T00:00'],
  ['until yesterday', 'before 17 Jun 2026', '2026-06-16T23:59', '2026-06-17T00:00'],
  ['since december', 'since 1 Dec 2025', '2025-12-01T00:00', '2025-11-30T23:59'],
  ['after 2025', 'since 1 Jan 2026', '2026-01-01T00:00', '2025-12-31T23:59'],
  ['14:02', 'at 14:02', '2025-01-05T14:02:59', '2025-01-05T14:03'],
  ['2 pm', 'from 14:00 to 14:59', '2025-01-05T14:59', '2025-01-05T02:00'],
  ['12:05am', 'at 0:05', '2025-01-05T00:05', '2025-01-05T12:05'],
])('%s is %s', (typed, says, inside, outside) => {
  const date = readDate(typed, NOW);
  expect([date?.says, date?.holds(at(inside)), date?.holds(at(outside))]).toEqual([says, true, false]);
});

test.each([
  'shop',
  'ma',
  'market',
  '31 april',
  '2026-13',
  '2026-02-30',
  '13/13',
  '1.0.0',
  '25:00',
  '13pm',
  '7',
  'last',
  'before',
])('%s is no date', (typed) => expect(readDate(typed, NOW)).toBeUndefined());

test('any day is found in each way of writing it, and the next day is not', () => {
  for (let back = 0; back < 800; back += 7 + (back % 5)) {
    const day = new Date(2026, 5, 17 - back, 12);
    const written = [
      ...['en-US', 'en-GB', 'de-DE', 'sv-SE'].map((locale) => day.toLocaleDateString(locale)),
      ...['en-US', 'en-GB'].flatMap((locale) =>
        (['medium', 'long'] as const).map((dateStyle) => day.toLocaleDateString(locale, { dateStyle })),
      ),
      `${back} days ago`,
    ];
    for (const typed of written) {
      const [{ date }, ...rest] = termsOf(typed, NOW);
      expect([rest, date?.holds(+day), date?.holds(+day + 86_400_000)], typed).toEqual([[], true, false]);
    }
  }
});

test.each([
  ['  shop   timeout ', ['shop', 'timeout']],
  ['shop before 3rd of March 2026 error', ['shop', 'date before 3rd of March 2026', 'error']],
  ['Mar 3, 2026, 2:02 PM', ['date Mar 3, 2026,', 'date 2:02 PM']],
  ['"may not" be "3 march', ['may not', 'be', '3 march']],
  ['"id":7 "a"', ['"id":7', 'a']],
  ['"name":"echo"', ['"name":"echo"']],
  ['"" "', []],
])('%s has the terms %j', (typed, terms) => {
  expect(termsOf(typed, NOW).map(({ text, date }) => (date ? `date ${text}` : text))).toEqual(terms);
});
