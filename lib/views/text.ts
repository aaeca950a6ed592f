import { decode } from '@/lib/base/json/utf8';
import { escapeRegExp } from '@/lib/base/regexp';
import type { BodyRef } from '@/lib/recording/call';
import { type LongText, longTextOf } from './long-text';
import { Offsets } from './offsets';
import { requireNode, type Source } from './source';
import type { Window } from './tree';

export interface TextRow {
  text: string;
  /** Where the query matches within the text, and which match of the body each is. */
  marks: { start: number; end: number; match: number }[];
}

export interface TextView {
  total: number;
  rows: TextRow[];
  matches: number;
  /** The row of the match that was asked for. */
  matchRow?: number;
}

export interface TextQuery extends Window {
  /** Rows wrap at this many characters. */
  columns: number;
  query?: string;
  match?: number;
}

function wrap(text: LongText, columns: number): Offsets {
  const { lineStarts } = text;
  if (text.width <= columns) return lineStarts;
  const starts = new Offsets();
  const endOfLast = text.slice(text.length - 1, text.length) === '\n' ? text.length : text.length + 1;
  for (let line = 0; line < lineStarts.length; line++) {
    let at = lineStarts.at(line) ?? 0;
    const end = lineStarts.at(line + 1) ?? endOfLast;
    for (starts.push(at); end - 1 - at > columns; starts.push(at)) {
      at += columns;
      const code = text.hasSurrogates ? text.slice(at, at + 1).charCodeAt(0) : 0;
      if (code >= 0xdc00 && code <= 0xdfff) at--;
    }
  }
  return starts;
}

function find(text: LongText, query: string): Offsets {
  const starts = new Offsets();
  const pattern = new RegExp(escapeRegExp(query), 'gi');
  /** The end of the pieces so far, in which a match may begin, and its offset. */
  let rest = '';
  let offset = 0;
  for (const piece of query ? text.pieces() : []) {
    const searched = rest + piece;
    let done = 0;
    while (pattern.test(searched)) {
      done = pattern.lastIndex;
      starts.push(offset + done - query.length);
    }
    done = Math.max(done, searched.length - query.length + 1);
    rest = searched.slice(done);
    offset += done;
  }
  return starts;
}

interface Indexed {
  rows?: { columns: number; starts: Offsets };
  matches?: { query: string; starts: Offsets };
}

const indexes = new WeakMap<LongText, Indexed>();

/** A string's own text, the JSON text of any other value, or a frame's bytes as text. */
export function textOf(source: Source, body: BodyRef): string {
  const node = body.path && requireNode(source, body);
  return node?.string ?? decode((node ?? source.frame(body.seq)).bytes);
}

export function textView(
  source: Source,
  body: BodyRef,
  { offset, limit, columns, query = '', match = 0 }: TextQuery,
): TextView {
  const text = longTextOf(body.path ? requireNode(source, body) : source.frame(body.seq));
  const indexed = indexes.get(text) ?? {};
  indexes.set(text, indexed);
  if (indexed.rows?.columns !== columns) indexed.rows = { columns, starts: wrap(text, columns) };
  if (indexed.matches?.query !== query) indexed.matches = { query, starts: find(text, query) };
  const starts = indexed.rows.starts;
  const matches = indexed.matches.starts;
  const rows: TextRow[] = [];
  for (let row = offset; row < Math.min(offset + limit, starts.length); row++) {
    const from = starts.at(row) ?? 0;
    const to = starts.at(row + 1) ?? text.length;
    const marks: TextRow['marks'] = [];
    for (let index = matches.countTo(from - query.length); (matches.at(index) ?? to) < to; index++) {
      const start = (matches.at(index) ?? 0) - from;
      marks.push({ start: Math.max(start, 0), end: Math.min(start + query.length, to - from), match: index });
    }
    rows.push({ text: text.slice(from, to).replace(body.path ? /\r?\n$/ : /\n$/, ''), marks });
  }
  const wanted = matches.at(match);
  return {
    total: starts.length,
    rows,
    matches: matches.length,
    matchRow: wanted === undefined ? undefined : starts.countTo(wanted) - 1,
  };
}

const HEX_ROW_BYTES = 16;

/** Rows of a hex dump, each as offset, bytes and characters. */
export function hexView(bytes: Uint8Array, { offset, limit }: Window): { total: number; rows: string[] } {
  const total = Math.ceil(bytes.length / HEX_ROW_BYTES);
  const rows: string[] = [];
  for (let row = offset; row < Math.min(offset + limit, total); row++) {
    const slice = [...bytes.subarray(row * HEX_ROW_BYTES, (row + 1) * HEX_ROW_BYTES)];
    const hex = slice.map((byte) => byte.toString(16).padStart(2, '0')).join(' ');
    const characters = String.fromCharCode(...slice.map((byte) => (byte >= 32 && byte < 127 ? byte : 46)));
    rows.push(`${(row * HEX_ROW_BYTES).toString(16).padStart(8, '0')}  ${hex.padEnd(HEX_ROW_BYTES * 3)} ${characters}`);
  }
  return { total, rows };
}
