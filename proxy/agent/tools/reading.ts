import * as z from 'zod';
import { plural } from '@/lib/base/format';
import { HOST_IDS } from '@/lib/config/host-ids';
import { isSameServer } from '@/lib/config/identity';
import { clipped } from '@/lib/rules/rule';
import { pageOf } from '@/proxy/agent/reading/answer';
import { oneLine } from '@/proxy/core/cli/terminal';
import { type AnyTool, offset, READS, recording, server, tool, wholeNumber } from './tool';

const RECORDINGS_SHOWN = 10;

const servers = tool({
  name: 'servers',
  description:
    "List the MCP servers that you may use, with their state, and the latest recordings that you may read, a tapped host's included.",
  inputSchema: z.strictObject({
    before: z.string().optional().describe("A recording's id, to list the older ones."),
    offset,
  }),
  annotations: READS,
  async run({ before, offset }, workspace, signal) {
    const { servers, recordings: shown, total, older } = await workspace.survey(before, RECORDINGS_SHOWN, signal);
    const lines = await workspace.reader.call('mask', [
      ...servers.map(({ name, status, target }) => `server ${JSON.stringify(name)}, ${status}: ${target}`),
      ...shown.map((info) => {
        const owner = servers.find(({ identity }) => isSameServer(identity, info))?.name;
        const of = info.source === 'tap' ? `tapped, ${info.name}` : `of ${JSON.stringify(owner)}`;
        return `recording ${info.id}, ${plural(info.frames, 'frame')}${info.live ? ', live' : ''}, ${of}`;
      }),
    ]);
    const { quotes, next } = pageOf(lines.map((line) => clipped(oneLine(line), 300)).join('\n'), offset);
    const page = workspace.sharing.isShared ? "The user's page shares these connections." : 'No page is running.';
    return {
      says: `${plural(servers.length, 'server')} and ${plural(total, 'recording')}, newest first. ${page}`,
      quotes,
      next: next ?? (older > 0 ? `For older recordings, repeat this with before "${shown.at(-1)?.id}".` : undefined),
    };
  },
});

const findings = tool({
  name: 'findings',
  description:
    "What Loupe's rules find wrong in the recorded traffic and definitions of the server under test, worst first, each with its frame and a fix. It sends nothing, so make your calls first.",
  inputSchema: z.strictObject({ server, recording, offset }),
  annotations: READS,
  async run({ offset, ...where }, workspace, signal) {
    return workspace.reader.call('findings', (await workspace.locate(where, signal)).info.id, offset);
  },
});

const traffic = tool({
  name: 'traffic',
  description:
    'The latest recorded calls, stderr and events, a line each, with who sent each: [agent] is you, [user] the person at the page, [host] a tapped host.',
  inputSchema: z.strictObject({
    server,
    recording,
    filter: z
      .string()
      .refine((text) => text.length <= 2000, 'A filter has at most 2,000 characters.')
      .optional()
      .describe(
        'Terms that must all hold: status:error, tool:NAME, method:tools/*, kind:stderr, dir:in, duration:>500ms, size:>1mb, or any text. A leading - negates one.',
      ),
    grain: z.enum(['calls', 'frames']).optional().describe('A row for each call, the default, or for each frame.'),
    before: wholeNumber.optional().describe('Only the rows before this frame.'),
  }),
  annotations: READS,
  async run({ server, recording, ...query }, workspace, signal) {
    return workspace.reader.call('traffic', (await workspace.locate({ server, recording }, signal)).info.id, query);
  },
});

const frame = tool({
  name: 'frame',
  description: 'The text of one recorded frame as it crossed the wire: a message, a line of stderr or an HTTP head.',
  inputSchema: z.strictObject({
    server,
    recording,
    frame: wholeNumber.describe('Its number, from call, traffic or findings.'),
    offset,
  }),
  annotations: READS,
  async run({ frame, offset, ...where }, workspace, signal) {
    return workspace.reader.call('frame', (await workspace.locate(where, signal)).info.id, frame, offset);
  },
});

const preview = tool({
  name: 'preview',
  description:
    "What a host would give its model of the server's recorded tools, or of a call's result: what it renames, changes, cuts or drops, and why. It sends nothing, so connect first.",
  inputSchema: z.strictObject({
    server,
    recording,
    host: z.enum(HOST_IDS).describe('The host.'),
    tool: z.string().optional().describe('A tool, to see its definition as the model gets it.'),
    frame: wholeNumber.optional().describe("A frame of a tool's call, to see its result as the model gets it."),
    server_name: z.string().optional().describe("The server's name in the host's config, which goes into tool names."),
    offset,
  }),
  annotations: READS,
  async run({ server, recording, server_name, ...query }, workspace, signal) {
    const { info } = await workspace.locate({ server, recording }, signal);
    return workspace.reader.call('preview', info.id, { ...query, serverName: server_name?.trim() || info.name });
  },
});

const diff = tool({
  name: 'diff',
  description:
    'Compare two recordings: changed definitions, marked if breaking, and the same calls with other answers. To see what an edit changed: make calls, edit, restart with new_recording, make the same calls, then diff.',
  inputSchema: z.strictObject({
    server,
    before: z.string().optional().describe("The older recording's id. By default, the server's last but one."),
    after: z.string().optional().describe("The newer recording's id. By default, the server's latest."),
    ignore: z.array(z.string()).optional().describe('JSONPaths of values to leave out, such as $..etag.'),
    offset,
  }),
  annotations: READS,
  async run({ server, before, after, ignore = [], offset }, workspace, signal) {
    const { info, earlier } = await workspace.locate({ server, recording: after }, signal);
    const older = before ? (await workspace.locate({ recording: before }, signal)).info : earlier;
    if (!older) throw new Error('There is no earlier recording of this server. Use restart with new_recording.');
    if (older.id === info.id) throw new Error('Both are the same recording. Use restart with new_recording.');
    return workspace.reader.call('diff', older.id, info.id, ignore, offset);
  },
});

/** The tools that only read recordings. */
export const READING_TOOLS: AnyTool[] = [servers, findings, traffic, frame, preview, diff];
