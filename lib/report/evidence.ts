import { formatDuration, plural } from '@/lib/base/format';
import { type JsonNode, readJson } from '@/lib/base/json/node';
import { jsonPathOf } from '@/lib/base/json/path';
import { decode, encode } from '@/lib/base/json/utf8';
import type { Frame } from '@/lib/recording/frame';
import { readLifecycle } from '@/lib/recording/lifecycle';
import { isOpening } from '@/lib/recording/negotiation';
import { STDERR_SLACK_MS } from '@/lib/recording/stderr-rows';
import { withoutColours } from '@/lib/views/preview';
import type { Source } from '@/lib/views/source';
import { codeBlock, shortened } from './markdown';
import type { Subject } from './subject';

/** Masks a text for sharing. */
export type Mask = (text: string) => string;

const FIRST_FRAMES = 3;
const LAST_FRAMES = 5;
const FRAME_LENGTH = 2000;
const STDERR_LINES = 30;
const LINE_LENGTH = 300;
const LOOK_BACK = 5000;

export const maskedJson = (source: Source, seq: number, mask: Mask): JsonNode | undefined =>
  readJson(encode(mask(decode(source.frame(seq).bytes))));

/** The frames of the connection that a frame is in, from its start up to that frame. */
function connectionUpTo(source: Source, last: number): number[] {
  const { connection } = source.frame(last);
  const seqs: number[] = [];
  for (let seq = last; seq > Math.max(0, last - LOOK_BACK) && seqs.length < 50; seq--)
    if (source.timeline.kindOf(seq) !== 'stderr' && source.frame(seq).connection === connection) seqs.unshift(seq);
  return seqs;
}

const inOrder = (seqs: (number | undefined)[]): number[] =>
  [...new Set(seqs.flatMap((seq) => seq || []))].sort((a, b) => a - b);

const partnerOf = (source: Source, seq: number): number | undefined =>
  source.timeline.kindOf(seq) === 'http' ? source.frame(seq).cause : source.timeline.partner.get(seq);

/** The request for the document that a flaw is in, and its answer. */
function documentFrames(source: Source, flaw: number): number[] {
  const { timeline } = source;
  const { cause } = source.frame(flaw);
  const row = [...(timeline.children.get(timeline.root.get(flaw)) ?? [])];
  return row.filter((seq) => timeline.kindOf(seq) === 'http' && source.frame(seq).cause === cause);
}

/** The answer in which the server described itself, on the connection that a frame is in. */
function greetingFrame(source: Source, seq: number): number | undefined {
  const { connection } = source.frame(seq);
  return [...source.timeline.calls.bySeq.values()].findLast(
    (call) => call.seq < seq && call.connection === connection && isOpening(call.method) && call.status === 'ok',
  )?.answer?.seq;
}

function findingFrames(
  source: Source,
  { seq, call, finding }: Extract<Subject, { kind: 'finding' }>,
): (number | undefined)[] {
  if (finding.related) return [...finding.related, seq];
  const { channel, bytes } = source.frame(seq);
  if (channel === 'lifecycle' && readLifecycle(bytes).event === 'flaw') {
    const greeting = finding.rule === 'card-disagrees' ? greetingFrame(source, seq) : undefined;
    return [greeting, ...documentFrames(source, seq), seq];
  }
  const partner = partnerOf(source, seq);
  return partner ? [partner, seq] : [call?.seq, seq, call?.end];
}

function framesOf(source: Source, subject: Subject): number[] {
  const { timeline } = source;
  const { seq, call } = subject;
  if (subject.kind === 'nothing') return [];
  if (subject.kind === 'connection') return connectionUpTo(source, seq);
  if (subject.kind === 'finding') return inOrder(findingFrames(source, subject));
  if (subject.kind === 'arrival') return inOrder([seq, partnerOf(source, seq) || call?.seq]);
  // HTTP heads say something only where no answer came.
  const shows = (each: number): boolean =>
    timeline.kindOf(each) !== 'stderr' &&
    timeline.kindOf(each) !== 'app' &&
    (timeline.kindOf(each) !== 'http' || !call?.answer);
  const own = call ? [call.seq, ...(timeline.children.get(call.seq) ?? [])].filter(shows) : [];
  return inOrder([...own, call?.problem?.frame, seq]);
}

/** Of a frame that is too long, the largest part around the finding that fits. */
function partOf(text: string, subject: Subject, seq: number): { text: string; path?: string } {
  const position = subject.kind === 'finding' && seq === subject.seq ? subject.finding.position : undefined;
  let node = position && text.length > FRAME_LENGTH ? readJson(encode(text))?.at(position) : undefined;
  while (node?.parent && node.parent.size <= FRAME_LENGTH) node = node.parent;
  return node?.parent ? { text: node.text, path: jsonPathOf(node.steps) } : { text };
}

function described(frame: Frame, subject: Subject, since: number, mask: Mask): string {
  const { seq, direction, channel, bytes } = frame;
  const whole = channel === 'lifecycle' ? readLifecycle(bytes).message : decode(bytes);
  const { text, path } = partOf(mask(whole), subject, seq);
  const way = { out: 'client → server', in: 'server → client', none: 'event' }[direction];
  const heading = `# Frame ${seq}, ${way}, +${formatDuration(frame.mono - since)}${path ? `, only ${shortened(path, 200)}` : ''}`;
  return `${heading}\n${shortened(text.trimEnd(), FRAME_LENGTH)}`;
}

/** The few frames that show the subject, each in a block of its own, so that none can pose as another. */
export function framesSection(source: Source, subject: Subject, mask: Mask): string[] {
  const all = framesOf(source, subject);
  const leftOut = all.length - FIRST_FRAMES - LAST_FRAMES;
  const shown = leftOut > 0 ? all.toSpliced(FIRST_FRAMES, leftOut) : all;
  const since = source.timeline.mono.get(shown[0] ?? 0);
  const blocks = shown.map((seq) => codeBlock(described(source.frame(seq), subject, since, mask)));
  return leftOut > 0 ? blocks.toSpliced(FIRST_FRAMES, 0, `${plural(leftOut, 'frame')} left out.`) : blocks;
}

/** The last lines of stderr while the call ran or, for a connection, before it ended. */
export function stderrLines(source: Source, subject: Subject, mask: Mask): string[] {
  const { timeline } = source;
  const { call } = subject;
  if (subject.kind === 'nothing' || (subject.kind !== 'connection' && !call)) return [];
  let last = call ? (call.end ?? timeline.count) : subject.seq;
  const { connection } = source.frame(subject.seq);
  const until = timeline.mono.get(last) + STDERR_SLACK_MS;
  while (last < timeline.count && timeline.mono.get(last + 1) <= until) last++;
  const lines: string[] = [];
  for (let seq = last; seq > Math.max(call?.seq ?? 0, last - LOOK_BACK); seq--) {
    const frame = timeline.kindOf(seq) === 'stderr' ? source.frame(seq) : undefined;
    if (!frame || (frame.connection !== connection && frame.connection !== 0)) continue;
    if (lines.length === STDERR_LINES) return ['(earlier lines are left out)', ...lines];
    lines.unshift(shortened(mask(withoutColours(decode(frame.bytes))), LINE_LENGTH));
  }
  return lines;
}
