import { holdsSecretName, isCredentialHeader, kindOfName, namesWebhook } from './names';
import { ANY_SHAPE, SHAPES } from './shapes';
import { certaintyOf, isOrdinary, isPhrase, isPlaceholder, isRandom } from './values';

/** A secret within a text. */
export interface Found {
  start: number;
  end: number;
  name: string;
  kind: 'name' | 'shape';
}

/** `name=`, `name: ` and `"name": "`, also with the quotes escaped, and the scheme of an Authorization header. */
const ASSIGNED =
  /(?<![\w.])(\d{0,40}[A-Za-z_][\w.-]{0,79})(\\*["']?[ \t]{0,3}[:=][ \t]{0,3})(\\*["']|)((?:Bearer|Basic|Token) )?/g;
const FLAG = /(?<![\w-])--([A-Za-z][\w-]{1,79}) (?=[^\s"'-])/g;
/** A name and its value in XML, in Markdown or in a sentence. */
const TOLD = [
  /<([\w-]{2,40})>([^<\s]{4,400})<\//dg,
  /\*\*([A-Za-z ]{2,40})(?::\*\*|\*\*:) `?([^\s`\\"]{4,400})/dg,
  /\b((?:api|access|secret|license) key|password|token|secret)(?: is:?|:) `?([\w+/=!#%-]{8,400})/dgi,
];
const BARE_VALUE = /(?:[^\s&,;"'`<>(){}[\]\\]|\\(?![nrt"'\\])){1,8000}/y;
const REST_OF_LINE = /[^\r\n"'\\]{1,8000}/y;
const MAX_QUOTED = 16_000;
const MAX_REREAD = 500;
const URL_PATH = /\bhttps?:\/\/[^\s/?#"']{1,255}(\/[^\s?#"'\\]{1,2000})/dg;

function endOf(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : start;
}

function endOfQuoted(text: string, start: number, quote: string): number {
  const rest = text.slice(start, start + MAX_QUOTED);
  let end = rest.indexOf(quote);
  while (end > 0 && rest[end - 1] === '\\') end = rest.indexOf(quote, end + 1);
  return end < 0 ? endOf(BARE_VALUE, text, start) : start + end;
}

/**
 * Whether a member of a server's data holds a secret. Data has more ordinary keys and tokens than settings have, so an
 * ambiguous name counts only if it is written like a variable or a header.
 */
export function isSecretMember(name: string, value: string): boolean {
  const kind = kindOfName(name);
  if (!kind || !certaintyOf(name, value)) return false;
  // A validation message, as in {"password": "Must have 8 characters."}
  if (/^[A-Z][a-z]*( \S+){2,}$/.test(value.slice(0, 300))) return false;
  if (kind === 'ambiguous') return /^[A-Z\d]+(_[A-Z\d]+)+$|^x-/.test(name.replace(/^X-/, 'x-')) && !isPhrase(value);
  return kind === 'password' || value.length >= 8 || !/^[\p{L}\p{P} ]+$/u.test(value);
}

/** A page with a script, such as an app's view. A mask in its code would stop it from running. */
const isProgram = (text: string): boolean => /^\s*</.test(text) && /<script\b/i.test(text);

function* assignmentsIn(text: string): Generator<Found> {
  const isCode = isProgram(text);
  let searchedTo = 0;
  for (const { 0: opening, 1: name = '', 2: sign, 3: quote, 4: scheme, index } of text.matchAll(ASSIGNED)) {
    const kind = kindOfName(name);
    if (!kind || index < searchedTo) continue;
    const start = index + opening.length;
    const isCookie = isCredentialHeader(name) && /cookie/i.test(name);
    const end = quote ? endOfQuoted(text, start, quote) : endOf(isCookie ? REST_OF_LINE : BARE_VALUE, text, start);
    const value = text.slice(start, end);
    // Reading a long value again for each name within it would take quadratic time.
    if (value.length > MAX_REREAD) searchedTo = end;
    // Prose and source code have these too: "Invalid token: expired", "token = readToken(request)".
    const isProse =
      !quote && !scheme && sign !== '=' && isPhrase(value.replace(/[.!?:]+$/, '')) && !/[a-z].*\d|-.*-/i.test(value);
    if (isProse || text[end] === '(' || text.startsWith('[masked:', end)) continue;
    if (/(unexpected|invalid|unknown) $/i.test(text.slice(Math.max(0, index - 12), index)) && !isRandom(value))
      continue;
    if (isCode && !isRandom(value) && (!quote || isPhrase(value) || /[\s$]/.test(value))) continue;
    const isParameter = sign === '=' && kind === 'ambiguous' && isRandom(value) && /[?&]/.test(text[index - 1] ?? '');
    if (isParameter ? certaintyOf(name, value) : isSecretMember(name, value)) yield { start, end, name, kind: 'name' };
  }
  for (const { 0: opening, 1: name = '', index } of text.matchAll(FLAG)) {
    const start = index + opening.length;
    const end = endOf(BARE_VALUE, text, start);
    const value = text.slice(start, end);
    if (!isOrdinary(value) && isSecretMember(name, value)) yield { start, end, name, kind: 'name' };
  }
}

function* toldIn(text: string): Generator<Found> {
  for (const pattern of TOLD)
    for (const { 1: name = '', 2: value = '', indices } of text.matchAll(pattern)) {
      const [start, end] = indices?.[2] ?? [0, 0];
      const isChosen = kindOfName(name) === 'password' && !isPhrase(value.replace(/[.!?,]+$/, ''));
      if ((isChosen || isRandom(value)) && isSecretMember(name, value)) yield { start, end, name, kind: 'name' };
    }
}

export function* shapesIn(text: string): Generator<Found> {
  if (!ANY_SHAPE.test(text)) return;
  for (const { name, pattern } of SHAPES)
    for (const { indices } of text.matchAll(pattern)) {
      const [start, end] = indices?.[1] ?? indices?.[0] ?? [0, 0];
      if (!isPlaceholder(text.slice(start, end))) yield { start, end, name, kind: 'shape' };
    }
}

/** The generated parts of the paths of the URLs in a text. */
export function* pathTokensIn(text: string, name: string): Generator<Found> {
  for (const { 1: path = '', indices } of text.matchAll(URL_PATH))
    for (const { 0: segment, index } of path.matchAll(/[^/]+/g)) {
      const start = (indices?.[1]?.[0] ?? 0) + index;
      if (isRandom(segment) && !isPlaceholder(segment))
        yield { start, end: start + segment.length, name, kind: 'name' };
    }
}

/**
 * The secrets recognisable by their shape or by a name beside them. They may overlap. `name` is that of the whole text.
 */
export function findSecrets(text: string, name = ''): Found[] {
  return [
    ...(holdsSecretName(text) ? [...assignmentsIn(text), ...toldIn(text)] : []),
    ...shapesIn(text),
    ...(namesWebhook(name) ? pathTokensIn(text, name) : []),
  ];
}
