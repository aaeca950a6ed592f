import * as z from 'zod';
import type { CARD_RULE_INFO } from '@/lib/rules/extensions/cards';
import type { Severity } from '@/lib/rules/severity';

const url = z.string().max(8000);

export const cardInputs = {
  /** Fetches a card, or a catalog and its cards. It connects to no server, and saves none. */
  'cards/read': z.object({ url }),
  /** Fetches a server's card, from `url` or the usual places, and compares the two if the server is connected. */
  'cards/of': z.object({ server: z.string(), url: url.optional() }),
};

export interface Flaw {
  rule: keyof typeof CARD_RULE_INFO;
  severity: Severity;
  message: string;
  /** Where it is in the recording of a connected server. Only the page is told. */
  frame?: number;
}

/** One thing that a card says, beside what the live server says. */
export interface Compared {
  field: string;
  card?: string;
  live?: string;
  /** `unknown` if either side is silent. */
  verdict: 'same' | 'differs' | 'unknown';
}

export interface Remote {
  type: string;
  url: string;
  /** The text of a config with this server alone, for `servers/add`. */
  config: string;
}

export interface Card {
  /** Where it was read: its own URL, or that of the catalog that holds it. */
  url: string;
  /** The frame that its fetch is recorded under. It is dropped once its flaws are recorded. */
  frame?: number;
  /** As it was served. */
  text: string;
  name?: string;
  title?: string;
  version?: string;
  description?: string;
  remotes: Remote[];
  flaws: Flaw[];
  /** Missing if no server was connected. */
  comparison?: Compared[];
}

export interface CardReport {
  cards: Card[];
  /** What is wrong with a catalog's entries. */
  flaws: Flaw[];
  /** What could not be read, and why. */
  unread: string[];
}

type CardInputs = typeof cardInputs;
declare module '@/lib/api/actions' {
  interface ActionInputs extends CardInputs {}
  interface ActionOutputs {
    'cards/read': CardReport;
    'cards/of': CardReport;
  }
}
