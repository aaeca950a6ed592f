import { createWriteStream } from 'node:fs';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { getSystemErrorMap } from 'node:util';
import type { ExportChoice } from '@/lib/api/export';
import { formatDate, formatSize, plural } from '@/lib/base/format';
import { messageOf } from '@/lib/base/problem';
import { FilterError } from '@/lib/filter/parse';
import type { RecordingInfo } from '@/lib/recording/info';
import { statusOf } from '@/lib/search/status';
import { oneLine, print, printable, reportMasked, warn } from '@/proxy/core/cli/terminal';
import { exportRecordings } from '@/proxy/core/reader/export';
import { OpenRecordings } from '@/proxy/core/reader/open-recordings';
import { Database } from '@/proxy/core/store/database';
import { settingsIn } from '@/proxy/core/store/documents';
import { openHome } from '@/proxy/core/store/home';
import { importRecordings } from '@/proxy/core/store/import';
import { storedBytes } from '@/proxy/core/store/index-files';
import { findRecording, listByStart } from '@/proxy/core/store/recordings';
import { Collector } from './collector';

export interface ExportOptions extends Omit<ExportChoice, 'recordings'> {
  output?: string;
  otlp?: string;
  maskKey?: string[];
  maskPattern?: string[];
}

export async function exportTo(
  wanted: string | undefined,
  { output, otlp, filter, maskKey = [], maskPattern = [], ...choice }: ExportOptions,
): Promise<void> {
  const collector = otlp === undefined ? undefined : new Collector(otlp);
  const format = choice.format ?? (collector && 'otlp');
  if (collector && format !== 'otlp') throw new Error(`--otlp posts spans, so it does not go with --format ${format}.`);
  if (collector && output) throw new Error('Give --otlp to post the spans, or -o to write them, not both.');
  if (choice.withContent && format !== 'otlp')
    throw new Error('--with-content is for --format otlp. The other formats always hold whole messages.');
  const home = openHome();
  const db = new Database(home);
  const { maskKeys, maskPatterns } = settingsIn(home).read();
  const recording = findRecording(db, wanted)?.id;
  if (!recording)
    throw new Error(
      wanted === undefined
        ? 'There are no recordings yet.'
        : `There is no recording "${wanted}". See mcp-loupe recordings.`,
    );
  const request = {
    ...choice,
    format,
    inParts: collector !== undefined,
    recordings: [recording],
    filter,
    maskKeys: [...maskKeys, ...maskKey],
    maskPatterns: [...maskPatterns, ...maskPattern],
  };
  const { chunks, summary } = await exportRecordings(db, new OpenRecordings(db, () => {}), request).catch(
    (error: unknown) => {
      if (!(error instanceof FilterError)) throw error;
      throw new Error(
        `${error.message}\n  ${filter}\n  ${' '.repeat(error.start)}${'^'.repeat(Math.max(1, error.end - error.start))}`,
      );
    },
  );
  function* text(): Generator<string> {
    for (let next = chunks.next(); !next.done; next = chunks.next())
      yield !output && process.stdout.isTTY ? printable(next.value) : next.value;
  }
  if (collector)
    print(`Sent ${plural(await collector.postAll(() => chunks.next().value), 'span')} to ${collector.name}.`);
  else await (output ? writeFile(output, text()) : writeStdout(text()));
  const { frames, masked } = summary();
  if (frames === 0)
    warn(filter ? 'Nothing matches the filter, so the export has no frames.' : 'The recording has no frames.');
  reportMasked(masked);
}

const writeStdout = (text: Iterable<string>): Promise<void> =>
  pipeline(text, process.stdout, { end: false }).catch((error: unknown) => {
    throw new Error(`The export was cut short. ${messageOf(error)}`);
  });

export async function writeFile(output: string, text: Iterable<string>): Promise<void> {
  await pipeline(text, createWriteStream(output, { mode: 0o600 })).catch((error: NodeJS.ErrnoException) => {
    const why =
      error.code === 'ENOENT'
        ? `there is no folder ${dirname(output)}`
        : getSystemErrorMap().get(error.errno ?? 0)?.[1];
    throw why ? new Error(`${output} could not be written: ${why}.`) : error;
  });
}

export async function importFrom(path: string, { json }: { json?: boolean }): Promise<void> {
  const home = openHome();
  const { storeLimitBytes } = settingsIn(home).read();
  const { recordings } = await importRecordings(new Database(home), path, path, storeLimitBytes);
  const [first, ...others] = recordings;
  if (json) print(JSON.stringify({ ...first, others: others.length > 0 ? others : undefined }));
  for (const { id, frames, notice } of recordings) {
    if (!json) print(`Imported ${plural(frames, 'frame')} as ${id}.`);
    if (notice) warn(notice);
  }
}

/** A recording that matched by its content or a note has the number of that `frame`. Its text is left to an export, which masks it. */
type Listed = RecordingInfo & { frame?: number; inNote?: true };

async function matching(db: Database, home: string, words: string[]): Promise<Listed[]> {
  const { searchAll } = await import('@/proxy/search/command');
  const answer = searchAll(db, home, words.join(' '));
  if (answer.total === 0 || answer.unreadable > 0) warn(statusOf(answer));
  return answer.hits.map(({ info, match }) => ({ ...info, frame: match?.seq, inNote: match?.isNote }));
}

export async function showRecordings(words: string[], { json }: { json?: boolean }): Promise<void> {
  const home = openHome();
  const db = new Database(home);
  const recordings: Listed[] = words.length > 0 ? await matching(db, home, words) : listByStart(db);
  const lineOf = ({ id, startedAt, frames, bytes, name, frame, inNote }: Listed): string =>
    `${id}  ${formatDate(startedAt).padEnd(16)}  ${plural(frames, 'frame').padStart(16)}  ${formatSize(bytes).padStart(9)}  ${oneLine(name)}${frame ? `  (${inNote ? 'note on ' : ''}frame ${frame})` : ''}`;
  if (json) print(JSON.stringify({ recordings, usedBytes: storedBytes(db) }));
  else if (recordings.length > 0) print(recordings.map(lineOf).join('\n'));
}
