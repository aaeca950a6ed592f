import type { Scan } from '@/lib/base/json/scan';
import type { ScannerApi } from './scanner.worker';
import { Thread } from './thread';

/**
 * Messages of this size or more are kept in shared memory and scanned in a worker, so that the main thread's timings
 * stay accurate.
 */
export const LARGE_BYTES = 1024 * 1024;
/** From this size, passing a message's scan to another thread costs less than scanning it there again. */
export const MIDDLING_BYTES = 64 * 1024;

const scanner = new Thread<ScannerApi>('scanner', { idleMs: 2000 });

export const scanLarge = (bytes: Uint8Array): Promise<Scan> => scanner.call('scanJson', bytes);

export const allocate = (size: number): Buffer =>
  size < LARGE_BYTES ? Buffer.allocUnsafe(size) : Buffer.from(new SharedArrayBuffer(size));

/** `set` copies into shared memory a word or a byte at a time, where `fill` copies at the speed of the memory. */
export function copyInto(target: Buffer, bytes: Uint8Array, at: number): void {
  if (target.length < LARGE_BYTES) target.set(bytes, at);
  else if (bytes.length > 0) target.fill(bytes, at, at + bytes.length);
}

export function join(chunks: Uint8Array[], size: number): Buffer {
  const joined = allocate(size);
  let at = 0;
  for (const chunk of chunks) {
    copyInto(joined, chunk, at);
    at += chunk.length;
  }
  return joined;
}

/** A Buffer over the same memory. */
export const bufferOf = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
