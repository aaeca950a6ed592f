import { MAX_ASK_BYTES, type SocketAnswer, type SocketAsk } from '@/lib/api/socket';

/** A UTF-16 unit takes at most this many bytes in UTF-8. */
const BYTES_PER_UNIT = 3;

let socket: WebSocket | undefined;
let nextId = 0;
const waiting = new Map<number, (answer?: SocketAnswer) => void>();

/** Call it with the news socket when that opens, and with nothing when it closes. */
export function askThrough(open?: WebSocket): void {
  socket = open;
  for (const resolve of waiting.values()) resolve();
  waiting.clear();
}

export function takeAnswer(answer: SocketAnswer): void {
  waiting.get(answer.id)?.(answer);
  waiting.delete(answer.id);
}

/**
 * Sends an action on the news socket, unless that is closed or the input is too large. If the socket closes first, there
 * is no answer, and the action may or may not have run.
 */
export function askOnSocket(name: string, input: unknown): Promise<SocketAnswer | undefined> | undefined {
  const id = nextId++;
  const text = JSON.stringify({ id, name, input } satisfies SocketAsk);
  if (socket?.readyState !== WebSocket.OPEN || text.length * BYTES_PER_UNIT > MAX_ASK_BYTES) return undefined;
  socket.send(text);
  return new Promise((resolve) => waiting.set(id, resolve));
}
