import type { JsonPath } from '@/lib/base/json/node';
import { jsonPathOf } from '@/lib/base/json/path';
import type { BodyRef } from '@/lib/recording/call';
import { clipped, type Hit, type Item, type RuleInfo } from './rule';
import type { Severity } from './severity';
import { specLink } from './spec';

export interface Finding {
  rule: string;
  severity: Severity;
  heuristic?: true;
  /** Who is at fault. Only tapped traffic has two sides to choose from. */
  fault?: 'host' | 'server';
  /** The id of the host whose profile it comes from. */
  host?: string;
  message: string;
  /** The method, or the item, that it is about. */
  subject?: string;
  /** Set if it is about an item's definition. */
  item?: Item;
  /** The frame of the finding's first occurrence. */
  frame: number;
  /** Where in that frame, as a JSON path. */
  path?: string;
  /** The same place by child positions, for the viewers. */
  position?: JsonPath;
  quote?: string;
  fix: string;
  /** The text that the rule rests on: the specification in the revision spoken, an extension's, or a provider's docs. */
  link?: string;
  /** Earlier frames that it rests on. */
  related?: number[];
  diff?: { before: BodyRef; after: BodyRef };
  count: number;
  lastFrame: number;
  /** Not seen since the server was last connected, or last listed the item. */
  earlier?: true;
}

/** Where a rule's hit occurred. */
export interface Site {
  seq: number;
  revision?: string;
  subject?: string;
  item?: Item;
}

export function findingOf(rule: RuleInfo, hit: Hit, site: Site): Finding {
  const frame = hit.about?.seq ?? site.seq;
  const item = hit.about?.item ?? site.item;
  const path = hit.node ? jsonPathOf(hit.node.steps) : hit.about?.jsonPath;
  const subject = item?.key ?? site.subject;
  return {
    rule: rule.name,
    severity: hit.severity ?? rule.severity,
    heuristic: rule.heuristic,
    fault: hit.fault ?? rule.fault,
    message: clipped(hit.message, 600),
    subject: subject && clipped(subject, 200),
    item,
    frame,
    path: path && clipped(path, 400),
    position: hit.node?.path ?? hit.about?.path,
    quote: hit.quote && clipped(hit.quote, 2000),
    fix: hit.fix ?? rule.fix,
    link: hit.source ?? specLink(rule.spec, site.revision),
    related: hit.related,
    diff: hit.diff,
    count: 1,
    lastFrame: frame,
  };
}
