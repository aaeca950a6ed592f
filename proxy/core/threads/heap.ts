import { cachedDataVersionTag, setFlagsFromString } from 'node:v8';

/**
 * With memory to spare, V8 lets each thread's heap grow to four times its live size, and the main thread's young
 * generation to 48 MB. These flags stop that, for the whole process. But V8 refuses all code that was compiled under
 * other flags, Node's own included, so they are off while a thread starts.
 */
const SMALL = '--heap-growing-percent=30 --semi-space-growth-factor=1';
const DEFAULTS = '--heap-growing-percent=0 --semi-space-growth-factor=2';
const STARTING_MS = 1000;

let starting: NodeJS.Timeout | undefined;

/** Call it before a thread is started. */
export function useDefaultHeapForAMoment(): void {
  setFlagsFromString(DEFAULTS);
  clearTimeout(starting);
  starting = setTimeout(keepHeapSmall, STARTING_MS).unref();
}

/** Call it when much data arrives, which cannot wait for that moment to end. */
export function keepHeapSmall(): void {
  if (!starting) return;
  clearTimeout(starting);
  starting = undefined;
  setFlagsFromString(SMALL);
}

export function withDefaultHeap<Value>(work: () => Value): Value {
  const before = cachedDataVersionTag();
  setFlagsFromString(DEFAULTS);
  const wasSmall = cachedDataVersionTag() !== before;
  try {
    return work();
  } finally {
    if (wasSmall) setFlagsFromString(SMALL);
  }
}
