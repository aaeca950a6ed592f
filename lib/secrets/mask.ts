import { base64Of } from '@/lib/base/json/base64';
import { inJsonString, unicodeEscape } from '@/lib/base/json/escape';
import { ProblemError } from '@/lib/base/problem';
import { escapeRegExp } from '@/lib/base/regexp';
import { isOrdinary } from './values';

/** Secret values by the name in their mask. */
export type Secrets = ReadonlyMap<string, string>;
/** Secrets as a list, in which a name may repeat. */
export type SecretList = Iterable<readonly [name: string, value: string]>;

const MIN_LINE_LENGTH = 16;
export const MASK = /\[masked:([\w.-]+)\]/g;

export const hasMask = (text = ''): boolean => text.search(MASK) !== -1;
export const labelOf = (name: string): string => name.replace(/[^\w.-]/g, '_');
export const maskFor = (name: string): string => `[masked:${labelOf(name)}]`;

/** The names of the masks in a text, once for each mask. */
export const masksIn = (text: string): string[] =>
  text.includes('[masked:') ? Array.from(text.matchAll(MASK), ([, name = '']) => name) : [];

/** Adds a value that is not there yet, as `name.2` if the name is taken. Says whether it was new. */
export function addSecret(secrets: Map<string, string>, name: string, value: string): boolean {
  if (!value || [...secrets.values()].includes(value)) return false;
  let label = labelOf(name);
  for (let number = 2; secrets.has(label); number++) label = `${labelOf(name)}.${number}`;
  secrets.set(label, value);
  return true;
}

/** The name for each way in which a secret turns up: as it is, in the JSON of common encoders, in a URL, in Base64. */
export function namesBySpelling(secrets: SecretList): Map<string, string> {
  const list = [...secrets];
  const names = new Map<string, string>();
  for (const [name, value] of list) {
    // Stderr is recorded a line at a time, so each line is masked too. Such a mask is never restored, since it is only
    // a part.
    for (const line of value.split('\n').map((each) => each.trim()))
      if (line !== value && line.length >= MIN_LINE_LENGTH && !line.startsWith('-----'))
        names.set(line, `${name}.part`);
    const json = inJsonString(value);
    const spellings = [
      json,
      inJsonString(json),
      json.replace(/[^\0-~]/g, unicodeEscape),
      json.replace(/[<>&]/g, unicodeEscape),
      json.replaceAll('/', '\\/'),
      encodeURIComponent(value.toWellFormed()),
      encodeURIComponent(value.toWellFormed()).replaceAll('%2F', '/'),
      new URLSearchParams({ value }).toString().slice('value='.length),
      base64Of(value),
    ];
    for (const spelling of spellings) names.set(spelling, name);
  }
  for (const [name, value] of list) names.set(value, name);
  return names;
}

/** Whether no letter or digit touches this part of the text. `\n`, `%20` or the flag `-p` before it is none. */
export const standsAlone = (text: string, start: number, end: number): boolean =>
  !/[a-z\d]/i.test(text[end] ?? '') &&
  /(^|[^a-z\d]|\\[nrt]|%[\da-f]{2}|(?<![\w-])-p)$/i.test(text.slice(Math.max(0, start - 3), start));

/** Matches a mask, so that it is left alone, or any of the texts, the longest first. */
export const maskOrAnyOf = (texts: Iterable<string>): RegExp =>
  new RegExp(
    ['\\[masked:[\\w.-]+\\]', ...[...texts].sort((a, b) => b.length - a.length).map(escapeRegExp)].join('|'),
    'g',
  );

/** Masks these values and no others. One that is an ordinary word is left where it is part of a longer word. */
export function maskText(text: string, secrets: SecretList): string {
  const names = namesBySpelling(secrets);
  if (names.size === 0) return text;
  return text.replace(maskOrAnyOf(names.keys()), (found, start: number) => {
    const name = names.get(found);
    const isPart = isOrdinary(found) && !standsAlone(text, start, start + found.length);
    return name === undefined || isPart ? found : maskFor(name);
  });
}

/** Puts secrets back in place of their masks. A mask is never sent, so one that cannot be restored is an error. */
export function unmaskText(
  text: string,
  secrets: Secrets,
  spell: (value: string) => string = (value) => value,
): string {
  return text.replace(MASK, (mask, name: string) => {
    const value = secrets.get(name);
    if (value === undefined)
      throw new Error(`${mask} stands for a secret that Loupe did not keep. Type the value in its place.`);
    return spell(value);
  });
}

/** Throws if any of these texts, which are about to be sent, holds a mask. `where` begins the sentence. */
export function refuseMasks(where: string, texts: string[]): void {
  const [name] = texts.flatMap(masksIn);
  if (name === undefined) return;
  const message = `${where} ${maskFor(name)}, which stands for a secret and is never sent. Give the value in its place.`;
  throw new ProblemError({ code: 'mask', fault: 'settings', message });
}
