import { once } from 'node:events';
import { resolve } from 'node:path';
import { formatDuration } from '@/lib/base/format';
import { type Problem, ProblemError, problemOf } from '@/lib/base/problem';
import { splitCommand } from '@/lib/base/shell/split';
import type { ServerConfig } from '@/lib/config/server';
import type { Recording } from '@/proxy/core/store/recorder';
import { recordEvent } from '@/proxy/core/store/recorder';
import { BuildOutput } from '@/proxy/core/transports/build-output';
import { launchProblem } from '@/proxy/core/transports/launch';
import { endTree, startTree } from '@/proxy/core/transports/process-tree';
import { StderrLines } from '@/proxy/core/transports/stderr-lines';

/** The `connection` number of frames that belong to no connection, such as a build's output. */
export const BETWEEN_CONNECTIONS = 0;

/** Runs a server's build command, with no shell, and records its output. Throws a ProblemError if it fails. */
export async function runBuild(server: ServerConfig, recording: Recording, signal: AbortSignal): Promise<void> {
  const note = (message: string, problem?: Problem): void =>
    void recordEvent(recording, BETWEEN_CONNECTIONS, { event: 'note', message, problem });
  const {
    argv: [command = '', ...args],
    env,
  } = splitCommand(server.build ?? '', { windows: process.platform === 'win32' });
  const config = { ...server, command, args, env: { ...server.env, ...env } };
  const cwd = resolve(config.cwd ?? '.');
  const began = performance.now();
  const output = new BuildOutput();
  note(`Building: ${server.build}`);
  try {
    const child = startTree(config, cwd, ['ignore', 'pipe', 'pipe']);
    for (const stream of [child.stdout, child.stderr]) {
      const lines = new StderrLines(recording, (bytes) => {
        recording.record({
          connection: BETWEEN_CONNECTIONS,
          direction: 'in',
          channel: 'stderr',
          origin: 'server',
          bytes,
        });
        output.add(bytes);
      });
      stream?.on('data', (chunk) => lines.feed(chunk)).on('end', () => lines.end());
    }
    const [code, killedBy] = await once(child, 'close', { signal })
      .catch((error) => Promise.reject(signal.aborted ? error : new ProblemError(launchProblem(error, config, cwd))))
      .finally(() => endTree(child));
    if (code !== 0) {
      throw new ProblemError({
        code: 'build',
        fault: 'server',
        message: `The build failed with ${killedBy ?? `code ${code}`}.`,
        evidence: output.evidence,
      });
    }
    note(`Built in ${formatDuration(performance.now() - began)}.`);
  } catch (error) {
    // Drop any offered fix, since it would change the server's command and not the build's.
    const problem = { ...problemOf(error), fix: undefined };
    if (signal.aborted) note('The build was stopped.');
    else note(problem.message, problem);
    throw new ProblemError(problem);
  }
}
