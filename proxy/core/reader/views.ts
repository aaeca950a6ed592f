import { type Routes, viewRoutes } from '@/lib/api/router';
import { viewInputs } from '@/lib/api/views';
import { formatSize } from '@/lib/base/format';
import { diffJsonByLine } from '@/lib/base/json/diff';
import { type JsonNode, parseJson } from '@/lib/base/json/node';
import { decode } from '@/lib/base/json/utf8';
import { matchTemplate } from '@/lib/base/uri-match';
import { findingsView, itemMarks } from '@/lib/findings/view';
import type { BodyRef } from '@/lib/recording/call';
import { authView } from '@/lib/views/auth';
import { type CallView, callView, runsOf } from '@/lib/views/call';
import { partOf } from '@/lib/views/catalog-parts';
import { contentsOf } from '@/lib/views/content';
import { detailView } from '@/lib/views/detail';
import { catalogView, overviewOf, summaryOf } from '@/lib/views/overview';
import { Selections } from '@/lib/views/selection';
import { nodeAt, requireNode, type Source } from '@/lib/views/source';
import { statsView } from '@/lib/views/stats';
import { tableView } from '@/lib/views/table';
import { hexView, textOf, textView } from '@/lib/views/text';
import { trafficView } from '@/lib/views/traffic';
import { treeView } from '@/lib/views/tree';
import type { Database } from '@/proxy/core/store/database';
import { recordingInfo } from '@/proxy/core/store/recordings';
import { bufferOf } from '@/proxy/core/threads/large';
import { listedView, recordingsView } from './list-views';
import type { OpenRecordings } from './open-recordings';
import type { RuleRunner } from './rule-runner';

/** The page holds no more than this of one value. Larger ones are read in windows or downloaded. */
const MAX_VALUE_BYTES = 20_000_000;

export const bytesAt = (source: Source, body: BodyRef): Uint8Array =>
  (body.path ? requireNode(source, body) : source.frame(body.seq)).bytes;

/** The bytes of a value that the page is to hold whole. */
export function bytesForPage(source: Source, body: BodyRef): Uint8Array {
  const bytes = bytesAt(source, body);
  if (bytes.length <= MAX_VALUE_BYTES) return bytes;
  throw new Error(`This value is ${formatSize(bytes.length)}, more than the page holds (20 MB). Download it instead.`);
}

function callAt(source: Source, seq: number | undefined): CallView | undefined {
  const call = source.timeline.callOf(seq);
  return call && callView(source, call);
}

/** The views that every recording has. */
export function coreViews(db: Database, openRecordings: OpenRecordings, ruleRunner: RuleRunner): Routes {
  const selections = new Selections();
  const open = ({ recording }: { recording: string }): Source => openRecordings.open(recording);
  const nodeOf = (body: BodyRef): JsonNode => requireNode(open(body), body);
  const bytesOf = (body: BodyRef): Uint8Array => bytesAt(open(body), body);
  /** A frame that is not JSON is compared as one string. */
  const comparable = (body: BodyRef): JsonNode =>
    nodeAt(open(body), body) ?? parseJson(JSON.stringify(textOf(open(body), body)));

  return viewRoutes(viewInputs, {
    recordings: (input) => recordingsView(db, input),
    listed: (input) => listedView(db, input),
    summary: (input) => summaryOf(open(input)),
    overview: (input) => overviewOf(open(input)),
    auth: (input) => authView(open(input)),
    catalog: (input) => partOf(catalogView(open(input), input.kind), input.part),
    runs(input) {
      const isOwn = (subject: string): boolean =>
        input.subject.includes(subject) || Boolean(input.template && matchTemplate(input.template, subject));
      const runs = runsOf(open(input), input.method, isOwn);
      // The frame that a link names may be of another item, in the recording that began with a restart of Loupe.
      const selected = open(input).timeline.callOf(input.selected);
      const isOfItem = selected?.method === input.method && isOwn(selected.subject ?? '');
      return { runs, call: callAt(open(input), isOfItem ? input.selected : runs[0]?.seq) };
    },
    async call(input) {
      const call = callAt(await openRecordings.upTo(input.recording, input.seq), input.seq);
      if (!call) throw new Error(`Frame ${input.seq} is not part of a call.`);
      return call;
    },
    contents: (body) => contentsOf(nodeOf(body), (node) => ({ ...body, path: node.path })),
    value({ body, as }) {
      const bytes = bytesForPage(open(body), body);
      return {
        text:
          as === 'json' ? decode(bytes) : as === 'text' ? textOf(open(body), body) : bufferOf(bytes).toString('base64'),
      };
    },
    tree: ({ body, toggled, ...window }) => treeView(nodeOf(body), toggled, window),
    table: ({ body, ...window }) => tableView(nodeOf(body), window),
    text: ({ body, ...query }) => textView(open(body), body, query),
    hex: ({ body, ...window }) => hexView(bytesOf(body), window),
    diff: ({ before, after }) => diffJsonByLine(comparable(before), comparable(after)),
    traffic(input) {
      const sources = input.recordings.map((id) => openRecordings.open(id));
      return trafficView(sources, selections.select(sources, input), input);
    },
    stats: ({ recordings, filter }) =>
      statsView(
        selections.select(
          recordings.map((id) => openRecordings.open(id)),
          { grain: 'calls', filter },
        ),
      ),
    known({ recordings }) {
      const sources = recordings.map((id) => openRecordings.open(id));
      const distinct = (of: (source: Source) => string[]): string[] =>
        [...new Set(sources.flatMap(of))].filter(Boolean).sort().slice(0, 1000);
      return {
        method: distinct(({ timeline }) => timeline.methods),
        tool: distinct(({ timeline }) => [...(timeline.runs.get('tools/call')?.keys() ?? [])]),
        server: distinct(({ name }) => [name]),
      };
    },
    findings({ recording: id, ...query }) {
      const recording = openRecordings.open(id);
      ruleRunner.loadMutes(recording);
      const stored = recordingInfo(db, id).frames;
      return findingsView(recording, query, { stored, isWorking: ruleRunner.isPending(recording) });
    },
    marks: (input) => itemMarks(open(input), input.kind),
    detail: async (input) => detailView(await openRecordings.upTo(input.recording, input.seq), input.seq),
  });
}
