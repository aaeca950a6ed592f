import type { RecordingInfo } from '@/lib/recording/info';
import { counterpartAmong } from '@/lib/tap/compare/counterpart';
import { compareSides, type Row } from '@/lib/tap/compare/rows';
import { actingIn, sideOf } from '@/lib/tap/compare/side';
import { oneLine, print, warn } from '@/proxy/core/cli/terminal';
import { OpenRecordings } from '@/proxy/core/reader/open-recordings';
import { RecordingRedactor } from '@/proxy/core/reader/recording-redactor';
import { Database } from '@/proxy/core/store/database';
import { settingsIn } from '@/proxy/core/store/documents';
import { openHome } from '@/proxy/core/store/home';
import { among, findRecording, newestRecording } from '@/proxy/core/store/recordings';
import { storedCandidatesFor } from './candidates';

const MARKS = { same: '=', differs: '≠', unknown: '?' };
const LABEL_WIDTH = 22;

function linesOf(
  { aspect, host = 'not recorded', own = 'not recorded', state, matters }: Row,
  isAlone: boolean,
): string[] {
  const sides = isAlone || (state === 'same' && host === own) ? [host] : [`host:  ${host}`, `Loupe: ${own}`];
  const cells = [...sides, ...(matters ? [`→ ${matters}`] : [])];
  return cells.map(
    (cell, n) =>
      (n === 0 ? `${isAlone ? ' ' : MARKS[state]} ${aspect}` : '').padEnd(LABEL_WIDTH) + cell.replace(/[\r\n]+/g, ' '),
  );
}

export async function compare(first?: string, second?: string, { json }: { json?: boolean } = {}): Promise<void> {
  const home = openHome();
  const db = new Database(home);
  function named(wanted: string): RecordingInfo {
    const found = findRecording(db, wanted);
    if (!found) throw new Error(`There is no recording "${wanted}". See mcp-loupe recordings.`);
    return found;
  }
  const tapped = first === undefined ? newestRecording(db, among('source', ['tap'])) : named(first);
  if (!tapped) throw new Error('No host has been tapped yet. See mcp-loupe wrap.');
  if (tapped.source === 'page' || tapped.source === 'command')
    throw new Error(`"${tapped.name}" is one of Loupe's own recordings. Name the tapped one first.`);
  const recordings = new OpenRecordings(db, () => {});
  const candidates = second === undefined ? storedCandidatesFor(db, tapped) : [named(second)];
  const acting: Record<string, string | undefined> = {};
  for (const { id } of candidates) {
    acting[id] = actingIn(await recordings.whole(id));
    if (!acting[id]) break;
  }
  const own = counterpartAmong(candidates, acting);
  const ownActing = own && acting[own.id];
  const read = async ({ id, target }: RecordingInfo) => sideOf(await recordings.whole(id), target);
  const rows = compareSides(await read(tapped), own && (await read(own)));
  const masking = new RecordingRedactor(db, settingsIn(home).read());
  for (const { id } of own ? [tapped, own] : [tapped]) await masking.learn(id);
  const title = ({ name, id }: RecordingInfo): string => `${oneLine(name)} (${id})`;
  const text = json
    ? JSON.stringify({ host: tapped.id, own: own?.id, acting: ownActing, rows })
    : [
        `host:  ${title(tapped)}`,
        `Loupe: ${own ? title(own) : 'none'}${ownActing ? `, ${oneLine(ownActing)}` : ''}`,
        '',
        ...rows.flatMap((row) => linesOf(row, !own)),
      ].join('\n');
  print(masking.text(text));
  if (ownActing)
    warn("That run was not in Loupe's own way. For one that is, run mcp-loupe list tools without --as-host.");
  if (!own) warn('Loupe has no recording of its own of this server. Make one with mcp-loupe list tools, or name one.');
}
