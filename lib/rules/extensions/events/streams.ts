import { formatDuration } from '@/lib/base/format';
import type { JsonNode } from '@/lib/base/json/node';
import { cursorIn, heartbeatIn } from '@/lib/protocol/event-members';
import { ON_STREAM, SILENT_STREAM } from '@/lib/protocol/extensions/events';
import { describeError } from '@/lib/protocol/outcome';
import type { Call } from '@/lib/recording/call';
import type { Exchange } from '@/lib/recording/exchange';
import type { Frame } from '@/lib/recording/frame';
import type { Reviewer } from '../../projection';
import type { Occurrences, Run } from './occurrences';
import { RULES, report } from './rules';

interface Stream {
  run: Run;
  call: Call;
  /** How the log tells of its start. */
  started: string;
  isConfirmed?: true;
  heartbeatMs?: number;
  /** When its latest message came. Unset once the silence since then is in the log. */
  heardAt?: number;
  endedAt?: number;
  /** The server ended it, so nothing of it can still be on its way. */
  isClosedByServer?: true;
}

/** A heartbeat is missed when it is late by half its interval and by this much. */
const SLACK_MS = 500;
/** What was sent before the server saw a cancellation has this long to come. */
const CROSSING_MS = 5000;
export const GAP = 'The server skipped events, and says so with "truncated".';

/** Follows the `events/stream` requests of a recording. */
export class Streams {
  private readonly byCall = new Map<number, Stream>();
  private readonly open = new Set<Stream>();
  /** No stream's heartbeat can be missed before this time. */
  private nextDue = Number.POSITIVE_INFINITY;

  constructor(
    private readonly reviewer: Reviewer,
    private readonly occurrences: Occurrences,
  ) {}

  requested(run: Run, call: Call, started: string): void {
    // A repeated request, as with a new token, takes the place of the first.
    const first = this.byCall.get(call.seq);
    if (first) this.open.delete(first);
    const stream = { run, call, started };
    this.byCall.set(call.seq, stream);
    this.open.add(stream);
  }

  /** Call with every frame, before anything else: any of them shows that time has passed. */
  tick({ seq, mono }: Frame): void {
    if (mono <= this.nextDue) return;
    this.nextDue = Number.POSITIVE_INFINITY;
    for (const stream of this.open) {
      const { heardAt, heartbeatMs = 0, run } = stream;
      if (mono <= this.expect(stream) || heardAt === undefined) continue;
      stream.heardAt = undefined;
      if (this.reviewer.isPartial()) continue;
      const message = `Nothing came for ${formatDuration(mono - heardAt)}, though a heartbeat was due every ${formatDuration(heartbeatMs)}.`;
      run.log.add('silence', 'push', seq, message);
      // The client may have been asleep or behind, which the times do not show.
      report(this.reviewer, RULES.heartbeat, { message, severity: 'warning' }, stream.call.seq, run.name);
    }
  }

  /** Call after a frame that may have ended a stream. `error` is that of a response. */
  settle({ seq, mono, direction }: Frame, error?: JsonNode): void {
    for (const stream of this.open) {
      const { call, run } = stream;
      if (call.end === undefined) continue;
      const { problem } = call;
      const isFault = error || (problem && problem.fault !== 'user');
      const how = error ? describeError(error) : (problem?.message ?? 'The server closed the stream.');
      const isStopped = problem?.code === 'cancelled' && problem.fault === 'user';
      if (problem?.code === SILENT_STREAM) {
        report(this.reviewer, RULES.heartbeat, { message: how }, call.seq, run.name);
        if (stream.heardAt !== undefined) run.log.add('silence', 'push', seq, how);
        run.log.add('ended', 'push', seq, 'Loupe gave the silent stream up.');
      } else run.log.add(isFault ? 'error' : 'ended', 'push', seq, isStopped ? 'The client stopped the stream.' : how);
      this.end(stream, mono, direction === 'in');
    }
  }

  notified(frame: Frame, method: string, params: JsonNode | undefined, exchange: Exchange | undefined): void {
    const call = this.reviewer.timeline.callOf(exchange?.seq);
    const stream = call && this.byCall.get(call.seq);
    const outside = (why: string): void =>
      report(this.reviewer, RULES.outside, { key: why, message: `${method} ${why}.` }, frame.seq, stream?.run.name);
    if (!stream || !params) {
      if (!this.reviewer.isPartial()) outside('names no events/stream request in its _meta');
      return;
    }
    const { run, endedAt } = stream;
    const { log } = run;
    if (endedAt !== undefined && (stream.isClosedByServer || frame.mono - endedAt > CROSSING_MS))
      outside('came after its stream had ended');
    else if (!stream.isConfirmed && method !== ON_STREAM.active && !this.reviewer.isPartial())
      outside('came before its stream was confirmed');
    log.cursor = cursorIn(params) ?? log.cursor;
    if (method === ON_STREAM.event) this.occurrences.add(run, frame, params);
    else if (method === ON_STREAM.heartbeat) log.aliveAt = frame.at;
    else if (method === ON_STREAM.active) this.confirmed(stream, frame, params);
    else {
      const isFinal = method === ON_STREAM.terminated;
      const what = isFinal ? 'The server ended the subscription' : 'The server reports an error, and goes on';
      log.add('error', 'push', frame.seq, `${what}: ${describeError(params.get('error') ?? params)}`);
      if (isFinal) this.end(stream, frame.mono, true);
    }
    stream.heardAt = frame.mono;
    this.expect(stream);
  }

  private confirmed(stream: Stream, { seq }: Frame, params: JsonNode): void {
    const { log, name } = stream.run;
    stream.heartbeatMs = heartbeatIn(params);
    const beat = stream.heartbeatMs
      ? `Heartbeat every ${formatDuration(stream.heartbeatMs)}.`
      : 'No heartbeat granted.';
    if (!stream.isConfirmed) log.add('started', 'push', seq, `${stream.started} ${beat}`);
    stream.isConfirmed = true;
    if (params.get('truncated')?.isTrue && cursorIn(params) !== undefined) log.add('gap', 'push', seq, GAP);
    const message = 'The confirmation of the stream has no positive "heartbeatMs".';
    if (!stream.heartbeatMs) report(this.reviewer, RULES.malformed, { node: params, key: message, message }, seq, name);
  }

  /** When the stream's next heartbeat will count as missed. */
  private expect({ heardAt, heartbeatMs }: Stream): number {
    const due =
      heardAt === undefined || !heartbeatMs ? Number.POSITIVE_INFINITY : heardAt + heartbeatMs * 1.5 + SLACK_MS;
    this.nextDue = Math.min(this.nextDue, due);
    return due;
  }

  private end(stream: Stream, mono: number, byServer: boolean): void {
    stream.endedAt ??= mono;
    if (byServer) stream.isClosedByServer = true;
    this.open.delete(stream);
  }
}
