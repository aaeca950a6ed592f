import { LRUCache } from 'lru-cache';
import { type JsonNode, parseJson } from '@/lib/base/json/node';
import { flawOfOccurrence, modesOf } from '@/lib/protocol/event-members';
import type { Mode } from '@/lib/protocol/extensions/events';
import { LISTS } from '@/lib/protocol/lists';
import type { Frame } from '@/lib/recording/frame';
import { describeViolation, judgeVerdict } from '@/lib/recording/judge-result';
import type { Verdict } from '@/lib/schema/validate';
import { hasMask } from '@/lib/secrets/mask';
import type { Reviewer } from '../../projection';
import { clipped, quoted } from '../../rule';
import type { EventLog } from './event-log';
import { RULES, report } from './rules';

/** One stream, or a chain of polls in which each passed the cursor of the one before. */
export interface Run {
  name: string;
  mode: Mode;
  /** The number of its name and arguments, within which an `eventId` must be unique. */
  subscription: number;
  log: EventLog;
}

const MAX_REMEMBERED_IDS = 100_000;
const MAX_REMEMBERED_CHARS = 8_000_000;
const MAX_VIOLATIONS = 3;
const NO_SCHEMA = 'No listing before it gave a payloadSchema for this event.';
const REPEATED = 'The server sent this eventId again, though the client had not gone back.';
const REPLAYED = 'This eventId came before, on another stream or chain of polls. A replay may do that.';

/** Logs each occurrence, and checks its shape, its id and its payload. */
export class Occurrences {
  private readonly schemas = new Map<string, string>();
  private readonly seen = new LRUCache<string, Run>({
    maxSize: MAX_REMEMBERED_CHARS,
    sizeCalculation: (_, key) => Math.max(key.length, MAX_REMEMBERED_CHARS / MAX_REMEMBERED_IDS),
  });

  constructor(private readonly reviewer: Reviewer) {}

  listed({ seq }: Frame, result: JsonNode): void {
    for (const definition of result.get(LISTS.events.member)?.items ?? []) {
      const name = definition.get('name')?.string;
      const schema = definition.get('payloadSchema');
      if (name === undefined) continue;
      if (schema?.type === 'object') this.schemas.set(name, schema.text);
      else this.schemas.delete(name);
      const node = definition.get('delivery');
      if (node?.type !== 'array' || modesOf(definition).length > 0) continue;
      const about = { seq, path: node.path, item: { kind: 'events', key: name } } as const;
      report(
        this.reviewer,
        RULES.modes,
        { about, message: 'No client can subscribe: "delivery" has no known mode.' },
        seq,
      );
    }
  }

  add(run: Run, frame: Frame, event: JsonNode, item = 0): void {
    const { name, log } = run;
    const { seq } = frame;
    const index = log.add('event', run.mode, seq, undefined, item);
    const flaw = flawOfOccurrence(event, name);
    if (flaw) {
      log.mark(index, 'malformed', flaw);
      if (!frame.masked) report(this.reviewer, RULES.malformed, { node: event, key: flaw, message: flaw }, seq, name);
    }
    const id = event.get('eventId');
    const key =
      id?.string === undefined || (frame.masked && hasMask(id.string)) ? '' : `${run.subscription} ${id.string}`;
    const earlier = key && this.seen.get(key);
    if (key) this.seen.set(key, run);
    if (earlier) log.mark(index, 'duplicate', earlier === run ? REPEATED : REPLAYED);
    if (earlier === run && frame.origin !== 'tap')
      report(
        this.reviewer,
        RULES.duplicate,
        { node: id, message: `The event ${quoted(id?.string)} came twice.` },
        seq,
        name,
      );
    const data = event.get('data');
    if (data?.type === 'object') this.checkPayload(run, index, frame, data);
  }

  /** The callback holds neither the frame nor the node, since they would keep a flood's bytes in memory. */
  private checkPayload({ name, log }: Run, index: number, { seq, masked }: Frame, { text, path }: JsonNode): void {
    const { reviewer } = this;
    const schema = this.schemas.get(name);
    const conclude = (verdict: Verdict): void => {
      const isPlain = !masked && verdict.violations.length === 0 && verdict.unchecked === undefined;
      const judged = isPlain ? undefined : judgeVerdict(verdict, schema ?? '', parseJson(text), !!masked);
      if (judged?.status === 'mismatch') {
        const what = clipped(judged.violations.slice(0, MAX_VIOLATIONS).map(describeViolation).join(' '), 400);
        const message = `The payload breaks its payloadSchema. ${what}`;
        log.conclude(index, 'mismatch', message);
        report(reviewer, RULES.payload, { about: { seq, path }, message }, seq, name);
      } else if (judged?.status === 'unchecked') {
        log.conclude(index, 'unchecked', `The payload was not checked. ${judged.reason}`);
        reviewer.unchecked.add(seq, judged.reason);
      } else log.conclude(index, 'valid');
    };
    log.mark(index, 'checking');
    if (schema === undefined) conclude({ violations: [], unchecked: NO_SCHEMA });
    else reviewer.validate(schema, text, conclude);
  }
}
