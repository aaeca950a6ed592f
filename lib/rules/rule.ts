import type { JsonNode } from '@/lib/base/json/node';
import type { ListKind } from '@/lib/protocol/lists';
import type { BodyRef } from '@/lib/recording/call';
import type { Severity } from './severity';
import type { SpecPages } from './spec';

/** A tool, prompt, resource or template in a list. */
export interface Item {
  kind: ListKind;
  key: string;
}

/** One occurrence of what a rule looks for. */
export interface Hit {
  /** One plain sentence. */
  message: string;
  node?: JsonNode;
  /** Hits of one rule about one subject fold into one finding, unless their keys differ. */
  key?: string;
  /** A quotation of what the server sent. */
  quote?: string;
  /** Overrides the rule's severity, for a milder case. */
  severity?: Severity;
  /** Set if this hit is the fault of a tapped host. */
  fault?: 'host';
  /** Overrides the rule's fix with more specific advice. */
  fix?: string;
  /** The URL of the document behind this hit, if that is not the specification. */
  source?: string;
  /** Where the hit is, for rules that are not given a single frame. */
  about?: { seq: number; path?: number[]; jsonPath?: string; item?: Item };
  /** Earlier frames that it rests on, if its own does not show it. */
  related?: number[];
  diff?: { before: BodyRef; after: BodyRef };
}

export type Hits = Hit | Hit[] | false | undefined;

export interface RuleInfo {
  /** Public: mutes and scripts depend on it. */
  name: string;
  severity: Severity;
  /** What the rule looks for, as shown in docs/rules.md. */
  summary: string;
  fix: string;
  spec?: SpecPages;
  /** The rule guesses from wording or form, so it can have false positives and false negatives. */
  heuristic?: true;
  /** Set for rules about the host instead of the server. */
  fault?: 'host';
}

export const listOf = (hits: Hits): Hit[] => (!hits ? [] : Array.isArray(hits) ? hits : [hits]);

export const clipped = (text: string, length = 80): string =>
  text.length > length ? `${text.slice(0, length)}…` : text;
export const quoted = (text: string | undefined): string => JSON.stringify(clipped(text ?? ''));
