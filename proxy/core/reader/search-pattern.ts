import { inJsonString } from '@/lib/base/json/escape';

/** The characters that are looked for only as themselves. Stored trigrams depend on this set. */
export const PLAIN_CHARACTER = /[\w .,:-]/;

const bytesPattern = (text: string): string =>
  [...Buffer.from(text)].map((byte) => `\\x${byte.toString(16).padStart(2, '0')}`).join('');

const escapePattern = (char: string): string =>
  char
    .split('')
    .map(
      (unit) =>
        `\\\\u${unit
          .charCodeAt(0)
          .toString(16)
          .padStart(4, '0')
          .replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`)}`,
    )
    .join('');

/**
 * A case-insensitive pattern for a text in bytes read as Latin-1. It matches the text as it is, or escaped as in JSON.
 */
export function searchPattern(text: string): RegExp {
  const characters = [...text].map((char) => {
    const cases = [...new Set([char, char.toLowerCase(), char.toUpperCase()])];
    if (PLAIN_CHARACTER.test(char)) return `[${cases.map(bytesPattern).join('')}]`;
    const spellings = cases.flatMap((each) => [
      bytesPattern(each),
      bytesPattern(char === '/' ? '\\/' : inJsonString(each)),
      escapePattern(each),
    ]);
    return `(?:${[...new Set(spellings)].join('|')})`;
  });
  return new RegExp(characters.join(''), 'g');
}
