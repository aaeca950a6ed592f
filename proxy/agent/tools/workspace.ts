import type { RecordingInfo } from '@/lib/recording/info';
import type { AgentServer, Done } from '@/proxy/agent/live/operations';
import { choose } from '@/proxy/agent/live/reachable';
import type { Sharing } from '@/proxy/agent/live/sharing';
import type { AgentReader } from '@/proxy/agent/reading/agent-reader';
import type { Answer } from '@/proxy/agent/reading/answer';
import { Thread } from '@/proxy/core/threads/thread';

/** A server's present recording, or any by its id. */
export interface Where {
  server?: string;
  recording?: string;
}

/** `recordings` is one page, newest first, and `older` counts those that follow it. */
interface Survey {
  servers: AgentServer[];
  recordings: RecordingInfo[];
  total: number;
  older: number;
}

/** The servers that an agent may use, and the recordings that it may read. */
export class Workspace {
  readonly reader: Thread<AgentReader>;
  /** The last suite's answer in full, so that turning a page does not run it again. */
  lastSuite?: { path: string; says: string; text: string; isError: boolean };

  constructor(
    home: string,
    readonly sharing: Sharing,
    readonly unmask: string[],
  ) {
    this.reader = new Thread('agent', { workerData: { home, unmask } });
  }

  /** The page begins after the recording `after`, if the agent may read that one. */
  async survey(after: string | undefined, limit: number, signal: AbortSignal): Promise<Survey> {
    const servers = await this.sharing.operate('servers', {}, signal);
    const allowed = servers.map(({ identity }) => identity);
    const [last] = after ? await this.reader.call('recordings', allowed, { id: after, limit: 1 }) : [];
    const recordings = await this.reader.call('recordings', allowed, { before: last?.id, limit });
    const total = await this.reader.call('countRecordings', allowed);
    const left = last ? await this.reader.call('countRecordings', allowed, last.id) : total;
    return { servers, recordings, total, older: left - recordings.length };
  }

  /** The recording that is asked for, and the one of its server before it. */
  async locate(where: Where, signal: AbortSignal): Promise<{ info: RecordingInfo; earlier?: RecordingInfo }> {
    const servers = await this.sharing.operate('servers', {}, signal);
    const allowed = servers.map(({ identity }) => identity);
    const server = where.recording ? undefined : choose(servers, where.server);
    const wanted = where.recording || server?.recording;
    const narrowed = wanted ? { id: wanted } : { of: server?.identity ?? {} };
    const [info] = await this.reader.call('recordings', allowed, { ...narrowed, limit: 1 });
    if (!info)
      throw new Error(
        server
          ? `Nothing has been recorded of ${JSON.stringify(server.name)}. Connect it first.`
          : 'You may read no recording with that id. The servers tool lists them.',
      );
    const [earlier] = await this.reader.call('recordings', allowed, { of: info, before: info.id, limit: 1 });
    return { info, earlier };
  }

  /** The answer to an operation: why nothing was sent, or else what `read` makes of its recording. */
  async tell(done: Done, read: (recording: string) => Promise<Answer>): Promise<Answer> {
    const { server, recording, problem, didConnect } = done;
    const name = JSON.stringify(server);
    if (problem || !recording) {
      const quotes = problem && (await this.reader.call('problem', recording, problem));
      if (problem?.code === 'mask') return { says: 'Nothing was sent.', quotes, isError: true };
      const next = 'The traffic tool has its stderr. Once the cause is mended, use restart.';
      return { says: `${name} is not connected, so no call was sent.`, quotes, next, isError: true };
    }
    const answer = await read(recording);
    return didConnect ? { ...answer, says: `Connected ${name}, recording to ${recording}. ${answer.says}` } : answer;
  }
}
