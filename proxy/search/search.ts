import type { RecordingInfo } from '@/lib/recording/info';
import type { SearchInput, SearchProgress, TextMatch } from '@/lib/search/api';
import { type SearchTerm, termsOf } from '@/lib/search/terms';
import { searchPattern } from '@/proxy/core/reader/search-pattern';
import type { Database } from '@/proxy/core/store/database';
import { fold } from './fold';
import { FrameScan, firstMatch } from './frame-scan';
import type { SearchableList } from './searchable';
import type { TrigramIndex } from './trigram-index';
import { mayHold, trigramsOf } from './trigrams';

/** The present names of saved servers, by id. */
export type ServerNames = Record<string, string>;

interface Term extends SearchTerm {
  folded: string;
  pattern: RegExp;
  trigrams: number[];
}

/** A recording that matches if its frames hold the terms that its name, server, date and notes do not. */
interface Candidate {
  recording: RecordingInfo;
  missing: Term[];
}

/** An id begins with its date, so a shorter start of one would match by chance. */
const MIN_ID_START = 10;

/**
 * One search. Recordings that match by name, server and date come first, then those that need their notes. Those that
 * need their frames follow as they are found, so the list only grows at its end. Each group is newest first.
 */
export class Search {
  hits: { id: string; match?: TextMatch }[] = [];
  private readonly terms: Term[];
  private recordings = 0;
  private allBytes = 0;
  private leftBytes = 0;
  private unreadable = 0;
  /** The next to be searched is the last. */
  private queue: Candidate[] = [];
  /** By recording and missing terms. They are kept, so that a change in the folder repeats no reading. */
  private readonly scans = new Map<string, FrameScan>();

  constructor(
    private readonly input: Pick<SearchInput, 'text' | 'sources'>,
    private readonly serverNames: ServerNames,
    now: Date,
  ) {
    this.terms = termsOf(input.text, now).map((term) => ({
      ...term,
      folded: fold(term.text),
      pattern: searchPattern(term.text),
      trigrams: trigramsOf(term.text),
    }));
  }

  get progress(): SearchProgress {
    const { recordings, unreadable, queue, hits, terms } = this;
    const current = queue.at(-1);
    const share = current ? 1 - (this.leftBytes - this.bytesReadOf(current)) / (this.allBytes || 1) : 1;
    const dates = terms.flatMap(({ date }) => date?.says ?? []);
    return { recordings, left: queue.length, share, unreadable, total: hits.length, dates };
  }

  /** Starts from the top of this list. */
  begin({ recordings: all, notes }: SearchableList): void {
    const { sources } = this.input;
    const recordings = sources ? all.filter(({ source }) => sources.includes(source)) : all;
    const whole = this.terms.map(({ folded }) => folded).join(' ');
    const names = new Map(Object.entries(this.serverNames).map(([id, name]) => [id, fold(name)]));
    const exact: Search['hits'] = [];
    const others: Search['hits'] = [];
    const noted: Search['hits'] = [];
    this.queue = [];
    this.allBytes = this.leftBytes = this.unreadable = 0;
    for (const recording of recordings) {
      const { id, name, target, server, startedAt, bytes } = recording;
      const serverName = names.get(server ?? '');
      const unnamed = this.terms.filter(
        ({ folded, date }) =>
          !(
            name.includes(folded) ||
            target.includes(folded) ||
            serverName?.includes(folded) ||
            date?.holds(startedAt) ||
            (folded.length >= MIN_ID_START && id.startsWith(folded))
          ),
      );
      const own = notes.get(id);
      const inNotes = own && unnamed.map(({ pattern }) => firstMatch(own, pattern));
      const missing = inNotes ? unnamed.filter((_, index) => !inNotes[index]) : unnamed;
      this.allBytes += bytes;
      if (unnamed.length === 0) (name === whole || serverName === whole ? exact : others).push({ id });
      else if (missing.length === 0 && inNotes?.[0]) noted.push({ id, match: { ...inNotes[0], isNote: true } });
      else {
        this.queue.push({ recording, missing });
        this.leftBytes += bytes;
      }
    }
    // "shop timeout" is first looked for in the recordings of shop.
    this.queue.sort((a, b) => a.missing.length - b.missing.length).reverse();
    this.hits = exact.concat(others, noted);
    this.recordings = recordings.length;
  }

  /** Reads frames until the deadline, and at least one block. */
  advance(db: Database, index: TrigramIndex, deadline: number): void {
    let hasRead = false;
    for (let candidate = this.queue.at(-1); candidate; candidate = this.queue.at(-1)) {
      const { id, frames, bytes } = candidate.recording;
      const set = index.of(id, frames);
      if (!set || candidate.missing.every(({ trigrams }) => mayHold(set, trigrams))) {
        const scan = this.scanOf(candidate);
        while (!scan.isOver(frames)) {
          if (hasRead && performance.now() >= deadline) return;
          scan.readBlock(db);
          hasRead = true;
        }
        if (scan.match) this.hits.push({ id, match: scan.match });
        if (scan.isUnreadable) this.unreadable++;
      }
      this.queue.pop();
      this.leftBytes -= bytes;
    }
  }

  private bytesReadOf(candidate: Candidate): number {
    const { bytes, frames } = candidate.recording;
    return bytes * Math.min(1, this.scanOf(candidate).searched / (frames || 1));
  }

  private scanOf({ recording: { id }, missing }: Candidate): FrameScan {
    const key = [id, ...missing.map(({ text }) => text)].join('\n');
    const scan =
      this.scans.get(key) ??
      new FrameScan(
        id,
        missing.map(({ pattern }) => pattern),
      );
    this.scans.set(key, scan);
    return scan;
  }
}
