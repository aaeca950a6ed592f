import fc from 'fast-check';
import { LRUCache } from 'lru-cache';
import { expect, test } from 'vitest';
import { JsonNode } from '@/lib/base/json/node';
import { readMessages } from '@/lib/protocol/message';
import { Column } from '@/lib/recording/column';
import {
  event,
  flat,
  framesOf,
  legacy,
  line,
  listing,
  notifies,
  problem,
  says,
  sends,
  stderr,
  text,
} from '@/lib/recording/fixtures/frames';
import { TextColumn } from '@/lib/recording/text-column';
import { EventProjection } from '@/lib/rules/extensions/events/projection';
import { examine } from '@/lib/schema/validate';
import { callView, runsOf } from '@/lib/views/call';
import { detailView } from '@/lib/views/detail';
import { catalogView, overviewOf, summaryOf } from '@/lib/views/overview';
import { Selections } from '@/lib/views/selection';
import { statsView } from '@/lib/views/stats';
import { trafficView } from '@/lib/views/traffic';
import { sdkFor } from '@/proxy/core/reader/sdk-schemas';
import { compareLists } from './compare';
import { checkDeeply } from './deep-check';
import { FIXTURES } from './fixtures/all';
import { Review } from './review';
import { loadReview, saveReview } from './saved-review';
import { findingsView } from './view';

const SCRIPTS = Object.values(FIXTURES).flat().map(flat);
const FILTERS = [
  '',
  'status:error',
  'status:ok',
  'status:pending',
  'status:late',
  'tool:add',
  'id:1',
  'id:b',
  'method:notifications/*',
  'kind:stderr',
  '-dir:out',
  'size>100',
  'duration>15ms',
];

/** Shares no memory with the review that it came from. */
const reloaded = (review) => loadReview(saveReview(review).map((array) => Reflect.construct(kindOf(array), [array])));
const kindOf = (array) => (array instanceof Uint8Array ? Uint8Array : array.constructor);

function add(review, frames) {
  for (const frame of frames) {
    const reading = frame.channel === 'rpc' ? readMessages(frame.bytes) : undefined;
    review.timeline.add(frame, reading);
    review.add(frame, reading);
    for (const asked of review.takeValuesToCheck()) review.checked(asked, examine(asked.schema, asked.value.text));
    for (const batch of review.takeBatches())
      review.checkedBatch(
        batch,
        batch.values.map((value) => examine(batch.schema, value)),
      );
  }
  return review;
}

async function runDeepRules(review, frames) {
  while (!review.backlog.isEmpty)
    for (const job of review.backlog.next()) {
      const means = { sdk: await sdkFor(job.revision), guard: (work) => work(), imported: false };
      review.examined([job], checkDeeply(frames[job.seq - 1], job, means));
    }
}

/** Everything that a review holds, worked out without the code that saves it. Shared objects are named by number. */
function stateOf(value, seen = new Map()) {
  if (typeof value !== 'object' || value === null) return value;
  // Whether a tool has an outputSchema is told by constants, which need not stay shared.
  if (value.type === 'none') return value;
  if (seen.has(value)) return `object ${seen.get(value)}`;
  seen.set(value, seen.size);
  const each = (items) => [...items].map((item) => stateOf(item, seen));
  if (value instanceof Uint8Array) return value.join();
  if (value instanceof Column) return value.values.slice(0, value.values.findLastIndex(Boolean) + 1).join();
  if (value instanceof TextColumn)
    return Array.from({ length: value.codes.values.findLastIndex(Boolean) + 1 }, (_, seq) => value.get(seq));
  if (value instanceof JsonNode) return value.text;
  if (value instanceof LRUCache) return [value.maxSize, value.calculatedSize, each(value.entries())];
  if (Symbol.iterator in value && /^(Array|Map|Set)$/.test(value.constructor.name)) return each(value);
  const members = Object.entries(value).filter(([key]) => !value.constructor.unsaved?.includes(key));
  return [value.constructor.name, Object.fromEntries(members.map(([key, member]) => [key, stateOf(member, seen)]))];
}

function viewsOf(review, frames) {
  const { timeline } = review;
  const frame = (seq) => frames[seq - 1];
  const reading = (seq) => readMessages(frame(seq).bytes);
  const source = { id: 'r', name: 'r', timeline, review, version: 1, notes: new Map(), frame, reading };
  review.listFindings = compareLists(source, review, {}, []);
  const select = (grain, filter, sort?) => new Selections().select([source], { grain, filter, sort });
  const seqsOf = (selection) => Array.from({ length: selection.length }, (_, index) => selection.at(index).seq);
  const logs = review.projection(EventProjection).logs;
  return {
    summary: summaryOf(source),
    overview: overviewOf(source),
    tools: catalogView(source, 'tools'),
    findings: findingsView(source, { limit: Number.POSITIVE_INFINITY }),
    stats: statsView(select('calls', '')),
    runs: runsOf(source, 'tools/call', () => true),
    calls: [...timeline.calls.bySeq.values()].map((call) => callView(source, call)),
    details: timeline.roots.map((seq) => detailView(source, seq)),
    events: [...logs].map(([name, log]) => [name, log.totals, Array.from(log, (_, index) => log.entry(index))]),
    rows: ['calls', 'frames'].map((grain) => ({
      all: trafficView([source], select(grain, ''), { grain, offset: 0, limit: 1000, expanded: [] }),
      filtered: FILTERS.map((filter) => seqsOf(select(grain, filter))),
      sorted: ['status', 'size', 'method'].map((by) => seqsOf(select(grain, '', { by, descending: true }))),
    })),
  };
}

