import { decode } from '@/lib/base/json/utf8';
import { traitsOf } from '@/lib/protocol/revisions';
import { Attached } from '@/lib/recording/attached';
import type { Frame } from '@/lib/recording/frame';
import type { Conversation } from './conversation';
import type { QuickRule } from './rule';

/** The copies of a broadcast are written together, so they arrive within this time. */
const TOGETHER_MS = 100;
const MAX_COMPARED_BYTES = 10_000;

const latestNotification = new Attached<Conversation, Frame>('latestNotification');

/** A response or request on two streams repeats its id, which duplicate-response and reused-request-id report. */
export const STREAMS: QuickRule[] = [
  {
    name: 'message-on-two-streams',
    severity: 'error',
    summary: 'A notification came on two streams with one event id. A warning if only the text and the time agree.',
    fix: 'Send each message on one stream: that of the request that it is about, or else one GET stream.',
    spec: { legacy: 'basic/transports#multiple-connections' },
    notifications: /^/,
    notification({ frame, method }, conversation) {
      if (conversation.transport !== 'http' || !traitsOf(conversation.revision).sessions) return undefined;
      const before = latestNotification.get(conversation);
      latestNotification.set(conversation, frame);
      if (!before || before.cause === frame.cause || frame.mono - before.mono > TOGETHER_MS) return undefined;
      const { length } = frame.bytes;
      if (length !== before.bytes.length || length > MAX_COMPARED_BYTES) return undefined;
      if (decode(frame.bytes) !== decode(before.bytes)) return undefined;
      const gets = [before, frame].map(({ cause }) => conversation.gets.get(cause ?? 0));
      if (gets.some((get) => get?.resumes)) return undefined;
      if (frame.sse?.id && frame.sse.id === before.sse?.id) return { message: `One ${method} came on two streams.` };
      // Two calls may well log the same words, each on its own stream.
      return (
        gets.some(Boolean) && {
          severity: 'warning',
          message: `The same ${method} came on the GET stream and on a request's stream at once.`,
        }
      );
    },
  },
];
