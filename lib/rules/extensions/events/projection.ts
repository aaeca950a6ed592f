import { LRUCache } from 'lru-cache';
import { formatDuration } from '@/lib/base/format';
import type { JsonNode } from '@/lib/base/json/node';
import { compact, objectText } from '@/lib/base/json/write';
import { cursorIn, timeIn } from '@/lib/protocol/event-members';
import { MODES, type Mode, ON_STREAM, SUBSCRIBE, UNSUBSCRIBE } from '@/lib/protocol/extensions/events';
import { LISTS } from '@/lib/protocol/lists';
import type { Message } from '@/lib/protocol/message';
import { describeError } from '@/lib/protocol/outcome';
import type { Exchange, Pairing } from '@/lib/recording/exchange';
import type { Frame } from '@/lib/recording/frame';
import type { Lifecycle } from '@/lib/recording/lifecycle';
import type { Projection, Reviewer } from '../../projection';
import { clipped, quoted } from '../../rule';
import { EventLog } from './event-log';
import { Occurrences, type Run } from './occurrences';
import { RULES, report } from './rules';
import { GAP, Streams } from './streams';

/** A poll, or a request about a webhook, that waits for its answer. */
interface Asked {
  run: Run;
  /** How the log tells of its start. Missing if it continues a chain of polls or refreshes a webhook. */
  started?: string;
  url?: string;
  wantsNoExpiry: boolean;
}

const MODE_OF = new Map<string, Mode>(MODES.map((mode) => [SUBSCRIBE[mode], mode])).set(UNSUBSCRIBE, 'webhook');
const STREAM_METHODS = new Set<string>(Object.values(ON_STREAM));

