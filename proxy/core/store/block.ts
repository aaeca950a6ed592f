import {
  CHANNELS,
  type Channel,
  DIRECTIONS,
  type Direction,
  type Frame,
  ORIGINS,
  type Origin,
  type SseFields,
} from '@/lib/recording/frame';
import { collectLater, collectYoung, free } from '@/proxy/core/threads/garbage';
import { join, LARGE_BYTES } from '@/proxy/core/threads/large';

/**
 * Consecutive frames, stored in one database row. A row for each frame would cost more than the server spends making
 * it.
 */
export interface Block {
  first: number;
  last: number;
  /** JSON: a `Head` for each frame. */
  heads: string;
  /** The frames' bytes, end to end. */
  bytes: Uint8Array;
}

type Head = [
  at: number,
  monoMicros: number,
  connection: number,
  direction: number,
  channel: number,
  origin: number,
  cause: number,
  size: number,
  extra?: { sse?: SseFields; masked?: true },
];

const BLOCK_FRAMES = 1000;
const BLOCK_BYTES = 256 * 1024;
const HEADS_BYTES = 96 * 1024;
const SMALL_FRAME_BYTES = 4096;
/** In characters of heads. */
const PARSED_AT_ONCE = 1024;
const NOTHING = { count: 0, size: 0, headsSize: 0 };

/** A `Head` as JSON text. Written by hand, since this runs on the main thread for every frame. */
function headOf({ at, mono, connection, direction, channel, origin, cause, bytes, sse, masked }: Frame): string {
  const kinds = `${DIRECTIONS.indexOf(direction)},${CHANNELS.indexOf(channel)},${ORIGINS.indexOf(origin)}`;
  const extra = sse || masked ? `,${JSON.stringify({ sse, masked })}` : '';
  return `[${at},${Math.round(mono * 1000)},${connection},${kinds},${cause ?? 0},${bytes.length}${extra}]`;
}

export function pack(frames: Frame[]): Block {
  const [{ seq, bytes }] = frames as [Frame];
  const size = frames.reduce((sum, frame) => sum + frame.bytes.length, 0);
  return {
    first: seq,
    last: seq + frames.length - 1,
    heads: `[${frames.map(headOf).join()}]`,
    bytes:
      frames.length === 1 && size >= LARGE_BYTES
        ? bytes
        : join(
            frames.map((frame) => frame.bytes),
            size,
          ),
  };
}

/**
 * Gathers frames into blocks. A large frame gets a block to itself, so that its neighbours stay cheap to read. Each
 * frame is copied at once and not kept, because in a flood the heap grows from objects that survive a few collections.
 */
export class Packer {
  private readonly bytes = Buffer.allocUnsafeSlow(BLOCK_BYTES);
  private readonly heads = Buffer.allocUnsafeSlow(HEADS_BYTES);
  private size = 0;
  private headsSize = 0;
  private first = 0;
  private count = 0;

  /** How much of the open block `onAdded` has been given. */
  private given = NOTHING;

  /** `onAdded` gets every frame once, before `onBlock` does. The bytes that it gets are valid only during the call. */
  constructor(
    private readonly onBlock: (block: Block) => void,
    private readonly onAdded?: (block: Block) => void,
  ) {}

  add(frame: Frame): void {
    const head = `${headOf(frame)},`;
    // A character takes at most three bytes of UTF-8.
    const fits = (): boolean =>
      this.size + frame.bytes.length <= BLOCK_BYTES && this.headsSize + 3 * head.length <= HEADS_BYTES;
    if (!fits() || this.count === BLOCK_FRAMES) this.flush();
    if (!fits()) {
      const block = pack([frame]);
      this.onAdded?.(block);
      this.onBlock(block);
      return;
    }
    if (this.count++ === 0) this.first = frame.seq;
    this.bytes.set(frame.bytes, this.size);
    this.size += frame.bytes.length;
    this.headsSize += this.heads.write(head, this.headsSize);
  }

  /** Gives `onAdded` the frames that it has not had, and leaves the block open. */
  giveAdded(): void {
    const { first, count, size, headsSize, given } = this;
    if (!this.onAdded || count === given.count) return;
    this.given = { count, size, headsSize };
    this.onAdded({
      first: first + given.count,
      last: first + count - 1,
      heads: `[${this.heads.toString('utf8', given.headsSize, headsSize - 1)}]`,
      bytes: this.bytes.subarray(given.size, size),
    });
  }

  flush(): void {
    this.giveAdded();
    this.given = NOTHING;
    const { first, count, size, headsSize } = this;
    if (count === 0) return;
    this.count = this.size = this.headsSize = 0;
    const heads = `[${this.heads.toString('utf8', 0, headsSize - 1)}]`;
    this.onBlock({ first, last: first + count - 1, heads, bytes: join([this.bytes.subarray(0, size)], size) });
  }
}

/** Call it for each block that is read. Reading small frames makes enough objects to set off collections. */
export function collectAfter({ first, last, bytes }: Omit<Block, 'heads'>): void {
  if (bytes.length <= (last - first + 1) * SMALL_FRAME_BYTES) return;
  collectYoung(bytes.length);
  collectLater(bytes.length);
}

/** For a packer's block, or a thread's copy of one, that is stored. Only a large frame's bytes are not its own. */
export function discard({ bytes }: Block): void {
  const size = bytes.length;
  if (size < LARGE_BYTES) free(bytes);
  else collectLater(size);
  collectYoung(size);
}

const VERSION_2_ORIGINS = `${ORIGINS.indexOf('app')}|${ORIGINS.indexOf('agent')}`;
/** Matches a head with a channel or an origin that version 1 lacks. */
const VERSION_2_HEAD = new RegExp(
  String.raw`\[(?:[^,[]*,){4}(?:${CHANNELS.indexOf('app')},|\d+,(?:${VERSION_2_ORIGINS}),)`,
);

export const holdsVersion2Frames = ({ heads }: Pick<Block, 'heads'>): boolean => VERSION_2_HEAD.test(heads);

/** The heads, a few at a time. Only an `extra` can hold text that looks like the end of a head. */
function* headsIn(heads: string): Generator<Head[]> {
  let start = 1;
  if (!heads.includes('{')) {
    for (
      let end = heads.indexOf('],[', PARSED_AT_ONCE);
      end !== -1;
      end = heads.indexOf('],[', start + PARSED_AT_ONCE)
    ) {
      yield JSON.parse(`[${heads.slice(start, end + 1)}]`);
      start = end + 2;
    }
  }
  yield JSON.parse(start === 1 ? heads : `[${heads.slice(start)}`);
}

/**
 * Makes each frame only when it is asked for. A whole block of frames would outlive the young generation, and a flood
 * of them would keep the thread in full collections.
 */
export function* framesIn({ first, heads, bytes }: Block): Generator<Frame> {
  let seq = first;
  let offset = 0;
  for (const some of headsIn(heads)) {
    for (const head of some) {
      const size = head[7];
      offset += size;
      yield frameOf(head, seq++, bytes.subarray(offset - size, offset));
    }
  }
}

const frameOf = (head: Head, seq: number, bytes: Uint8Array): Frame => ({
  seq,
  at: head[0],
  mono: head[1] / 1000,
  connection: head[2],
  direction: DIRECTIONS[head[3]] as Direction,
  channel: CHANNELS[head[4]] as Channel,
  origin: ORIGINS[head[5]] as Origin,
  cause: head[6] || undefined,
  sse: head[8]?.sse,
  masked: head[8]?.masked,
  bytes,
});

export const unpack = (block: Block): Frame[] => [...framesIn(block)];
