import { readDate, type TypedDate } from './dates';

/** A word, a quoted phrase or a date. A date is also looked for as text, since "may" or "2026" need not be one. */
export interface SearchTerm {
  text: string;
  date?: TypedDate;
}

/** As in "before 3rd of March 2026". */
const MAX_DATE_WORDS = 5;

function termsAmong(words: string[], now: Date): SearchTerm[] {
  const terms: SearchTerm[] = [];
  for (let at = 0; at < words.length; ) {
    let length = Math.min(MAX_DATE_WORDS, words.length - at);
    const text = (): string => words.slice(at, at + length).join(' ');
    while (length > 1 && !readDate(text(), now)) length--;
    terms.push({ text: text(), date: readDate(text(), now) });
    at += length;
  }
  return terms;
}

/** The terms of a search, all of which must match. A quote that is still open runs to the end. */
export function termsOf(typed: string, now: Date): SearchTerm[] {
  // Quotes count only around whole words, so that pasted JSON such as "id":7 is looked for as it is.
  const parts = typed.split(/(?<=^|\s)"([^"]*)(?:"(?=\s|$)|$)/);
  return parts
    .flatMap((part, index) => (index % 2 === 1 ? [{ text: part }] : termsAmong(part.match(/\S+/g) ?? [], now)))
    .filter(({ text }) => text !== '');
}
