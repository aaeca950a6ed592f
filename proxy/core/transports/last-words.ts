import { stripVTControlCharacters } from 'node:util';
import { type ForeignFraming, foreignFramingOf } from '@/lib/protocol/foreign-framing';

const SHOWN_LINES = 20;
/** A stack trace can put the cause well above the lines that are shown. */
const KEPT_LINES = 100;
const LINE_BYTES = 1000;
const ERROR_LINE = /^(?:[\w.]{0,60}(?:error|exception)|fatal|panic)(?: \[\w+\])?: .{1,200}$/gim;

/** The last lines that a process wrote for people to read: its stderr, and what on its stdout is no message. */
export class LastWords {
  /** Whether a message has come on stdout. */
  hasSpoken = false;
  framing?: ForeignFraming;
  private readonly lines: Buffer[] = [];

  addStderr(line: Buffer): void {
    // The start of a long line is copied, since a view of it would keep all of it in memory.
    const kept = line.length > LINE_BYTES ? Buffer.from(line.subarray(0, LINE_BYTES)) : line;
    if (this.lines.push(kept) > KEPT_LINES) this.lines.shift();
  }

  addStdout(line: Buffer): void {
    if ((this.hasSpoken && line[0] === 0x7b) || line.includes('"jsonrpc"')) {
      this.hasSpoken = true;
      return;
    }
    if (!this.hasSpoken) this.framing ??= foreignFramingOf(line.toString('utf8', 0, LINE_BYTES));
    this.addStderr(line);
  }

  get evidence(): string | undefined {
    return this.textOf(this.lines.slice(-SHOWN_LINES)) || undefined;
  }

  /** The line that states an error, if there is just one and it is short enough to quote. */
  get error(): string | undefined {
    const [only, other] = new Set(this.textOf(this.lines).match(ERROR_LINE));
    return other === undefined ? only : undefined;
  }

  /** `unfinished` is a line that has no newline yet. */
  all(unfinished: Buffer): string {
    return this.textOf([...this.lines, unfinished]);
  }

  private textOf(lines: Buffer[]): string {
    const texts = lines.map((line) => line.toString('utf8', 0, LINE_BYTES).replace(/\r$/, ''));
    // wsl.exe writes its errors as UTF-16, which reads well enough without the zeros.
    return stripVTControlCharacters(texts.join('\n').replaceAll('\0', '')).trimEnd();
  }
}
