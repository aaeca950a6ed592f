import type { Revision } from '@/lib/protocol/revisions';
import { Column } from '@/lib/recording/column';

/** A message for the deep rules, with the context that is not in its bytes. */
export interface Job {
  seq: number;
  /** The message's index within its batch. */
  index: number;
  /** The message's method or, for a response, that of its request. It is `stderr` for a line of stderr. */
  method: string;
  subject?: string;
  revision?: Revision;
  /** The message is a page of a list that the catalog follows. */
  isListing?: boolean;
  recalled?: Record<string, string>;
}

/** A job without its frame. `previous` is the template number of the preceding message in the same batch, or 0. */
type Template = Omit<Job, 'seq'> & { previous: number };

const JOBS_AT_ONCE = 1000;
const BYTES_AT_ONCE = 250_000;

/**
 * The frames that await the deep rules. They stay in the store: this keeps a cursor, and for each frame the number of
 * a template, which the frames of a flood share.
 */
export class Backlog {
  /** Every frame up to this one has been checked. */
  cursor = 0;
  private last = 0;
  private readonly templateOf = new Column(Uint32Array);
  private templates: Template[] = [];
  private readonly numbers = new Map<string, number>();

  constructor(private readonly sizes: Column<Uint32Array>) {}

  get isEmpty(): boolean {
    return this.cursor >= this.last;
  }

  add({ seq, index, method, subject, revision, isListing, recalled }: Job): void {
    if (this.isEmpty) this.cursor = seq - 1;
    const previous = this.templateOf.get(seq);
    let number = this.templateOf.get(this.last);
    const latest = this.templates[number - 1];
    const isSame =
      latest?.method === method &&
      latest.previous === previous &&
      latest.index === index &&
      latest.subject === subject &&
      latest.revision === revision &&
      latest.isListing === isListing &&
      latest.recalled === recalled;
    if (!isSame) number = this.numberOf({ previous, index, method, subject, revision, isListing, recalled });
    this.templateOf.set(seq, number);
    this.last = seq;
  }

  /** The jobs of the next frames. Pass the last one's frame to `finish` when they are done. */
  next(): Job[] {
    const jobs: Job[] = [];
    let bytes = 0;
    for (let seq = this.cursor + 1; seq <= this.last && jobs.length < JOBS_AT_ONCE && bytes < BYTES_AT_ONCE; seq++) {
      const own: Job[] = [];
      for (let each = this.templates[this.templateOf.get(seq) - 1]; each; each = this.templates[each.previous - 1]) {
        const { index, method, subject, revision, isListing, recalled } = each;
        own.push({ seq, index, method, subject, revision, isListing, recalled });
      }
      if (own.length > 0) bytes += this.sizes.get(seq);
      for (const job of own.reverse()) jobs.push(job);
    }
    return jobs;
  }

  finish(seq: number): void {
    this.cursor = seq;
    if (!this.isEmpty) return;
    this.templates = [];
    this.numbers.clear();
  }

  private numberOf(template: Template): number {
    const key = JSON.stringify(template);
    const number = this.numbers.get(key) ?? this.templates.push(template);
    this.numbers.set(key, number);
    return number;
  }
}
