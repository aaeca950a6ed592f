import type { Frame } from '@/lib/recording/frame';
import type { TextMatch } from '@/lib/search/api';
import { unpack } from '@/proxy/core/store/block';
import type { Database } from '@/proxy/core/store/database';
import { blockAt, bytesAt } from '@/proxy/core/store/recordings';
import { bufferOf } from '@/proxy/core/threads/large';

const BYTES_BEFORE = 32;
const BYTES_AFTER = 120;

export type NumberedText = Pick<Frame, 'seq' | 'bytes'>;

function matchIn({ seq, bytes }: NumberedText, pattern: RegExp): TextMatch | undefined {
  const buffer = bufferOf(bytes);
  pattern.lastIndex = 0;
  const found = pattern.exec(buffer.toString('latin1'));
  if (!found) return undefined;
  const start = Math.max(0, found.index - BYTES_BEFORE);
  const end = pattern.lastIndex;
  // A cut may fall within a character.
  const before = buffer.toString('utf8', start, found.index);
  const after = buffer.toString('utf8', end, end + BYTES_AFTER);
  return {
    seq,
    before: start > 0 ? before.replace(/^\ufffd*/, '…') : before,
    text: buffer.toString('utf8', found.index, end),
    after: end + BYTES_AFTER < buffer.length ? after.replace(/\ufffd*$/, '…') : after,
  };
}

export function firstMatch(frames: NumberedText[], pattern: RegExp): TextMatch | undefined {
  for (const frame of frames) {
    const match = matchIn(frame, pattern);
    if (match) return match;
  }
  return undefined;
}

/** Reads one recording, a block at a time, until each pattern has matched in some frame. */
export class FrameScan {
  /** The last frame that has been searched. */
  searched = 0;
  isUnreadable = false;
  /** The first match of the pattern that was found last, which is likely the rarest. */
  private latest?: TextMatch;

  constructor(
    private readonly id: string,
    private wanted: RegExp[],
  ) {}

  /** Set once every pattern has matched. */
  get match(): TextMatch | undefined {
    return this.wanted.length === 0 ? this.latest : undefined;
  }

  isOver(frames: number): boolean {
    return this.wanted.length === 0 || this.isUnreadable || this.searched >= frames;
  }

  readBlock(db: Database): void {
    try {
      const block = bytesAt(db, this.id, this.searched + 1);
      if (block?.first !== this.searched + 1) throw new Error('A block is missing.');
      const haystack = bufferOf(block.bytes).toString('latin1');
      const likely = this.wanted.filter((pattern) => haystack.search(pattern) >= 0);
      // Frames are stored end to end, so a match in the block may be in none of them.
      const whole = likely.length > 0 && blockAt(db, this.id, block.first);
      const frames = whole ? unpack(whole) : [];
      for (const pattern of likely) {
        const match = firstMatch(frames, pattern);
        if (!match) continue;
        this.wanted = this.wanted.filter((other) => other !== pattern);
        if (match.seq > (this.latest?.seq ?? 0)) this.latest = match;
      }
      this.searched = block.last;
    } catch {
      // The search goes on with the other recordings, and says how many it could not read.
      this.isUnreadable = true;
    }
  }
}
