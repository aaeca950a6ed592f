import { jsonPathOf } from '@/lib/base/json/path';
import { HOST_NAMES, type HostId } from '@/lib/config/host-ids';
import type { FindingsView } from '@/lib/findings/view';
import { describeEvidence, type Fact, type Topic, type Treatment } from '@/lib/hosts/fact';
import type { Place } from '@/lib/recording/call';
import { readLifecycle, type Start } from '@/lib/recording/lifecycle';
import type { Finding } from '@/lib/rules/finding';
import { HOST_RULES } from '@/lib/rules/host-rules';
import { clipped } from '@/lib/rules/rule';
import { SEVERITIES, type Severity } from '@/lib/rules/severity';
import { requireNode, type Source } from '@/lib/views/source';
import { PROFILES } from '@/proxy/core/hosts/profiles';
import { unknownAmong } from '@/proxy/core/hosts/profiles/profile';
import { answeredCalls, previewRecordedResult, previewRecordedTools, toolsIn } from './recorded';
import { brokenPaths, relativePathsIn } from './start';

export interface HostsChecked {
  host: HostId;
  /** What could not be checked, since it is not known of the host. */
  unknown: Topic[];
}

/** A second-hand report is not enough to fail a check. */
function severityOf({ effect, evidence }: Fact, { fate }: Treatment): Severity {
  if (fate === 'dropped' && evidence.kind !== 'reported') return 'error';
  return effect === 'loss' ? 'warning' : 'info';
}

interface Spawned {
  seq: number;
  start: Start;
}

function spawnedIn(source: Source): Spawned | undefined {
  const { timeline } = source;
  for (const seq of timeline.negotiation.steps.toReversed()) {
    const event = timeline.kindOf(seq) === 'lifecycle' ? readLifecycle(source.frame(seq).bytes) : undefined;
    if (event?.event === 'spawned') return { seq, start: event };
  }
  return undefined;
}

const pathFindings = (host: HostId, { seq, start }: Spawned): Finding[] =>
  brokenPaths(host, start).map(({ path, message, fix }) => ({
    rule: 'host-breaks-path',
    host,
    severity: 'warning',
    message,
    subject: clipped(path, 200),
    frame: seq,
    fix,
    count: 1,
    lastFrame: seq,
  }));

/** What one host does to a recording's tools and results, or to those at the places that `isWanted` picks. */
export function hostFindings(
  source: Source,
  host: HostId,
  serverName: string,
  isWanted: (place: Place) => boolean = () => true,
): { findings: Finding[]; unknown: Topic[] } {
  const found = new Map<string, Finding>();
  const unknown = new Set(unknownAmong(PROFILES[host], ['names', 'schemas', 'limits']));
  function add(rule: (typeof HOST_RULES)[number]['name'], treatment: Treatment, tool: string, place: Place): void {
    if (!isWanted(place)) return;
    for (const topic of treatment.unknown) unknown.add(topic);
    for (const fact of treatment.facts.filter(({ effect }) => effect)) {
      const key = JSON.stringify([rule, tool, fact.says]);
      const earlier = found.get(key);
      found.set(key, {
        rule,
        host,
        severity: severityOf(fact, treatment),
        message: `${HOST_NAMES[host]}: ${fact.says} (${describeEvidence(fact.evidence)})`,
        subject: clipped(tool, 200),
        item: { kind: 'tools', key: tool },
        frame: earlier?.frame ?? place.seq,
        path: earlier?.path ?? jsonPathOf(requireNode(source, place).steps),
        position: earlier?.position ?? place.path,
        fix: fact.fix ?? '',
        count: (earlier?.count ?? 0) + 1,
        lastFrame: place.seq,
      });
    }
  }
  const previews = previewRecordedTools(source, host, serverName);
  for (const [index, { key, place }] of toolsIn(source).entries()) {
    const preview = previews[index] as Treatment;
    add(preview.fate === 'dropped' ? 'host-drops-tool' : 'host-changes-tool', preview, key, place);
  }
  for (const call of answeredCalls(source).reverse()) {
    if (!isWanted(call.answer as Place)) continue;
    const preview = previewRecordedResult(source, host, serverName, call);
    if (preview) add('host-changes-result', preview, call.subject ?? '', call.answer as Place);
    else unknown.add('results');
  }
  const spawned = spawnedIn(source);
  if (spawned && !PROFILES[host].folder && relativePathsIn(spawned.start).length > 0) unknown.add('folder');
  return {
    findings: [
      ...found.values(),
      ...(spawned && isWanted({ seq: spawned.seq, path: [] }) ? pathFindings(host, spawned) : []),
    ],
    unknown: [...unknown],
  };
}

interface Asked {
  hosts: HostId[];
  serverName: string;
  muted: ReadonlySet<string>;
  /** How many findings of one rule and severity to list. */
  limit: number;
}

/** Adds what these hosts do to a recording's tools and results to its findings. */
export function withHostFindings(
  view: FindingsView,
  source: Source,
  asked: Asked,
): FindingsView & { hosts: HostsChecked[] } {
  const checked = [...new Set(asked.hosts)].map((host) => ({ host, ...hostFindings(source, host, asked.serverName) }));
  const all = checked.flatMap(({ findings }) => findings);
  const counts = { ...view.counts };
  const more = { ...view.more };
  const listed = new Map<string, number>();
  const shown = all.filter(({ rule, severity }) => {
    if (asked.muted.has(rule)) return false;
    const group = `${rule} ${severity}`;
    const count = (listed.get(group) ?? 0) + 1;
    counts[severity]++;
    listed.set(group, count);
    if (count > asked.limit) more[group] = count - asked.limit;
    return count <= asked.limit;
  });
  const rank = ({ earlier, severity }: Finding): number =>
    SEVERITIES.indexOf(severity) + (earlier ? SEVERITIES.length : 0);
  const hidden = HOST_RULES.filter(({ name }) => asked.muted.has(name)).map(({ name: rule }) => ({
    rule,
    count: all.filter((each) => each.rule === rule).length,
  }));
  return {
    ...view,
    findings: [...view.findings, ...shown].sort((a, b) => rank(a) - rank(b)),
    counts,
    more,
    muted: [...view.muted.filter(({ rule }) => !hidden.some((each) => each.rule === rule)), ...hidden],
    hosts: checked.map(({ host, unknown }) => ({ host, unknown })),
  };
}
