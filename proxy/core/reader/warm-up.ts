import { encode } from '@/lib/base/json/utf8';
import { readMessages } from '@/lib/protocol/message';
import type { Frame } from '@/lib/recording/frame';
import { Timeline } from '@/lib/recording/timeline';

// V8 optimises a function only after running it slowly for a while, and does so on the cores that a first long list
// needs. So an idle Loupe reads a made-up list, which nothing records or shows. V8 drops optimised code when it meets a
// branch that has not run before, so the list has short and long pages, and each kind of value.

const PAGE_SIZES = [1, 1, 3, 20, 1, 60, 300, 1, 300, 2, 500];
const ROUNDS = 2;

const tool = (index: number): object => ({
  name: `tool_${index}`,
  description: 'A description, with "quotes", that is too long to count as a short string.'.repeat(1 + (index % 5)),
  inputSchema: {
    type: 'object',
    properties: { a: { enum: ['é\u0001', -1.5e-9, null], default: 0 }, b: { items: {}, uniqueItems: true } },
    required: index % 2 ? ['a'] : [],
    maxProperties: 20,
  },
});

function madeUpList(): Frame[] {
  let tools = 0;
  const cursorOf = (page: number): string | undefined => (page % PAGE_SIZES.length ? `${page}` : undefined);
  const messages = PAGE_SIZES.flatMap((length, id) => [
    { id, method: 'tools/list', params: { cursor: cursorOf(id) } },
    { id, result: { tools: Array.from({ length }, () => tool(tools++)), nextCursor: cursorOf(id + 1) } },
  ]);
  return messages.map((message, index) => ({
    seq: index + 1,
    at: 0,
    mono: 0,
    connection: 1,
    channel: 'rpc',
    ...('method' in message
      ? { direction: 'out', origin: 'loupe', cause: index > 0 ? index - 1 : undefined }
      : { direction: 'in', origin: 'server' }),
    bytes: encode(JSON.stringify({ jsonrpc: '2.0', ...message })),
  }));
}

/** `scanning` is all that the main thread does with a list. The reader also builds the catalog. */
export function warmUp(work: 'scanning' | 'listing'): void {
  const frames = madeUpList();
  for (let round = 0; round < ROUNDS; round++) {
    const timeline = new Timeline();
    for (const frame of frames) {
      const reading = readMessages(frame.bytes);
      if (work === 'listing') timeline.add(frame, reading);
    }
  }
}
