import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

// The engine decides when to collect by the size of its own heap. It lets 32 MB or more of dead buffers pile up in each
// thread, and does not count shared memory at all. So a thread that handles large buffers asks for collections itself.

const YOUNG_BYTES = 1024 * 1024;
const OLD_BYTES = 16 * 1024 * 1024;
/** A full collection stops the thread for some milliseconds, so it waits until the bytes have been dealt with. */
const OLD_DELAY_MS = 300;

let collector: ((options?: { type: 'minor' }) => void) | undefined;
let young = 0;
let old = 0;
let isDue = false;

function collect(options?: { type: 'minor' }): void {
  if (!collector) {
    // The flag is shared by all threads, so another may have just cleared it. The next call then tries again.
    setFlagsFromString('--expose-gc');
    collector = runInNewContext('globalThis.gc');
    setFlagsFromString('--no-expose-gc');
  }
  if (options) collector?.(options);
  else collector?.();
}

/** Counts a buffer that was only just made, and is no longer needed. */
export function collectYoung(size: number): void {
  young += size;
  if (young < YOUNG_BYTES) return;
  young = 0;
  collect({ type: 'minor' });
}

/** For a buffer that grows from one size to another. As it gets large, the thread first gives back what it can. */
export function collectBeforeGrowing(from: number, to: number): void {
  if (from < OLD_BYTES && to >= OLD_BYTES) collect();
  else collectYoung(to - from);
}

/** Counts a buffer that this thread holds for a moment longer, or that takes the place of an older one. */
export function collectLater(size: number): void {
  old += size;
  if (old < OLD_BYTES || isDue) return;
  isDue = true;
  setTimeout(() => {
    isDue = false;
    old = 0;
    collect();
  }, OLD_DELAY_MS).unref();
}

/**
 * Empties bytes that nothing will read again, unless they are part of something larger. Their memory moves to a new
 * object, which the next minor collection frees, however old the bytes were.
 */
export function free({ buffer, length }: Uint8Array): void {
  const isWhole = buffer instanceof ArrayBuffer && buffer.byteLength === length;
  if (isWhole && length > Buffer.poolSize) structuredClone(buffer, { transfer: [buffer] });
}
