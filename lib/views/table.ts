import type { JsonNode, JsonType } from '@/lib/base/json/node';
import { OPEN_OBJECT } from '@/lib/base/json/scan';
import { previewOf } from './preview';
import type { Window } from './tree';

export interface TableView {
  total: number;
  /** `width` is in characters. */
  columns: { name: string; width: number }[];
  /** A cell is null where the row lacks that member. */
  rows: ({ type: JsonType; text: string } | null)[][];
  /** Some row in this window has members that no column shows. */
  incomplete: boolean;
}

const SAMPLE = 200;
const CELL_CHARS = 300;
const MAX_COLUMNS = 40;

const itemStarts = new WeakMap<JsonNode, Uint32Array>();

function startsOf(node: JsonNode): Uint32Array {
  const starts = itemStarts.get(node) ?? node.findItemStarts();
  itemStarts.set(node, starts);
  return starts;
}

const itemsOf = (node: JsonNode, from: number, count: number): JsonNode[] =>
  Array.from(startsOf(node).subarray(from, from + count), (start, index) => node.itemAt(start, from + index));

function isRows(node: JsonNode): boolean {
  if (node.type !== 'array') return false;
  const { bytes, start: offset } = node;
  const starts = startsOf(node);
  return starts.length > 1 && starts.every((start) => bytes[start - offset] === OPEN_OBJECT);
}

/** The array to show as a table: the value itself, or the only member that is an array of objects. */
export function rowsOf(node: JsonNode): JsonNode | undefined {
  if (node.type === 'array') return isRows(node) ? node : undefined;
  const arrays = node.members.filter(isRows);
  return arrays.length === 1 ? arrays[0] : undefined;
}

function cellText(node: JsonNode): string {
  const text = node.string;
  if (text === undefined) return previewOf(node.bytes, CELL_CHARS);
  return text.length > CELL_CHARS ? `${text.slice(0, CELL_CHARS).toWellFormed()}…` : text;
}

export function tableView(rows: JsonNode, { offset, limit }: Window): TableView {
  const widths = new Map<string, number>();
  const total = startsOf(rows).length;
  const sample = [...itemsOf(rows, 0, SAMPLE), ...itemsOf(rows, Math.max(0, total - SAMPLE), SAMPLE)];
  for (const cell of sample.flatMap((row) => row.members)) {
    const name = cell.key ?? '';
    if (widths.size < MAX_COLUMNS || widths.has(name))
      widths.set(name, Math.min(40, Math.max(widths.get(name) ?? name.length, cell.size)));
  }
  const shown = itemsOf(rows, offset, limit);
  return {
    total,
    columns: [...widths].map(([name, width]) => ({ name, width })),
    rows: shown.map((row) =>
      [...widths.keys()].map((name) => {
        const cell = row.get(name);
        return cell ? { type: cell.type, text: cellText(cell) } : null;
      }),
    ),
    incomplete: shown.some((row) => row.type !== 'object' || row.members.some((cell) => !widths.has(cell.key ?? ''))),
  };
}
