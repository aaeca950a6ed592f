import { type Scan, scanJson } from '@/lib/base/json/scan';
import { collectLater } from '@/proxy/core/threads/garbage';
import { type Block, unpack } from './block';

// The reader thread is shown a large message as it arrives, in shared memory, and scans it while the writer stores it.
// When the reader then finds that frame in the database, it need not load it or scan it again.

/** If a message has not been stored and read after this long, it is read from the database like any other. */
const KEPT_MS = 10_000;

const arrived = new Map<string, Uint8Array>();
const scans = new WeakMap<ArrayBufferLike, { byteOffset: number; length: number; scan: Scan }>();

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
