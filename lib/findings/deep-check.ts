import type { JsonNode } from '@/lib/base/json/node';
import { decode } from '@/lib/base/json/utf8';
import { messageOf } from '@/lib/base/problem';
import { LISTS, listKindOf } from '@/lib/protocol/lists';
import { type Message, readMessages } from '@/lib/protocol/message';
import { schemasOf } from '@/lib/protocol/tool-schemas';
import type { Frame } from '@/lib/recording/frame';
import { isOpening } from '@/lib/recording/negotiation';
import { DEEP_RULES } from '@/lib/rules/deep';
import type { DeepRule, Examined, SdkVerdict, Text } from '@/lib/rules/deep/rule';
import { MAX_NODES, nodesIn } from '@/lib/rules/deep/walk';
import { EXTENSION_DEEP_RULES } from '@/lib/rules/extensions';
import { type Finding, findingOf } from '@/lib/rules/finding';
import { type Hits, type Item, listOf } from '@/lib/rules/rule';
import type { Job } from './backlog';
import { foldKey } from './finding-index';

export const ALL_DEEP_RULES: DeepRule[] = [...DEEP_RULES, ...EXTENSION_DEEP_RULES];

const MAX_FINDINGS = 20_000;
const MAX_OVERRUNS = 3;
const TOO_MANY_FINDINGS = "The message has more findings than Loupe's limit of 20,000.";
const TOO_MANY_VALUES = "The message has more values than Loupe's limit of 500,000 for the deep rules.";

export interface DeepResult {
  /** Each finding, with the key by which its repeats are folded. */
  found: [key: string, finding: Finding][];
  /** The frames that the rules did not get through, and why. */
  unchecked: [seq: number, reason: string][];
}

export interface DeepCheckOptions {
  sdk?: SdkVerdict;
  /** Runs `work`, and throws if it takes too long for a value of this size. */
  guard(work: () => void, bytes: number): void;
  /** Whether the recording was imported. An export can mask more than secrets, so its masks do not imply a secret. */
  imported: boolean;
  /** The rules to run. The default is all deep rules. */
  rules?: DeepRule[];
}

const isBinary = ({ key, parent }: JsonNode): boolean =>
  key === 'blob' || key === 'requestState' || key === 'nextCursor' || (key === 'data' && !!parent?.get('mimeType'));

/** Each message of a batch is a job, and the frame is read once for all of them. */
const readings = new WeakMap<Frame, Message[]>();

function messagesOf(frame: Frame): Message[] {
  const messages = readings.get(frame) ?? readMessages(frame.bytes).messages;
  readings.set(frame, messages);
  return messages;
}

/** Runs the deep rules on one frame. */
export function checkDeeply(
  frame: Frame,
  job: Job,
  { sdk, guard, imported, rules = ALL_DEEP_RULES }: DeepCheckOptions,
): DeepResult {
  const { method, revision, subject = method } = job;
  const found: DeepResult['found'] = [];
  const hidesSecret = !!frame.masked && !imported;
  const kind = job.isListing ? listKindOf(method) : undefined;
  let list: JsonNode | undefined;
  let overruns = 0;
  let reason: string | undefined;

  function itemAround(inner: JsonNode | undefined): Item | undefined {
    let node = inner;
    while (node && node.parent !== list) node = node.parent;
    if (!kind || !list || !node) return undefined;
    return { kind, key: node.get(LISTS[kind].key)?.string ?? `(item ${node.index + 1})` };
  }
  function run(check: (rule: DeepRule) => Hits): void {
    for (const rule of rules) {
      for (const hit of listOf(check(rule))) {
        // Skip a hit on a masked value, since the real value is unknown.
        const isMask = frame.masked && !rule.text && hit.node?.string?.includes('[masked');
        const site = { seq: frame.seq, revision, subject, item: itemAround(hit.node) };
        if (isMask) continue;
        if (found.length >= MAX_FINDINGS) reason ??= TOO_MANY_FINDINGS;
        else found.push([foldKey(hit, site), findingOf(rule, hit, site)]);
      }
    }
  }
  function guarded(work: () => void, bytes = frame.bytes.length): void {
    try {
      if (overruns < MAX_OVERRUNS) guard(work, bytes);
    } catch (error) {
      reason ??= `The rules stopped early: ${messageOf(error)}`;
      overruns++;
    }
  }
  const read = (text: Text): void => run((rule) => rule.text?.(text));
  function readAll(root: JsonNode, role: Text['role']): void {
    if (!rules.some((rule) => rule.text)) return;
    for (const node of nodesIn(root)) {
      const own = node.type === 'string' && !isBinary(node) ? (node.string ?? '') : '';
      // A model reads the names of properties too.
      const text = role === 'definition' && /[^\w$]/.test(node.key ?? '') ? `${node.key} ${own}` : own;
      if (text) read({ text, node, role, hidesSecret });
    }
  }

  const message = frame.channel === 'rpc' ? messagesOf(frame)[job.index] : undefined;
  if (!message) guarded(() => read({ text: decode(frame.bytes), role: 'log', hidesSecret }));
  else if (message.kind !== 'invalid') {
    const { node } = message;
    const result = node.get('result');
    const examined: Examined = { node, kind: message.kind, method, revision, result, sdk, recalled: job.recalled };
    list = kind && result?.get(LISTS[kind].member);
    guarded(() => run((rule) => rule.message?.(examined)));
    // Each value takes at least two bytes, so a smaller message need not be counted.
    if (node.size >= 2 * MAX_NODES && nodesIn(node).length >= MAX_NODES) reason ??= TOO_MANY_VALUES;
    const role = message.kind === 'notification' ? 'log' : isOpening(method) ? 'definition' : 'result';
    if (!kind || !list) guarded(() => readAll(result ?? node.get('error') ?? node.get('params') ?? node, role));
    for (const item of list?.items ?? []) {
      guarded(() => {
        if (!kind) return;
        readAll(item, 'definition');
        const definition = { kind, node: item, revision, schemas: kind === 'tools' ? schemasOf(item) : [] };
        run((rule) => rule.definition?.(definition));
      }, item.size);
    }
  }
  return { found, unchecked: reason === undefined ? [] : [[frame.seq, reason]] };
}
