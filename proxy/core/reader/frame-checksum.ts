import { crc32 } from 'node:zlib';
import type { Block } from '@/proxy/core/store/block';

/** A checksum of a recording's blocks from the first on, which shows whether an index was made from them. */
export interface FrameChecksum {
  frames: number;
  bytes: number;
  value: number;
  /** The value without the last block, so that this block can be checked alone. */
  before: number;
}

export const NO_FRAMES: FrameChecksum = { frames: 0, bytes: 0, value: 0, before: 0 };

// zlib answers 0 for a buffer with no memory behind it, whatever the value so far.
const extend = (value: number, data: string | Uint8Array): number => (data.length > 0 ? crc32(data, value) : value);

export const withBlock = (sum: FrameChecksum, { last, heads, bytes }: Block): FrameChecksum => ({
  frames: last,
  bytes: sum.bytes + bytes.length,
  value: extend(extend(sum.value, heads), bytes),
  before: sum.value,
});

export const endsWith = (sum: FrameChecksum, block: Block | undefined): boolean =>
  block?.last === sum.frames && withBlock({ ...sum, value: sum.before }, block).value === sum.value;
