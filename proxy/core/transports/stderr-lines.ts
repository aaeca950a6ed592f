import { collectYoung } from '@/proxy/core/threads/garbage';
import { LineSplitter } from './lines';

/** A longer line is recorded in pieces, so that one which never ends takes no more memory than this. */
const MAX_LINE_BYTES = 900_000;
/** The later pieces of such a line. They fit in a block, so no thread keeps them. */
const PIECE_BYTES = 180_000;
/** A cut is moved back this far at most to follow a space, which keeps a token that Loupe was not told of whole. */
const WORD_BYTES = 16_384;
/** Text that is nothing but overlapping secrets would otherwise never be cut. */
const MAX_MOVES = 16;

/** Where a secret begins that runs across `cut`, or may do so once more bytes have come. Otherwise `cut`. */
function startOfSecretAt(bytes: Buffer, cut: number, spellings: Buffer[]): number {
  let earliest = cut;
  for (const spelling of spellings) {
    for (let start = Math.max(0, cut - spelling.length + 1); start < earliest; start++) {
      const end = Math.min(start + spelling.length, bytes.length);
      if (bytes[start] === spelling[0] && spelling.compare(bytes, start, end, 0, end - start) === 0) earliest = start;
    }
  }
  return earliest;
}

/** Where the last character begins if some of its bytes are still to come. Otherwise the end. */
function endOfCharacters(bytes: Buffer): number {
  for (let back = 1; back <= 3; back++) {
    const byte = bytes[bytes.length - back] ?? 0;
    if (byte < 0x80) break;
    if (byte >= 0xc0) return back < (byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : 2) ? bytes.length - back : bytes.length;
  }
  return bytes.length;
}

function endOfWords(bytes: Buffer): number {
  const from = Math.max(0, bytes.length - WORD_BYTES);
  const space = bytes.subarray(from).lastIndexOf(32);
  return space === -1 ? endOfCharacters(bytes) : from + space + 1;
}

/**
 * Cuts stderr into frames: a line each, or a piece of a line that is very long or unfinished. Each frame is masked by
 * itself, so no cut falls inside a secret.
 */
export class StderrLines {
  private readonly lines: LineSplitter;
  private limit = MAX_LINE_BYTES;

  constructor(
    private readonly secrets: { readonly spellings: Buffer[] },
    private readonly onFrame: (bytes: Buffer) => void,
  ) {
    this.lines = new LineSplitter((line) => {
      this.limit = MAX_LINE_BYTES;
      onFrame(line);
    });
  }

  feed(chunk: Buffer): void {
    this.lines.feed(chunk);
    const { held } = this.lines;
    if (held <= this.limit) return;
    this.limit = PIECE_BYTES;
    this.cut(endOfWords);
    collectYoung(held);
  }

  /** Gives out the unfinished line, such as a prompt, except for an end that may be the start of a secret. */
  showUnfinished(): void {
    this.cut(endOfCharacters);
  }

  /** Call it when no more will come. */
  end(): void {
    this.lines.flush();
  }

  private cut(firstChoice: (bytes: Buffer) => number): void {
    const bytes = this.lines.take();
    let cut = firstChoice(bytes);
    for (let moves = 0, before = -1; cut !== before && moves < MAX_MOVES; moves++) {
      before = cut;
      cut = startOfSecretAt(bytes, cut, this.secrets.spellings);
    }
    // A copy, so that the rest does not keep the whole piece in memory.
    this.lines.feed(Buffer.from(bytes.subarray(cut)));
    if (cut > 0) this.onFrame(bytes.subarray(0, cut));
  }
}