test("each rule's scripts end in the same state if they are saved and loaded after every frame", () => {
  for (const script of SCRIPTS) {
    const frames = framesOf(script);
    // A few scripts are long, in order to pass a limit.
    const stride = Math.ceil(frames.length / 30) ** 2;
    let review = new Review();
    for (let at = 0; at < frames.length; at += stride) review = reloaded(add(review, frames.slice(at, at + stride)));
    expect(stateOf(review)).toEqual(stateOf(add(new Review(), frames)));
  }
}, 120_000);

const id = fc.constantFrom(1, 2, 3, 'b', 1.5, 1e15);
const origin = fc.constantFrom('user', 'host', 'loupe', 'app');
const stray = fc.oneof(
  fc
    .tuple(id, origin, fc.constantFrom('add', 'sum', '\ud800'))
    .map(([id, origin, name]) =>
      sends({ id, method: 'tools/call', params: { name, _meta: { progressToken: id } } }, { origin }),
    ),
  fc
    .tuple(
      id,
      fc.constantFrom(
        text('3'),
        { isError: true },
        { structuredContent: { n: 'x' } },
        { structuredContent: { n: 1 } },
        {
          task: { taskId: 't', status: 'working' },
        },
      ),
    )
    .map(([id, result]) => says({ id, result })),
  id.map((id) => says({ id, error: { code: -1, message: 'No.' } })),
  id.map((id) => says({ id, method: 'ping' })),
  id.map((requestId) => sends({ method: 'notifications/cancelled', params: { requestId } })),
  fc.tuple(id, fc.nat(5)).map(([progressToken, progress]) => notifies('progress', { progressToken, progress })),
  fc.nat(25).map((count) => Array(count).fill(notifies('message', { level: 'info', data: 'x' }))),
  fc.constantFrom(stderr('oops'), line('{'), line('"jsonrpc": "2.0"'), line('}'), event('closed')),
  fc.nat(3).map((back) => event('abandoned', { status: 'timeout', ...problem('timeout') }, back + 1)),
  fc.constant(listing({}, { name: 'sum', outputSchema: { type: 'object', properties: { n: { type: 'number' } } } })),
);

test('a review that is saved at any point, loaded and continued gives the views, filters and findings of one read through', async () => {
  const part = fc.oneof(
    { arbitrary: stray, weight: 6 },
    fc.constantFrom(...SCRIPTS.filter(({ length }) => length < 40)),
  );
  const stop = fc.record({ share: fc.nat(100), isExamined: fc.boolean() });
  const parts = fc.array(part, { minLength: 5, maxLength: 30, size: 'max' });
  const property = fc.asyncProperty(parts, fc.array(stop, { minLength: 1, maxLength: 3 }), async (script, stops) => {
    const frames = framesOf([legacy(), script]);
    const plain = new Review();
    let saved = new Review();
    for (const { share, isExamined } of [
      ...stops.sort((a, b) => a.share - b.share),
      { share: 100, isExamined: true },
    ]) {
      const next = frames.slice(plain.timeline.count, Math.round((frames.length * share) / 100));
      saved = reloaded(saved);
      for (const review of [plain, saved]) {
        add(review, next);
        if (isExamined) await runDeepRules(review, frames);
      }
    }
    const wanted = JSON.stringify(viewsOf(plain, frames));
    expect(JSON.stringify(viewsOf(saved, frames))).toBe(wanted);
    expect(JSON.stringify(viewsOf(reloaded(saved), frames))).toBe(wanted);
  });
  await fc.assert(property, { seed: 20, numRuns: 40 });
}, 120_000);

test("mutes, and findings that name other servers, are not saved with a recording's review", () => {
  const review = add(new Review(), framesOf(legacy()));
  review.muted = new Set(['stdout-noise']);
  review.listFindings = [{ rule: 'tool-collision', message: 'Another server has it.' }];
  expect(reloaded(review)).toMatchObject({ muted: new Set(), listFindings: [] });
});

test.each([
  ['a function', () => 1],
  ['a WeakMap', new WeakMap()],
  ['a class that is not listed', new (class Stranger {})()],
])('a review that holds %s is refused, since it would come back changed', (_, added) => {
  expect(() => saveReview(Object.assign(new Review(), { added }))).toThrow('cannot be saved');
});
