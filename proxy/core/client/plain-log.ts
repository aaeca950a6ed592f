import { bufferOf } from '@/proxy/core/threads/large';

const MAX_BYTES = 16 * 1024;
const OPENING = /\{(?:"jsonrpc": ?"2\.0", ?)?"method": ?"notifications\/message",/y;
/** What could make it anything else, or a reply glued to it. A key may be written with escapes. */
const DOUBTFUL = /"(?:id|result|method)"|\\u00[67]/g;

/**
 * Whether the bytes are a log message or, if broken, nothing that a call waits for. Most floods are made of these, and
 * this costs a tenth of reading one. In doubt it is false.
 */
export function isPlainLog(bytes: Uint8Array): boolean {
  if (bytes.length > MAX_BYTES) return false;
  const text = (Buffer.isBuffer(bytes) ? bytes : bufferOf(bytes)).toString('latin1');
  OPENING.lastIndex = 0;
  if (!OPENING.test(text)) return false;
  DOUBTFUL.lastIndex = OPENING.lastIndex;
  return !DOUBTFUL.test(text);
}
