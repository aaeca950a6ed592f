import { methodOf } from '@/lib/protocol/methods';
import type { Call } from '@/lib/recording/call';
import { readLifecycle } from '@/lib/recording/lifecycle';
import type { Source } from '@/lib/views/source';

/** `during` the only call that was running, `among` several of which this is the newest, or `after` the last to end. */
export type Nearness = 'during' | 'among' | 'after';

/** Whether a call may have brought the frame about: it is the server's output, or a failure of the server's. */
function isFromServer(source: Source, seq: number): boolean {
  const { channel, direction, bytes } = source.frame(seq);
  const event = channel === 'lifecycle' ? readLifecycle(bytes) : undefined;
  if (event) return 'problem' in event && event.problem?.fault === 'server';
  return direction === 'in' && (channel === 'rpc' || channel === 'stderr');
}

/** The call that most likely caused a frame which names none, such as a line of stray stdout. */
export function nearestCall(source: Source, seq: number): { call: Call; nearness: Nearness } | undefined {
  if (!isFromServer(source, seq)) return undefined;
  const { connection } = source.frame(seq);
  const running: Call[] = [];
  let ended: Call | undefined;
  for (const call of source.timeline.calls.bySeq.values()) {
    if (call.seq > seq) break;
    if (call.connection !== connection || call.direction !== 'out' || methodOf(call.method)?.staysOpen) continue;
    if (call.end === undefined || call.end >= seq) running.push(call);
    else if (call.end > (ended?.end ?? 0)) ended = call;
  }
  // What Loupe asks by itself, such as a list that has changed, is the less likely cause.
  const asked = running.filter(({ origin }) => origin !== 'loupe');
  const call = asked.at(-1) ?? running.at(-1);
  if (call) return { call, nearness: asked.length > 1 ? 'among' : 'during' };
  return ended && ended.origin !== 'loupe' ? { call: ended, nearness: 'after' } : undefined;
}
