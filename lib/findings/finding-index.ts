import { Column } from '@/lib/recording/column';
import { type Finding, findingOf, type Site } from '@/lib/rules/finding';
import type { Hit, RuleInfo } from '@/lib/rules/rule';
import { type Severity, worseOf } from '@/lib/rules/severity';
import { type SpecPages, specLink } from '@/lib/rules/spec';

/**
 * Past these limits, a rule's further findings are folded into one. The limit for items is higher, since lists can be
 * long.
 */
const MAX_PER_RULE = 100;
const MAX_ITEMS_PER_RULE = 10_000;

interface Entry {
  id: number;
  finding: Finding;
  /** The last traffic row that was marked with this finding. */
  row: number;
}

export const foldKey = (hit: Hit, { item, subject }: Site): string => {
  const about = hit.about?.item ?? item;
  return `${about ? `${about.kind} ${about.key}` : (subject ?? '')}\n${hit.key ?? ''}`;
};

/** A recording's findings, with repeats folded, and the frames that each is on. */
export class FindingIndex {
  version = 0;
  /** The first frame of the latest Connect. */
  since = 0;
  private readonly rules = new Map<string, Map<string, Entry>>();
  private entries = 0;
  private readonly early: [Finding, SpecPages][] = [];
  /**
   * A frame's findings are a linked list whose links are shared between frames, so a flood of faults costs one number
   * per frame.
   */
  private readonly links: { entry: Entry; rest: number }[] = [];
  private readonly linkIndex = new Map<number, number>();
  private readonly marks = { frames: new Column(Uint32Array), calls: new Column(Uint32Array) };

  /** `rows` has the top-level row of each frame. */
  constructor(private readonly rows: Column<Uint32Array>) {}

  hit(rule: RuleInfo, hit: Hit, site: Site): void {
    const seq = hit.about?.seq ?? site.seq;
    const make = (): Finding => {
      const finding = findingOf(rule, hit, site);
      if (!site.revision && rule.spec && this.early.length < MAX_PER_RULE) this.early.push([finding, rule.spec]);
      return finding;
    };
    const kind = { rule: rule.name, severity: hit.severity ?? rule.severity };
    this.add(kind, foldKey(hit, site), seq, Boolean(hit.about?.item ?? site.item), make);
  }

  /** Points the specification links of findings from the handshake at the revision that was agreed. */
  agreed(revision: string): void {
    for (const [finding, spec] of this.early.splice(0)) finding.link = specLink(spec, revision);
  }

  /** `make` is only called for a first occurrence, which keeps repeats cheap. */
  add(
    { rule, severity }: { rule: string; severity: Severity },
    key: string,
    seq: number,
    ofItem: boolean,
    make: () => Finding,
  ): void {
    const entries = this.rules.get(rule) ?? new Map<string, Entry>();
    if (entries.size === 0) this.rules.set(rule, entries);
    const isFull = !entries.has(key) && entries.size >= (ofItem ? MAX_ITEMS_PER_RULE : MAX_PER_RULE);
    let entry = entries.get(isFull ? '' : key);
    if (!entry) {
      entry = { id: ++this.entries, finding: make(), row: 0 };
      entries.set(isFull ? '' : key, entry);
    } else {
      const { finding } = entry;
      // A new listing or connection starts the count afresh, with evidence from the server as it is now.
      const isAnew = ofItem ? seq > finding.lastFrame : seq >= this.since && finding.lastFrame < this.since;
      if (isAnew) entry.finding = make();
      // A milder first occurrence must not hide a worse one.
      else if (worseOf(finding.severity, severity) !== finding.severity)
        entry.finding = Object.assign(make(), { count: finding.count + 1 });
      else {
        finding.count++;
        finding.lastFrame = Math.max(seq, finding.lastFrame);
      }
    }
    this.version++;
    if (this.links[this.marks.frames.get(seq) - 1]?.entry !== entry) this.mark(this.marks.frames, seq, entry);
    const row = this.rows.get(seq);
    if (entry.row !== row) this.mark(this.marks.calls, row, entry);
    entry.row = row;
  }

  *[Symbol.iterator](): Iterator<Finding> {
    for (const entries of this.rules.values()) for (const { finding } of entries.values()) yield finding;
  }

  /** The findings on a frame or, with the grain `calls`, on any frame of its row. */
  on(seq: number, grain: 'calls' | 'frames'): Finding[] {
    let link = this.links[this.marks[grain].get(seq) - 1];
    if (!link) return [];
    const found = new Set<Finding>();
    for (; link; link = this.links[link.rest - 1]) found.add(link.entry.finding);
    return [...found].reverse();
  }

  private mark(column: Column<Uint32Array>, seq: number, entry: Entry): void {
    const rest = column.get(seq);
    const key = rest * 2 ** 21 + entry.id;
    let link = this.linkIndex.get(key);
    if (!link) {
      link = this.links.push({ entry, rest });
      this.linkIndex.set(key, link);
    }
    column.set(seq, link);
  }
}
