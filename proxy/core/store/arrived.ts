import { LRUCache } from 'lru-cache';
import { type Scan, scanJson } from '@/lib/base/json/scan';
import type { Frame } from '@/lib/recording/frame';
import { collectLater } from '@/proxy/core/threads/garbage';
import { MIDDLING_BYTES } from '@/proxy/core/threads/large';
import { type Block, unpack } from './block';

// The reader thread is shown a large message as it arrives, in shared memory, and scans it while the writer stores it.
// When the reader then finds that frame in the database, it need not load it or scan it again.
// A middling message, such as a page of a long list, is scanned by the main thread, which hands the scan on.

/** If a message has not been stored and read after this long, it is read from the database like any other. */
const KEPT_MS = 10_000;

const arrived = new Map<string, Uint8Array>();
const scans = new WeakMap<ArrayBufferLike, { byteOffset: number; length: number; scan: Scan }>();

const handedOn = new LRUCache<string, Scan>({ max: 64 });

export const keepScan = (id: string, seq: number, scan: Scan): void => void handedOn.set(`${id} ${seq}`, scan);

/** The scan that the main thread made of a frame, unless masking has changed the frame since. */
export function takeScan(id: string, { seq, masked, bytes }: Frame): Scan | undefined {
  if (bytes.length < MIDDLING_BYTES || masked) return undefined;
  const scan = handedOn.get(`${id} ${seq}`);
  handedOn.delete(`${id} ${seq}`);
  return scan;
}

export function scanArrived(id: string, seq: number, bytes: Uint8Array): Scan {
  const key = `${id} ${seq}`;
  const scan = scanJson(bytes);
  scans.set(bytes.buffer, { byteOffset: bytes.byteOffset, length: bytes.length, scan });
  arrived.set(key, bytes);
  forgetLater(key);
  return scan;
}

function forgetLater(key: string): void {
  setTimeout(() => takeByKey(key), KEPT_MS).unref();
}

function takeByKey(key: string): Uint8Array | undefined {
  const bytes = arrived.get(key);
  arrived.delete(key);
  if (bytes) collectLater(bytes.length);
  return bytes;
}

/** The bytes of a stored block as they arrived, unless masking changed them. */
export function takeArrived(id: string, block: Block): Uint8Array | undefined {
  const bytes = block.first === block.last ? takeByKey(`${id} ${block.first}`) : undefined;
  return bytes && !unpack(block)[0]?.masked ? bytes : undefined;
}

/** The scan of bytes that `takeArrived` gave. */
export function scanOfArrived({ buffer, byteOffset, length }: Uint8Array): Scan | undefined {
  const known = scans.get(buffer);
  return known?.byteOffset === byteOffset && known.length === length ? known.scan : undefined;
}
