import { scanJson } from '@/lib/base/json/scan';
import { decode, encode } from '@/lib/base/json/utf8';
import { foreignFramingOf } from '@/lib/protocol/foreign-framing';

/** A frame from the server that is no JSON-RPC message. */
export interface Broken {
  /**
   * `stray` is other output, `glued` is other output and a message on one line, `joined` is several messages on one
   * line, `spread` is one line of a multi-line message, `json` is invalid JSON, `envelope` is JSON that is not
   * JSON-RPC, and `foreign` is part of another protocol's framing.
   */
  kind: 'stray' | 'glued' | 'joined' | 'spread' | 'json' | 'envelope' | 'foreign';
  seq: number;
  /** The start of the frame's text. */
  text: string;
  reason: string;
}

const HEAD_BYTES = 2048;
const MAX_HELD_LINES = 200;
const MARK = '"jsonrpc"';

/** Whether the bytes are JSON, or JSON that stops short. */
function mayBeJson(bytes: Uint8Array): boolean {
  const scan = scanJson(bytes);
  return scan.ok || scan.offset >= bytes.length;
}

/** Whether a whole message has the start of another right after it. A JSON log line before one is other output. */
export function areJoined(bytes: Uint8Array): boolean {
  const scan = scanJson(bytes);
  if (scan.ok || !scan.reason.includes('nothing more')) return false;
  const rest = decode(bytes.subarray(scan.offset, scan.offset + HEAD_BYTES));
  return /^\{\s*("|$)/.test(rest) && decode(bytes.subarray(0, scan.offset)).includes(MARK);
}

/** Classifies broken frames. On stdio the kind can depend on the following lines, so a line may be held back. */
export class BrokenFrames {
  private held: Broken[] = [];
  private spreading = false;
  private isForeign = false;

  constructor(private readonly review: { classified(broken: Broken): void }) {}

  add(seq: number, bytes: Uint8Array, isJson: boolean, reason: string, onStdio: boolean): void {
    const text = decode(bytes.subarray(0, HEAD_BYTES));
    // A blank line follows a header, and half of a UTF-16 newline follows a message.
    this.isForeign = onStdio && (!!foreignFramingOf(text) || (this.isForeign && /^[\s\0]*$/.test(text)));
    if (this.isForeign) {
      this.review.classified({ kind: 'foreign', seq, text, reason });
      return;
    }
    const opens = /^\s*[[{]/.test(text);
    const meant = isJson ? /"(jsonrpc|result)"\s*:|"id"\s*:.*"(method|error)"\s*:/.test(text) : text.includes(MARK);
    const damage = isJson
      ? 'envelope'
      : /^\s*(\{\s*"|\[\s*\{)/.test(text) && !reason.includes('nothing more')
        ? 'json'
        : areJoined(bytes)
          ? 'joined'
          : 'glued';
    const kind = onStdio ? (meant ? damage : 'stray') : isJson ? 'envelope' : 'json';
    const broken: Broken = { kind, seq, text, reason };
    if (this.spreading) {
      this.spreading = !/^[\]}]\s*$/.test(text);
      this.review.classified({ ...broken, kind: 'spread' });
    } else if (this.held.length > 0) this.continue(broken);
    else if (onStdio && opens && !isJson && mayBeJson(bytes)) this.held = [broken];
    else this.review.classified(broken);
  }

  /** Emits the held lines. Call it when another kind of frame arrives, since they can then have no continuation. */
  flush(): void {
    this.spreading = false;
    if (this.held.length > 0) for (const broken of this.held.splice(0)) this.review.classified(broken);
  }

  /** Call when the process has ended. A single held line is dropped, since the exit explains why it was cut short. */
  drop(): void {
    if (this.held.length === 1) this.held = [];
    this.flush();
  }

  private continue(broken: Broken): void {
    this.held.push(broken);
    const isLast = /^[\]}]\s*$/.test(broken.text);
    if (this.held.some(({ text }) => text.includes(MARK))) {
      // Joined without line ends, since one may have fallen inside a string.
      const bytes = encode(this.held.map(({ text }) => text).join(''));
      const isSpread = mayBeJson(bytes);
      if (isSpread) this.held = this.held.map((line) => ({ ...line, kind: 'spread' }));
      this.flush();
      this.spreading = isSpread && !scanJson(bytes).ok;
    } else if (isLast || this.held.length > MAX_HELD_LINES) this.flush();
  }
}
