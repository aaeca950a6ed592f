import { percentDecode } from '@/lib/base/percent-decode';
import { findSecrets, pathTokensIn } from './find';
import { addSecret, labelOf, masksIn, maskText, type Secrets, unmaskText } from './mask';
import { isCredentialHeader, isPlainName } from './names';
import { MYSQL_CLIENT, MYSQL_PASSWORD, URL_PASSWORD } from './shapes';
import { type Certainty, certaintyOf, cookiesIn, credentialIn, isOrdinary, isPlaceholder, isRandom } from './values';

/** The OAuth settings that are secrets, with the names of their masks. */
const OAUTH_SECRETS = { clientSecret: 'client_secret', idpClientSecret: 'idp_client_secret', idToken: 'id_token' };

/** The parts of a server's config that can hold a secret. */
export interface Configured {
  args: string[];
  env: Record<string, string>;
  headers: Record<string, string>;
  url?: string;
  build?: string;
  oauth?: Partial<Record<keyof typeof OAUTH_SECRETS, string>>;
  /** The names that the user marked. */
  secrets: string[];
  /** Secrets that were filled in where no name marks them. */
  secretValues?: string[];
}

type Named = [name: string, value: string];

interface Part {
  name: string;
  value: string;
  certainty: Certainty;
}

const IS_MYSQL_CLIENT = new RegExp(`(^|[/\\\\])${MYSQL_CLIENT.source}$`);

/** The flag before an argument, or the name for MySQL's `-pPASSWORD`, which is flag and value in one. */
function nameOfArgument(args: string[], index: number): string {
  const arg = args[index] ?? '';
  if (arg.startsWith('--')) return '';
  const isClient = (each: string, at: number): boolean => IS_MYSQL_CLIENT.test(each) && args[at - 1] !== '--name';
  if (/^-p(?!\d+:\d)./.test(arg) && args.slice(0, index).some(isClient)) return MYSQL_PASSWORD;
  return /^--?([\w.-]{2,})$/.exec(args[index - 1] ?? '')?.[1] ?? '';
}

/** The config with each text changed. `name` is its variable or header, or the flag before it. */
export function mapTexts<Config extends Configured>(
  config: Config,
  change: (text: string, name: string) => string,
): Config {
  const each = (values: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, change(value, name)]));
  const { args, env, headers, url, oauth, build } = config;
  const oauthSecrets = (): Named[] =>
    Object.entries(OAUTH_SECRETS).flatMap(([key, name]): Named[] => {
      const value = oauth?.[key as keyof typeof OAUTH_SECRETS];
      return value ? [[key, change(value, name)]] : [];
    });
  return {
    ...config,
    env: each(env),
    headers: each(headers),
    args: args.map((arg, index) => change(arg, nameOfArgument(args, index))),
    url: url && change(url, ''),
    oauth: oauth && { ...oauth, ...Object.fromEntries(oauthSecrets()) },
    build: build && change(build, ''),
  };
}

function textsOf(config: Configured): Named[] {
  const texts: Named[] = [];
  mapTexts(config, (text, name) => {
    texts.push([name, text]);
    return text;
  });
  return texts;
}

/** `--name=value`, `NAME=value` and `Name: value`, also one within another, as in `--header=Name: value`. */
function assignmentsIn(text: string): Named[] {
  const [, name, value] = /^-{0,2}([\w.-]+)(?:=|: ?)(?!\/\/)(.+)$/s.exec(text) ?? [];
  if (!name || !value || /[,;] ?[\w -]+[=:]/.test(/cookie/i.test(name) ? '' : value)) return [];
  return [[name, value], ...(text.startsWith('-') ? assignmentsIn(value.replace(/^-+/, '')) : [])];
}

