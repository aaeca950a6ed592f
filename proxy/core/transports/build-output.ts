import { stripVTControlCharacters } from 'node:util';
import { plural } from '@/lib/base/format';

const FIRST_LINES = 20;
const LAST_LINES = 10;
const LINE_BYTES = 1000;
/** The word by itself or at the end of a class's name, but not in a path or an option. */
const STATES_ERROR = /(?<![\w./-])(\w*error|fatal)(?![\w./-])/i;

const leftOut = (count: number): string[] => (count > 0 ? [`… ${plural(count, 'line')} left out`] : []);

/** What is shown of a failed build's output: its first error, or else its start, and its end. */
export class BuildOutput {
  private count = 0;
  private hasError = false;
  /** How many lines came before those in `first`. */
  private skipped = 0;
  private first: string[] = [];
  private last: string[] = [];

  add(bytes: Buffer): void {
    const line = bytes.toString('utf8', 0, LINE_BYTES);
    if (!this.hasError && STATES_ERROR.test(stripVTControlCharacters(line))) {
      this.hasError = true;
      // The line before an error may name its file.
      this.first = [...this.first, ...this.last].slice(-1);
      this.last = [];
      this.skipped = this.count - this.first.length;
    }
    this.count++;
    if (this.first.length < FIRST_LINES) this.first.push(line);
    else if (this.last.push(line) > LAST_LINES) this.last.shift();
  }

  get evidence(): string | undefined {
    const { count, skipped, first, last } = this;
    const between = count - skipped - first.length - last.length;
    return [...leftOut(skipped), ...first, ...leftOut(between), ...last].join('\n') || undefined;
  }
}
