import { PLAIN_CHARACTER } from '@/proxy/core/reader/search-pattern';

/** The most that one recording's set takes. */
export const MAX_SET_BYTES = 8192;
const MIN_SET_BYTES = 32;
/** With this many bits for each trigram, an absent one is taken for present less than three times in ten. */
const BITS_EACH = 3;

/**
 * A number under 64 for each character that a search looks for only as itself, in either case. All others get 0 and are
 * in no trigram, since JSON may spell them with escapes.
 */
const CODES = new Uint8Array(256);
for (let byte = 127, next = 1; byte > 0; byte--) {
  const char = String.fromCharCode(byte);
  if (PLAIN_CHARACTER.test(char)) CODES[byte] = CODES[char.toLowerCase().charCodeAt(0)] || next++;
}

const ONES = Uint8Array.from({ length: 256 }, (_, byte) => byte.toString(2).replaceAll('0', '').length);

/** Stored sets depend on this hash and on the codes. To change either, store the sets in a new table. */
const bitOf = (trigram: number): number => Math.imul(trigram, 0x9e3779b1) >>> 16;

/** The runs of three characters in some bytes, hashed to one bit each. It can tell that a text is not in them. */
export class TrigramSet {
  private readonly bits = new Uint8Array(MAX_SET_BYTES);

  add(bytes: Uint8Array): this {
    const { bits } = this;
    for (let at = 0, trigram = 0; at < bytes.length; at++) {
      const code = CODES[bytes[at] as number] as number;
      trigram = code === 0 ? 0 : ((trigram << 6) | code) & 0x3ffff;
      if (trigram < 0x1000) continue;
      const bit = bitOf(trigram);
      bits[bit >> 3] = (bits[bit >> 3] as number) | (1 << (bit & 7));
    }
    return this;
  }

  /** The numbers of the bits that are set. */
  get members(): number[] {
    const members: number[] = [];
    for (let at = 0; at < MAX_SET_BYTES; at++)
      for (let byte = this.bits[at] as number, bit = at * 8; byte > 0; byte >>= 1, bit++)
        if (byte & 1) members.push(bit);
    return members;
  }

  /** The bits, with their halves laid over each other for as long as they stay sparse. */
  folded(): Uint8Array {
    const { bits } = this;
    let count = 0;
    for (let at = 0; at < MAX_SET_BYTES; at++) count += ONES[bits[at] as number] as number;
    let size = MIN_SET_BYTES;
    while (size < MAX_SET_BYTES && size * 8 < count * BITS_EACH) size *= 2;
    const folded = new Uint8Array(size);
    for (let at = 0; at < MAX_SET_BYTES; at++)
      folded[at & (size - 1)] = (folded[at & (size - 1)] as number) | (bits[at] as number);
    return folded;
  }
}

export const trigramsOf = (text: string): number[] => new TrigramSet().add(Buffer.from(text)).members;

/** False only if the bytes of a folded set cannot hold the text that has these trigrams. */
export const mayHold = (folded: Uint8Array, trigrams: number[]): boolean =>
  trigrams.every((bit) => (folded[(bit >> 3) & (folded.length - 1)] as number) & (1 << (bit & 7)));