/** Arguments are the same whatever the order of their members. */
function canonical(node: JsonNode): string {
  if (node.type === 'array') return `[${node.items.map(canonical).join()}]`;
  if (node.type !== 'object') return node.type === 'string' ? JSON.stringify(node.string) : node.text;
  const members = node.members.map((member) => [member.key ?? '', canonical(member)] as const);
  return objectText(members.sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** What a request must pass to continue a run: the latest cursor of a chain of polls, or a webhook's URL. */
const linkOf = ({ subscription, mode }: Run, to: string | undefined): string =>
  JSON.stringify([subscription, mode, to]);

/** Folds a recording into a log for each event that the client subscribed to, whoever the client was. */
export class EventProjection implements Projection {
  readonly logs = new Map<string, EventLog>();
  private readonly subscriptions = new Map<string, number>();
  private readonly asked = new Map<number, Asked>();
  private readonly links = new LRUCache<string, Run>({ maxSize: 1000, sizeCalculation: () => 1 });
  private readonly occurrences: Occurrences;
  private readonly streams: Streams;

  constructor(private readonly reviewer: Reviewer) {
    this.occurrences = new Occurrences(reviewer);
    this.streams = new Streams(reviewer, this.occurrences);
  }

  message(frame: Frame, message: Exclude<Message, { kind: 'invalid' }>, pairing: Pairing | undefined): void {
    this.streams.tick(frame);
    const { node } = message;
    const exchange = pairing?.exchange;
    if (message.kind === 'notification') {
      if (frame.direction === 'in' && STREAM_METHODS.has(message.method))
        this.streams.notified(frame, message.method, node.get('params'), exchange);
      else if (message.method === 'notifications/cancelled') this.streams.settle(frame);
    } else if (exchange?.direction !== 'out') return;
    else if (message.kind === 'request') this.request(frame, exchange, node.get('params'));
    else if (pairing?.type === 'answer') this.answer(frame, exchange, node);
  }

  lifecycle(frame: Frame, event: Lifecycle): void {
    this.streams.tick(frame);
    this.streams.settle(frame);
    const call = event.event === 'abandoned' ? this.reviewer.timeline.callOf(frame.cause) : undefined;
    const run = call && this.asked.get(call.seq)?.run;
    if (run && call.problem?.fault !== 'user') run.log.add('error', run.mode, frame.seq, event.message);
  }

  private request({ seq, origin }: Frame, { method, subject: name }: Exchange, params: JsonNode | undefined): void {
    const mode = MODE_OF.get(method);
    const call = mode && this.reviewer.timeline.callOf(seq);
    if (!mode || !call || name === undefined || this.asked.has(call.seq)) return;
    const args = params?.get('arguments');
    const key = JSON.stringify([name, args ? canonical(args) : '{}']);
    const subscription = this.subscriptions.get(key) ?? this.subscriptions.size;
    this.subscriptions.set(key, subscription);
    const log = this.logs.get(name) ?? new EventLog();
    this.logs.set(name, log);
    const run = { name, mode, subscription, log };
    const cursor = cursorIn(params);
    const url = params?.get('delivery', 'url')?.string;
    const started = [
      cursor === undefined ? 'From now' : `From the cursor ${quoted(cursor)}`,
      ...(args?.members.length ? [`with ${clipped(compact(args))}`] : []),
      ...(url === undefined ? [] : [`to ${clipped(url)}`]),
    ].join(', ');
    if (mode === 'push') {
      this.streams.requested(run, call, `${started}.`);
      return;
    }
    const link = linkOf(run, mode === 'poll' ? cursor : url);
    const continued = origin === 'loupe' || origin === 'host' ? this.links.get(link) : undefined;
    if (continued || method === UNSUBSCRIBE) this.links.delete(link);
    const wantsNoExpiry = params?.get('ttlMs')?.type === 'null';
    // Loupe's own requests always continue, also where two of its chains have met at one cursor.
    const isNew = !continued && origin !== 'loupe';
    this.asked.set(call.seq, { run: continued ?? run, started: isNew ? `${started}.` : undefined, url, wantsNoExpiry });
  }

  private answer(frame: Frame, { method, seq }: Exchange, response: JsonNode): void {
    if (!method.startsWith('events/')) return;
    const result = response.get('result');
    const error = response.get('error');
    if (method === LISTS.events.method && result) this.occurrences.listed(frame, result);
    if (method === SUBSCRIBE.push) this.streams.settle(frame, error);
    const call = this.reviewer.timeline.callOf(seq);
    const asked = call && this.asked.get(call.seq);
    if (!asked) return;
    const { log, mode } = asked.run;
    if (!result) log.add('error', mode, frame.seq, `${method} failed: ${describeError(error ?? response)}`);
    else if (method === UNSUBSCRIBE) log.add('ended', mode, frame.seq, `Unsubscribed ${clipped(asked.url ?? '')}.`);
    else this.served(frame, asked, result);
  }

  private served(frame: Frame, asked: Asked, result: JsonNode): void {
    const { run, started, url } = asked;
    const { log, mode } = run;
    const cursor = cursorIn(result);
    log.cursor = cursor ?? log.cursor;
    this.links.set(linkOf(run, mode === 'poll' ? cursor : url), run);
    if (mode === 'webhook') this.granted(frame, asked, result);
    else if (started) log.add('started', mode, frame.seq, started);
    if (result.get('truncated')?.isTrue && cursor !== undefined) log.add('gap', mode, frame.seq, GAP);
    if (mode !== 'poll') return;
    log.aliveAt = frame.at;
    const events = result.get('events');
    if (!events) this.malformed(frame, run, result, 'The result of the poll has no "events".');
    for (const [item, event] of (events?.items ?? []).entries()) this.occurrences.add(run, frame, event, item);
  }

  private granted(frame: Frame, { run, started, wantsNoExpiry }: Asked, result: JsonNode): void {
    const expiry = result.get('refreshBefore');
    const time = timeIn(expiry);
    const isEndless = expiry?.type === 'null';
    const lasts = time === undefined ? 'No expiry given.' : `Expires in ${formatDuration(time - frame.at)}.`;
    run.log.add(started ? 'started' : 'refreshed', run.mode, frame.seq, started ? `${started} ${lasts}` : lasts);
    const status = result.get('deliveryStatus');
    const lastError = status?.get('lastError')?.string;
    const isSuspended = status?.get('active')?.text === 'false';
    const trouble = `Delivery ${isSuspended ? 'was suspended' : 'has failed'}: ${clipped(lastError ?? 'no cause given')}.`;
    if (lastError || isSuspended) run.log.add('error', run.mode, frame.seq, trouble);
    if (result.get('id')?.type !== 'string') this.malformed(frame, run, result, 'The grant has no string "id".');
    if (time === undefined && !isEndless)
      this.malformed(frame, run, result, 'The grant has no "refreshBefore" that is null or a time in ISO 8601.');
    const message = '"refreshBefore" is null, though the client did not ask for a subscription without expiry.';
    if (isEndless && !wantsNoExpiry)
      report(this.reviewer, RULES.expiry, { node: expiry, message }, frame.seq, run.name);
  }

  private malformed({ seq }: Frame, { name, log, mode }: Run, node: JsonNode, message: string): void {
    log.add('error', mode, seq, message);
    report(this.reviewer, RULES.malformed, { node, key: message, message }, seq, name);
  }
}
