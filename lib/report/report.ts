import { standardEntry } from '@/lib/config/entry';
import type { ServerConfig } from '@/lib/config/server';
import type { RecordingInfo } from '@/lib/recording/info';
import type { Finding } from '@/lib/rules/finding';
import { maskFor } from '@/lib/secrets/mask';
import type { Source } from '@/lib/views/source';
import { version } from '@/package.json';
import type { ReportChoice } from './api';
import { causeOf, titleOf } from './cause';
import { type ConnectionFacts, connectionFacts } from './connection-facts';
import { framesSection, type Mask, stderrLines } from './evidence';
import { codeBlock, shortened } from './markdown';
import { reproduction } from './reproduce';
import { subjectFor } from './subject';

export interface ReportParts {
  source: Source;
  info: RecordingInfo;
  /** Worst first. */
  findings: Finding[];
  /** The server's settings, masked, if it is still known. */
  config?: ServerConfig;
  /** The Node and the system that Loupe runs on. */
  platform: string;
  /** Whether a server gets this variable without being configured to. */
  isInherited(name: string): boolean;
  mask: Mask;
}

const TEXT_LENGTH = 4000;

function versionsOf(
  { server, client, revision, transport }: ConnectionFacts,
  { platform, info, mask }: ReportParts,
): string {
  const named = (...words: (string | undefined)[]): string =>
    shortened(mask(words.filter(Boolean).join(' ')), 200).replace(/\s+/g, ' ') || 'not known';
  return [
    `Server:    ${named(server?.name, server?.version)}`,
    `Client:    ${named(client?.get('name')?.string, client?.get('version')?.string)}`,
    `Protocol:  ${named(revision ?? 'none agreed', transport && `over ${transport}`)}`,
    `Loupe:     ${version}, on ${platform}${info.source === 'import' ? ' (the recording was imported)' : ''}`,
  ].join('\n');
}

/** A recording has only the names of a server's variables. A host's are too many to tell which of them matter. */
function settingsOf(
  { start, headers }: ConnectionFacts,
  { info, isInherited, mask }: ReportParts,
): string[] | undefined {
  if (info.source === 'tap' || info.source === 'import') return undefined;
  const names = start?.variables?.filter((name) => !isInherited(name)) ?? [];
  return [
    ...names.flatMap((name) => ['-e', `${name}=${maskFor(name)}`]),
    ...headers.flatMap(([name, value]) => ['--header', mask(`${name}: ${value}`)]),
  ];
}

function configOf({ start }: ConnectionFacts, { config, info }: ReportParts): string {
  if (config) return standardEntry(config);
  const { command, args, cwd, variables } = start ?? {};
  return JSON.stringify(start ? { command, args, cwd, variableNames: variables } : { target: info.target }, null, 2);
}

const section = (title: string, blocks: string[]): string[] => (blocks.length > 0 ? [`### ${title}`, ...blocks] : []);

const blockOf = (lines: string[], limit: number): string[] =>
  lines.length > 0 ? [codeBlock(shortened(lines.join('\n'), limit))] : [];

/** Markdown for an issue. All that comes from the recording is masked, and all but plain names is in code blocks. */
export function writeReport(parts: ReportParts, choice: ReportChoice): string {
  const { source, info, findings, config, mask } = parts;
  const subject = subjectFor(source, findings, choice);
  const facts = connectionFacts(source, subject.seq);
  const stderr = stderrLines(source, subject, mask);
  const server = config ?? info.target;
  const blocks = [
    `## ${titleOf(subject, mask)}`,
    ...blockOf(causeOf(source, subject, stderr.length > 0, mask), TEXT_LENGTH),
    ...section(
      'To reproduce',
      subject.kind === 'nothing'
        ? []
        : reproduction({
            source,
            subject,
            facts,
            server,
            settings: settingsOf(facts, parts),
            choice,
            mask,
          }),
    ),
    ...section('Frames', framesSection(source, subject, mask)),
    ...section('Stderr', blockOf(stderr, 3 * TEXT_LENGTH)),
    ...section('Versions', [codeBlock(versionsOf(facts, parts))]),
    ...section('Config', [codeBlock(shortened(mask(configOf(facts, parts)), TEXT_LENGTH), 'json')]),
    ...section('About the recording', blockOf(info.notice ? [mask(info.notice)] : [], 1000)),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
