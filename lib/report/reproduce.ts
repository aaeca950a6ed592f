import { parseJson } from '@/lib/base/json/node';
import { messageOf } from '@/lib/base/problem';
import { DEFAULT_TIMEOUT_SECONDS, type ServerConfig } from '@/lib/config/server';
import { isRevision } from '@/lib/protocol/revisions';
import { asLoupe, hasLoupeCommand } from '@/lib/traffic/as-loupe';
import { type Command, commandLine } from '@/lib/traffic/command-line';
import type { Source } from '@/lib/views/source';
import type { ReportChoice } from './api';
import type { ConnectionFacts } from './connection-facts';
import { type Mask, maskedJson } from './evidence';
import { codeBlock } from './markdown';
import { type Action, actionsFor } from './repeat';
import type { Subject } from './subject';

/** With the rest, this keeps a report under the 65,536 characters of a GitHub issue. */
const MAX_COMMAND_LENGTH = 20_000;

interface Reproduced {
  source: Source;
  subject: Subject;
  facts: ConnectionFacts;
  /** A masked config, or else the recording's target. */
  server: ServerConfig | string;
  /** The `-e` and `--header` options that the recording shows, where Loupe was the client. */
  settings?: string[];
  choice: ReportChoice;
  mask: Mask;
}

/** The options that the recording shows, where there is no config to take them from. */
function recordedOptions({ start, transport, revision, isPinned }: ConnectionFacts): string[] {
  return [
    ...(start ? ['--cwd', start.cwd] : []),
    ...(transport === 'sse' ? ['--transport', transport] : []),
    ...(isPinned && isRevision(revision) ? ['--protocol', revision] : []),
  ];
}

/** A call that timed out may have had a limit of its own, as a case of Explore does. */
function timeoutOf({ source, subject: { call }, server }: Reproduced): number | undefined {
  if (call?.status !== 'timeout' || !call.end) return undefined;
  const { mono } = source.timeline;
  const seconds = Math.max(1, Math.round((mono.get(call.end) - mono.get(call.seq)) / 1000));
  return seconds < ((typeof server === 'string' ? undefined : server.timeout) ?? DEFAULT_TIMEOUT_SECONDS)
    ? seconds
    : undefined;
}

function commandFor(action: Action, given: Reproduced): Command {
  const { source, subject, facts, settings, mask } = given;
  const own = action.note ? [action.note] : [];
  if ('words' in action && action.isAlone) return { argv: ['mcp-loupe', ...action.words], notes: own };
  const request = 'request' in action && subject.call ? maskedJson(source, subject.call.seq, mask) : undefined;
  const timeout = request && timeoutOf(given);
  const server = timeout && typeof given.server !== 'string' ? { ...given.server, timeout } : given.server;
  const { argv, notes } = asLoupe(request ?? parseJson('{"method":"tools/list"}'), server);
  if (typeof server === 'string')
    argv.splice(
      3,
      0,
      ...(settings ?? []),
      ...recordedOptions(facts),
      ...(timeout ? ['--timeout', String(timeout)] : []),
    );
  if ('words' in action) argv.splice(1, 2, ...action.words);
  const { repeat } = given.choice;
  // `load` sends no _meta.
  if (repeat && argv[1] === 'call' && !argv.includes('--meta'))
    argv.splice(1, 1, 'load', '--calls', String(repeat.calls), '--concurrency', String(repeat.concurrency));
  return { argv, notes: [...own, ...(typeof server === 'string' && settings ? [] : notes)] };
}

function commandsFor(given: Reproduced): Command[] {
  const { source, subject, choice, server } = given;
  const { call } = subject;
  const isSendable =
    call?.direction === 'out' && hasLoupeCommand(call.method) && source.timeline.kindOf(call.seq) === 'request';
  const endpoint = typeof server === 'string' ? server : (server.url ?? '');
  const build = typeof server === 'string' ? undefined : server.build;
  return actionsFor(source, subject, choice, { isSendable, endpoint, build }).map((action) =>
    commandFor(action, given),
  );
}

/** The commands that make it happen again, or why there are none. */
export function reproduction(given: Reproduced): string[] {
  const { subject, choice, mask } = given;
  try {
    const commands = commandsFor(given);
    if (commands.length === 0) return ['No command is known to reproduce this. The frames below show what happened.'];
    const lines = commands.map(({ argv }) => commandLine(argv.map(mask), choice.shell));
    const text = lines.map((line) => line.text).join('\n');
    if (text.length > MAX_COMMAND_LENGTH)
      return [
        'The request is too long for a report. Attach the file from `mcp-loupe export`, which `mcp-loupe replay` sends again.',
      ];
    const names = lines.flatMap(({ variables }) => [...variables.values()].map((name) => `\`${name}\``)).join(', ');
    const said = [
      names && `Some values are left out. Set ${names} first.`,
      subject.kind === 'finding' &&
        subject.finding.fault === 'host' &&
        "The fault is the host's, so Loupe's own client may not show it.",
      ...commands.flatMap(({ notes }) => notes),
    ];
    return [codeBlock(text, choice.shell === 'posix' ? 'sh' : 'powershell'), said.filter(Boolean).join(' ')];
  } catch (error) {
    return ['No command could be made.', codeBlock(mask(messageOf(error)).slice(0, 300))];
  }
}