/** Parts as typed, as sent and as decoded. A password goes with its user, since alone it may be a common word. */
function urlPartsOf(text: string): Named[] {
  if (!text.includes('://') || !URL.canParse(text)) return [];
  const url = new URL(text);
  const query = [...`${text}#${url.search}`.matchAll(/[?&]([^=&#]+)=([^&#]*)/g)].map(
    ([, name = '', value = '']): Named => [name, value],
  );
  const login = url.password ? /\/\/([^\s/]*)@/.exec(text)?.[1] : undefined;
  const logins: Named[] = login
    ? [
        [URL_PASSWORD, login],
        [URL_PASSWORD, percentDecode(login)],
        ['password', percentDecode(url.password)],
      ]
    : [];
  return [...(isPlaceholder(login ?? '') ? [] : logins), ...query, ...url.searchParams];
}

function namedValuesIn([name, text]: Named): Named[] {
  if (name === MYSQL_PASSWORD && text.startsWith('-p')) return [[name, text.slice('-p'.length)]];
  const named: Named[] = [[name, text], ...assignmentsIn(text)];
  return [...named, ...named.flatMap(([, value]) => urlPartsOf(value))];
}

const byShape = (name: string, value: string): Part => ({
  name,
  value,
  certainty: isOrdinary(value) ? 'probable' : 'sure',
});

/** Services name their credentials freely, as `code` or `x-honeycomb-team`, so a generated value may be one. */
const unnamed = (name: string, value: string): Certainty | undefined =>
  name && !isPlainName(name) && /^[\w+/=%-]+$/.test(value) && isRandom(value) ? 'probable' : undefined;

function partsIn(setting: Named, marked: string[]): Part[] {
  const isMarked = (name: string): boolean =>
    name === URL_PASSWORD || marked.some((each) => each.toLowerCase() === name.toLowerCase());
  const named = namedValuesIn(setting);
  const [holder, text] = setting;
  // What is sent with each request, as a header or in the server's own URL.
  const isSent = (name: string): boolean =>
    /^x-/i.test(name) || (/headers?$/i.test(holder) && name !== holder) || (holder === '' && /^https?:/.test(text));
  const whole = named.flatMap(([name, value]): Part[] => {
    if (!value || masksIn(value).length > 0) return [];
    if (isCredentialHeader(name)) {
      const cookies = /cookie/i.test(name) ? cookiesIn(value) : [];
      return [
        { name, value: credentialIn(value), certainty: 'sure' },
        ...cookies.map(([cookie, held]): Part => ({ name: cookie, value: held, certainty: 'probable' })),
      ];
    }
    const certainty = isMarked(name)
      ? 'sure'
      : (certaintyOf(name, value) ?? (isSent(name) ? unnamed(name, value) : undefined));
    if (!certainty) return [];
    const token = /^Bearer (.+)/.exec(value)?.[1];
    return [{ name, value, certainty }, ...(token ? [byShape(name, token)] : [])];
  });
  const within = findSecrets(text, named.map(([name]) => name).findLast(Boolean)).flatMap(({ name, start, end }) => {
    const value = text.slice(start, end);
    // JSON in a variable has its line breaks escaped, but the server uses the unescaped value, so both are masked.
    return [...new Set([value, value.replaceAll('\\n', '\n')])].map((spelling) => byShape(name, spelling));
  });
  // Hosted servers issue URLs whose path is the credential.
  const inPath = /^(http|ws)s?:\/\/[^?]*(mcp|\/sse|\/v\d\/[\w-]+$)/i.test(text)
    ? [...pathTokensIn(text, 'url-path')]
    : [];
  return [
    ...whole,
    ...within,
    ...inPath.map(({ name, start, end }): Part => ({ name, value: text.slice(start, end), certainty: 'probable' })),
  ];
}

/** The sure secrets, and all of them with the probable ones. A value has the same label in both. */
export function gradedSecretsOf(config: Configured): { sure: Secrets; all: Secrets } {
  const marked = [...config.secrets, ...Object.values(OAUTH_SECRETS)];
  const parts = [
    ...textsOf(config).flatMap((setting) => partsIn(setting, marked)),
    ...(config.secretValues ?? []).map((value) => byShape('secret', value)),
  ];
  const sure = new Map<string, string>();
  for (const { name, value, certainty } of parts) if (certainty === 'sure') addSecret(sure, name, value);
  const all = new Map(sure);
  for (const { name, value } of parts) addSecret(all, name, value);
  return { sure, all };
}

/** The configured values that are surely credentials, and so are never stored. */
export const secretsOf = (config: Configured): Secrets => gradedSecretsOf(config).sure;

/** The sure secrets and the probable ones, such as `DB_PASS=postgres`. None of them may be shared. */
export const allSecretsOf = (config: Configured): Secrets => gradedSecretsOf(config).all;

/** Every value that has a name, secret or not. */
export const settingsOf = (config: Configured): Secrets =>
  new Map(
    textsOf(config)
      .flatMap(namedValuesIn)
      .map(([name, value]) => [labelOf(name), value]),
  );

/** The names of the masks in a config's values. */
export const masksInConfig = (config: Configured): string[] => textsOf(config).flatMap(([, text]) => masksIn(text));

/** A probable secret is masked only where it was given: `DB_USER=postgres` stays beside `DB_PASS=postgres`. */
export function maskConfig<Config extends Configured>(
  config: Config,
  isMasked: (label: string) => boolean = () => true,
): Config {
  const { sure, all } = gradedSecretsOf(config);
  const masked = mapTexts(config, (text, name) => {
    const own = partsIn([name, text], config.secrets);
    const login = own.find((part) => part.name === URL_PASSWORD)?.value ?? '';
    const values = [...own.map(({ value }) => value), ...(config.secretValues ?? [])];
    const isHere = (value: string): boolean => values.includes(value) && !percentDecode(login).endsWith(`:${value}`);
    return maskText(
      text,
      [...all].filter(([label, value]) => isMasked(label) && (sure.has(label) || isHere(value))),
    );
  });
  return { ...masked, secretValues: undefined };
}

/** An edited config with the secrets of the one that it was made from. Throws if any other mask is in it. */
export function unmaskConfig<Config extends Configured>(edited: Config, original: Config | undefined): Config {
  const secrets = original ? allSecretsOf(original) : new Map();
  const restored = { ...mapTexts(edited, (text) => unmaskText(text, secrets)), secretValues: original?.secretValues };
  return original?.url && edited.url === maskConfig(original).url ? { ...restored, url: original.url } : restored;
}
