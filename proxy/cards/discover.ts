import { isIP } from 'node:net';
import { isLoopback } from '@/lib/auth/addresses';
import { plural } from '@/lib/base/format';
import type { JsonNode } from '@/lib/base/json/node';
import { messageOf, ProblemError } from '@/lib/base/problem';
import { CARD_TYPE, CATALOG_PATH, cardUrlOf, looksLikeCardUrl } from '@/lib/cards/address';
import type { Card, CardReport, Flaw } from '@/lib/cards/api';
import { cardOf, isMeantAsCard } from '@/lib/cards/card';
import { flaw, servingFlaws } from '@/lib/cards/check';
import { leadsTo } from '@/lib/cards/compare';
import { checkUrl } from '@/lib/config/target';
import { urlOf } from '@/lib/config/typed-word';
import { clipped, quoted } from '@/lib/rules/rule';
import { hostOf, isPrivateAddress } from '@/proxy/core/transports/address';
import { type Documents, type Fetched, refuse } from './documents';

const MAX_CARDS = 100;
const AT_ONCE = 4;

/** Without the login and the query, which can hold a secret. */
const shown = ({ origin, pathname, protocol }: URL): string =>
  clipped((origin === 'null' ? protocol : origin) + pathname, 300);
const unreadAt = (url: URL, error: unknown): string => `${shown(url)}: ${messageOf(error)}`;

export function typedUrl(typed: string): URL {
  const url = urlOf(typed.trim()) ?? '';
  if (!/^https?:/i.test(url)) throw new Error("A card's or a catalog's URL must start with http:// or https://.");
  checkUrl(url);
  return new URL(url);
}

function privateRemotes({ remotes }: Card): Flaw[] {
  const urls = remotes.flatMap(({ url }) => (URL.canParse(url) ? new URL(url) : []));
  return urls
    .filter((url) => isLoopback(url) || (isIP(hostOf(url)) > 0 && isPrivateAddress(hostOf(url))))
    .map(({ origin }) => flaw('card-discloses', `The card is public, but names the private address ${origin}.`));
}

function cardIn(document: Fetched, node: JsonNode, served: Flaw[] = []): Card {
  const card = cardOf(node, shown(document.url));
  return {
    ...card,
    frame: document.frame,
    flaws: [...card.flaws, ...(document.isPublic ? privateRemotes(card) : []), ...served],
  };
}

/** With `isPromised`, a catalog has said that this is a card, so any JSON is judged as one. */
function hostedCard(document: Fetched, isPromised = false): Card {
  const { node, type, url, syntaxError } = document;
  if (node && (isPromised || type === CARD_TYPE || isMeantAsCard(node)))
    return cardIn(document, node, servingFlaws(document));
  if (type === CARD_TYPE)
    return {
      url: shown(url),
      frame: document.frame,
      text: '',
      remotes: [],
      flaws: [flaw('card-invalid', `The card is not JSON. ${syntaxError}`)],
    };
  return refuse(
    'not-a-card',
    node ? 'It is JSON, but neither a card nor a catalog.' : `It is ${quoted(type)}, and not JSON. ${syntaxError}`,
  );
}

/** A catalog within a catalog is not followed. */
async function readCatalog(documents: Documents, catalog: Fetched, isOwnOriginOnly: boolean): Promise<CardReport> {
  const all = catalog.node?.get('entries')?.items.filter((entry) => entry.get('type')?.string === CARD_TYPE) ?? [];
  const report: CardReport = { cards: [], flaws: [], unread: [] };
  async function read(entry: JsonNode): Promise<Card[]> {
    const data = entry.get('data');
    const address = entry.get('url')?.string;
    const fault = (what: string): number =>
      report.flaws.push({
        ...flaw('card-invalid', `Entry ${entry.index + 1} of the catalog ${what}.`),
        frame: catalog.frame,
      });
    if (!entry.get('identifier')?.string) fault('has no identifier');
    if (!data === (address === undefined)) fault('must have exactly one of url and data');
    if (data) return [cardIn(catalog, data)];
    if (address === undefined) return [];
    if (!URL.canParse(address, catalog.url)) {
      fault('has a url that is not valid');
      return [];
    }
    const url = new URL(address, catalog.url);
    try {
      if (isOwnOriginOnly && url.origin !== catalog.url.origin)
        refuse('other-origin', "It is on another origin, so it is read only if you give its URL or the catalog's.");
      return [hostedCard(await documents.get(url, catalog), true)];
    } catch (error) {
      report.unread.push(unreadAt(url, error));
      return [];
    }
  }
  for (let start = 0; start < Math.min(all.length, MAX_CARDS); start += AT_ONCE)
    report.cards.push(...(await Promise.all(all.slice(start, start + AT_ONCE).map(read))).flat());
  if (all.length === 0) report.unread.push(`${shown(catalog.url)}: The catalog has no entry of the type ${CARD_TYPE}.`);
  if (all.length > MAX_CARDS)
    report.unread.push(`${plural(all.length - MAX_CARDS, 'card')} of the catalog lay past Loupe's limit of 100.`);
  return report;
}

/** Reads the card or the catalog at a URL. Throws a ProblemError if there is neither. */
export async function readAt(
  documents: Documents,
  url: URL,
  { isOwnOriginOnly = false } = {},
): Promise<CardReport & { isCatalog?: true }> {
  try {
    const document = await documents.get(url);
    if (document.node?.get('entries')?.type === 'array' && !isMeantAsCard(document.node))
      return { ...(await readCatalog(documents, document, isOwnOriginOnly)), isCatalog: true };
    return { cards: [hostedCard(document)], flaws: [], unread: [] };
  } catch (error) {
    throw error instanceof ProblemError ? new ProblemError({ ...error.problem, message: unreadAt(url, error) }) : error;
  }
}

/** As `readAt`, but the URL may also be that of an endpoint or a site, whose usual places are then tried. */
export async function readAtOrNear(documents: Documents, url: URL): Promise<CardReport> {
  const near = looksLikeCardUrl(url.href) ? [] : [new URL(cardUrlOf(url.href)), new URL(CATALOG_PATH, url.origin)];
  const unread: string[] = [];
  for (const place of [url, ...near]) {
    try {
      return await readAt(documents, place);
    } catch (error) {
      if (!(error instanceof ProblemError) || error.problem.code !== 'not-a-card') throw error;
      unread.push(error.message);
    }
  }
  return refuse('not-a-card', unread.join(' '));
}

/** An endpoint's card: the one at `given`, or else at the reserved place, or else in its site's catalog. */
export async function findCard(documents: Documents, endpoint: string, given?: URL): Promise<CardReport> {
  const unread: string[] = [];
  for (const url of given ? [given] : [new URL(cardUrlOf(endpoint)), new URL(CATALOG_PATH, endpoint)]) {
    if (documents.isOutOfTime) break;
    try {
      const { isCatalog, ...report } = await readAt(documents, url, { isOwnOriginOnly: !given });
      const cards = report.cards.filter(
        ({ remotes }) => !isCatalog || remotes.some((each) => leadsTo(each.url, endpoint)),
      );
      if (cards.length > 0) return { ...report, cards, unread: [] };
      unread.push(...report.unread);
      if (report.cards.length > 0) unread.push(`${shown(url)}: None of the catalog's cards lists this server's URL.`);
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      unread.push(error.message);
    }
  }
  return { cards: [], flaws: [], unread };
}
