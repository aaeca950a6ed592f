import { closeSync, fstatSync, openSync, readSync, writeSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { type Numbers, numbersKindOf } from '@/lib/recording/column';

// A file of typed arrays, which are written from their own memory and read straight into it. It holds their bytes,
// then a table of contents in JSON, then that table's length and checksum. Stretches of zeros are left out, so they
// take neither disk nor, after loading, memory.

const PIECE_BYTES = 64 * 1024;
const TRAILER_BYTES = 8;

type Stretch = [start: number, end: number];

interface Contents<Label> {
  label: Label;
  arrays: { width: number; length: number; stretches: Stretch[] }[];
  /** Of the stretches, in order. */
  checksum: number;
}

const bytesOf = ({ buffer, byteOffset, byteLength }: Numbers): Buffer => Buffer.from(buffer, byteOffset, byteLength);

function stretchesIn(bytes: Buffer, zeros: Buffer): Stretch[] {
  const stretches: Stretch[] = [];
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
    const end = Math.min(start + PIECE_BYTES, bytes.length);
    if (bytes.compare(zeros, 0, end - start, start, end) === 0) continue;
    const last = stretches.at(-1);
    if (last?.[1] === start) last[1] = end;
    else stretches.push([start, end]);
  }
  return stretches;
}

function writeAll(file: number, bytes: Buffer): void {
  for (let at = 0; at < bytes.length; ) at += writeSync(file, bytes, at);
}

function readAll(file: number, bytes: Buffer, position: number): Buffer {
  for (let at = 0; at < bytes.length; ) {
    const read = readSync(file, bytes, at, bytes.length - at, position + at);
    if (read === 0) throw new Error('The file is cut off.');
    at += read;
  }
  return bytes;
}

/** `admit` is told the size before anything is written, and may throw. */
export function writeArrays(path: string, label: unknown, arrays: Numbers[], admit: (bytes: number) => void): void {
  const zeros = Buffer.alloc(PIECE_BYTES);
  const contents: Contents<unknown> = { label, arrays: [], checksum: 0 };
  const parts: Buffer[] = [];
  for (const array of arrays) {
    const bytes = bytesOf(array);
    const stretches = stretchesIn(bytes, zeros);
    contents.arrays.push({ width: array.BYTES_PER_ELEMENT, length: array.length, stretches });
    for (const stretch of stretches) parts.push(bytes.subarray(...stretch));
  }
  for (const part of parts) contents.checksum = crc32(part, contents.checksum);
  const table = Buffer.from(JSON.stringify(contents));
  const trailer = Buffer.alloc(TRAILER_BYTES);
  trailer.writeUInt32LE(table.length, 0);
  trailer.writeUInt32LE(crc32(table), 4);
  parts.push(table, trailer);
  admit(parts.reduce((sum, part) => sum + part.length, 0));
  const file = openSync(path, 'w', 0o600);
  try {
    for (const part of parts) writeAll(file, part);
  } finally {
    closeSync(file);
  }
}

function contentsOf<Label>(file: number): Contents<Label> {
  const tableEnd = fstatSync(file).size - TRAILER_BYTES;
  if (tableEnd < 0) throw new Error('The file is cut off.');
  const trailer = readAll(file, Buffer.alloc(TRAILER_BYTES), tableEnd);
  const length = trailer.readUInt32LE(0);
  if (length > tableEnd) throw new Error('The file is cut off.');
  const table = readAll(file, Buffer.alloc(length), tableEnd - length);
  if (crc32(table) !== trailer.readUInt32LE(4)) throw new Error('The table of contents is damaged.');
  return JSON.parse(table.toString());
}

/** Throws if the file is missing or damaged. Undefined, and reads no array, if its label is not wanted. */
export function readArrays<Label>(
  path: string,
  isWanted: (label: Label) => boolean,
): { label: Label; arrays: Numbers[] } | undefined {
  const file = openSync(path, 'r');
  try {
    const contents = contentsOf<Label>(file);
    if (!isWanted(contents.label)) return undefined;
    let position = 0;
    let checksum = 0;
    const arrays = contents.arrays.map(({ width, length, stretches }) => {
      const array = new (numbersKindOf(width))(length);
      for (const [start, end] of stretches) {
        checksum = crc32(readAll(file, bytesOf(array).subarray(start, end), position), checksum);
        position += end - start;
      }
      return array;
    });
    if (checksum !== contents.checksum) throw new Error('The arrays are damaged.');
    return { label: contents.label, arrays };
  } finally {
    closeSync(file);
  }
}
