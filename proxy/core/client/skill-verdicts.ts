import type { JsonNode } from '@/lib/base/json/node';
import { GET_SKILL, SKILLS } from '@/lib/protocol/extensions/skills';
import type { Message } from '@/lib/protocol/message';
import { pathIn } from '@/lib/protocol/skills/entry';
import { dropListed, entriesAround, type HeldEntries, holdEntry, skillIn } from '@/lib/protocol/skills/held-entries';
import {
  contentIn,
  type Expected,
  expectedOf,
  refusalOf,
  type Verification,
  verifyFile,
} from '@/lib/protocol/skills/verify';
import type { Exchange, Pairing } from '@/lib/recording/exchange';
import type { Lifecycle } from '@/lib/recording/lifecycle';

const LIST_SKILLS = SKILLS.lists.skills.method;
/** A URI that any shell takes as it is. Quoting another could change a secret in it, which no mask would then match. */
const PLAIN_URI = /^[\w+.:/@-]{1,300}$/;

/** A failure's own message is left out: it can hold the file's digest, or a part of a secret that no mask would match. */
function eventOf({ skill }: Expected, { status, check, message }: Verification): Lifecycle {
  if (status !== 'failed') return { event: 'verified', message, skill };
  const command = `mcp-loupe skill ${PLAIN_URI.test(skill) ? skill : 'URI'} --verify`;
  const said = `As it arrived, the file failed the ${check} check. \`${command}\` says how.`;
  return { event: 'verified', message: said, skill, failed: check };
}

/**
 * Verifies each skill's file that is read on a connection, and records the verdicts. Storage may mask a secret in the
 * file, after which it cannot be verified.
 */
export class SkillVerdicts {
  private readonly held: HeldEntries = new Map();
  /** The requests for entries and for skills' files that have no answer yet. */
  private readonly asked = new Map<Exchange, { isFirstPage: boolean }>();

  constructor(private readonly record: (event: Lifecycle, read: number) => void) {}

  /** Whether the next message from the server may be needed, however large it is. */
  get isWaiting(): boolean {
    for (const exchange of this.asked.keys())
      if (exchange.abandoned || exchange.answer !== undefined) this.asked.delete(exchange);
    return this.asked.size > 0;
  }

  /** Takes a message of the client's or of the server's, with its real bytes. */
  add(message: Message, pairing: Pairing | undefined): void {
    if (pairing?.exchange?.direction !== 'out') return;
    const { exchange } = pairing;
    const { method, subject = '' } = exchange;
    const givesEntries = method === LIST_SKILLS || method === GET_SKILL;
    if (!givesEntries && (method !== 'resources/read' || this.held.size === 0)) return;
    if (message.kind === 'request' && (givesEntries || entriesAround(this.held, subject).length > 0))
      this.asked.set(exchange, { isFirstPage: !message.node.get('params', 'cursor') });
    if (message.kind !== 'response' || pairing.type !== 'answer') return;
    const isFirstPage = this.asked.get(exchange)?.isFirstPage;
    this.asked.delete(exchange);
    const result = message.node.get('result');
    if (!result || exchange.guessed) return;
    if (method === LIST_SKILLS && isFirstPage) dropListed(this.held);
    if (givesEntries) this.hold(result, method === LIST_SKILLS);
    // A verdict names its read by the frame, which the reads of a batch share.
    else if (exchange.seq > 0 && !message.node.parent) this.verify(subject, result, exchange.seq);
  }

  private hold(result: JsonNode, isListed: boolean): void {
    for (const node of isListed ? (result.get('skills')?.items ?? []) : [result.get('skill')])
      if (node) holdEntry(this.held, node, { text: node.text, isListed });
  }

  private verify(uri: string, result: JsonNode, read: number): void {
    if (!result.get('contents')) return;
    const verdicts = entriesAround(this.held, uri).flatMap((entry) => {
      const skill = skillIn(entry);
      const path = skill && pathIn(skill.root, uri);
      const expected = skill && path !== undefined ? expectedOf(skill, path) : undefined;
      return expected && !refusalOf(expected)
        ? { expected, verification: verifyFile(expected, contentIn(result, uri)) }
        : [];
    });
    // Any verdict would have the read counted as checked.
    if (verdicts.some(({ verification }) => verification.check === 'limit')) return;
    for (const { expected, verification } of verdicts) this.record(eventOf(expected, verification), read);
  }
}
