/** The most that the page sends in one message on the news socket. */
export const MAX_ASK_BYTES = 64 * 1024;

/** An action that the page asks for on the news socket. */
export interface SocketAsk {
  id: number;
  name: string;
  input: unknown;
}

export type SocketAnswer = { id: number; value: unknown } | { id: number; error: string };
