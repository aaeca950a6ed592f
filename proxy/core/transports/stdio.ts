import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { formatDuration } from '@/lib/base/format';
import { MAX_MESSAGE_BYTES, TOO_LARGE } from '@/lib/base/limits';
import { type Problem, ProblemError } from '@/lib/base/problem';
import type { ServerConfig } from '@/lib/config/server';
import { CONTENT_LENGTH, type ForeignFraming } from '@/lib/protocol/foreign-framing';
import { LARGE_BYTES } from '@/proxy/core/threads/large';
import { ActiveTimer } from './active-timer';
import { causeOf } from './causes';
import type { FailedStart } from './causes/cause';
import { exitProblem } from './exit-problem';
import { LastWords } from './last-words';
import { launchProblem } from './launch';
import { LineSplitter } from './lines';
import { endTree, startTree } from './process-tree';
import { startOf } from './started';
import { StderrLines } from './stderr-lines';
import { environmentFor, launcherVariables } from './system/environment';
import { type Outgoing, pauseWhileStoreIsBehind, type Transport, type Wire } from './transport';

const QUOTED_BYTES = 500;
const IDLE_MS = 500;
const PIPE_GRACE_MS = 1000;
const NEVER_WROTE =
  'It has written nothing at all. It may still be starting or downloading, may not flush stdout, or may not be a stdio server.';
const ANSWERED_AT_CLOSE = {
  message: 'The server did not answer within the timeout, and wrote its reply only once its input was closed.',
  hint: 'It must read stdin by the line and flush stdout after each message; for Python, set PYTHONUNBUFFERED=1. If it is only slow to start, raise the timeout.',
};

export class StdioTransport implements Transport {
  readonly name = 'stdio';
  private child?: ChildProcessWithoutNullStreams;
  private ending?: Promise<void>;
  private drained?: Promise<unknown>;
  private startedAt = 0;
  private readonly words = new LastWords();
  /** How many bytes of an oversized line have been discarded so far. */
  private skipped = 0;
  private idle?: ActiveTimer;
  private readonly stdout = new LineSplitter((line) => {
    this.words.addStdout(line);
    this.wire.receive(line);
  });
  private readonly stderr: StderrLines;

  constructor(
    private readonly config: ServerConfig,
    private readonly wire: Wire,
  ) {
    this.stderr = new StderrLines(wire, (line) => {
      wire.record('stderr', 'in', line);
      this.words.addStderr(line);
    });
  }

  get pid(): number | undefined {
    return this.child?.pid;
  }

  async open(): Promise<void> {
    const { command = '', args } = this.config;
    const { cwd } = this;
    const cannotLaunch = (error: unknown): Problem => launchProblem(error as NodeJS.ErrnoException, this.config, cwd);
    let child: ChildProcessWithoutNullStreams;
    try {
      child = startTree(this.config, cwd) as ChildProcessWithoutNullStreams;
      if (child.pid === undefined) await once(child, 'spawn');
    } catch (error) {
      throw new ProblemError(cannotLaunch(error));
    }
    const pid = child.pid as number;
    this.child = child;
    this.startedAt = performance.now();
    this.wire.event({
      event: 'spawned',
      message: `Started process ${pid}: ${[command, ...args].join(' ')}`,
      pid,
      ...startOf(this.config, cwd, environmentFor(this.config)),
    });
    const passed = launcherVariables(this.config);
    if (passed.length > 0)
      this.wire.event({ event: 'note', message: `Passed on to the launcher: ${passed.join(', ')}.` });
    this.drained = new Promise((done) => child.once('close', done));
    this.idle = new ActiveTimer(
      IDLE_MS,
      () => this.onIdle(),
      () => this.wire.pressure !== undefined,
    );
    // Ignore errors from writing to a dead process. Its exit is reported, with more detail.
    child.stdin.on('error', () => {});
    child.stdout.on('data', (chunk: Buffer) => this.onStdout(chunk, child));
    child.stderr.on('data', (chunk: Buffer) => this.onStderr(chunk, child));
    // On Windows a missing command is reported only after the spawn, when cmd.exe fails.
    child.on('error', (error) => this.wire.closed(cannotLaunch(error)));
    child.once('exit', async () => {
      if (this.ending) return;
      const ranFor = formatDuration(performance.now() - this.startedAt);
      await this.close();
      const start = this.failedStart({ code: child.exitCode, signal: child.signalCode });
      this.wire.closed(exitProblem(start, this.words, `${this.exitDescription} after ${ranFor}`));
    });
  }

  async send({ bytes }: Outgoing): Promise<void> {
    this.child?.stdin.write(Buffer.concat([bytes, Buffer.of(10)]));
  }

  explainSilence(): Partial<Problem> {
    const { evidence, hasSpoken } = this.words;
    const isMessage = /^\s*[[{]\s*["{]|"jsonrpc"/.test(this.stdout.peek(QUOTED_BYTES).toString());
    const cause = hasSpoken || isMessage ? undefined : causeOf(this.failedStart());
    if (cause) return { ...cause, evidence };
    if (this.stdout.held > 0) return this.unfinishedLine;
    return hasSpoken || evidence ? { evidence } : { hint: NEVER_WROTE };
  }

  async explainByClosing(): Promise<Pick<Problem, 'message' | 'hint'> | undefined> {
    const wasSilent = !this.words.hasSpoken && this.stdout.held === 0;
    await this.close();
    return wasSilent && this.words.hasSpoken ? ANSWERED_AT_CLOSE : undefined;
  }

  close(): Promise<void> {
    this.ending ??= this.end();
    return this.ending;
  }

  private async end(): Promise<void> {
    const { child } = this;
    if (!child) return;
    const signal = await endTree(child);
    for (const stream of [child.stdout, child.stderr]) stream.resume();
    await Promise.race([this.drained, delay(PIPE_GRACE_MS, undefined, { ref: false })]);
    for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
    this.idle?.stop();
    this.stdout.flush();
    this.stderr.end();
    const forced = signal ? ` Its process tree had to be ended with ${signal}.` : '';
    this.wire.event({
      event: 'exited',
      message: `Process ${child.pid} ${this.exitDescription}.${forced}`,
      code: child.exitCode,
      signal: child.signalCode,
    });
  }

  private get exitDescription(): string {
    return this.child?.signalCode
      ? `was ended by ${this.child.signalCode}`
      : `exited with code ${this.child?.exitCode}`;
  }

  private get cwd(): string {
    return resolve(this.config.cwd ?? '.');
  }

  private get unfinishedLine(): Pick<Problem, 'hint' | 'evidence'> {
    return {
      hint: 'This is on stdout with no newline after it. Every message must end with one.',
      evidence: this.stdout.peek(QUOTED_BYTES).toString(),
    };
  }

  private failedStart(exit?: FailedStart['exit']): FailedStart {
    const output = this.words.all(this.stdout.peek(QUOTED_BYTES));
    return { config: this.config, cwd: this.cwd, output, pid: this.pid, exit };
  }

  private framingProblem(framing: ForeignFraming): Problem {
    return { code: 'wrong-framing', fault: 'server', ...framing, evidence: this.words.evidence };
  }

  private onStdout(chunk: Buffer, child: ChildProcessWithoutNullStreams): void {
    const lineEnd = this.skipped > 0 || this.stdout.held + chunk.length > MAX_MESSAGE_BYTES ? chunk.indexOf(10) : 0;
    if (this.skipped === 0 && this.stdout.held + (lineEnd === -1 ? chunk.length : lineEnd) > MAX_MESSAGE_BYTES) {
      const problem = {
        ...TOO_LARGE,
        hint: 'The line was passed over. This is how it began.',
        evidence: this.stdout.peek(QUOTED_BYTES).toString(),
      };
      this.skipped = this.stdout.take().length;
      this.wire.event({ event: 'note', message: problem.message, problem });
      this.wire.fail(undefined, problem);
    }
    if (this.skipped === 0) this.stdout.feed(chunk);
    else if (lineEnd !== -1) {
      this.skipped = 0;
      this.stdout.feed(chunk.subarray(lineEnd + 1));
    } else {
      this.skipped += chunk.length;
      if (this.skipped < 4 * MAX_MESSAGE_BYTES) return;
      child.stdout.destroy();
      this.wire.closed({ ...TOO_LARGE, hint: 'The line had not ended after 1 GB, so the server was stopped.' });
    }
    this.afterChunk(child.stdout);
  }

  private onStderr(chunk: Buffer, child: ChildProcessWithoutNullStreams): void {
    this.stderr.feed(chunk);
    this.afterChunk(child.stderr);
  }

  private afterChunk(stream: NodeJS.ReadableStream): void {
    if (this.ending) return;
    this.idle?.restart();
    pauseWhileStoreIsBehind(this.wire, stream);
  }

  private onIdle(): void {
    this.stderr.showUnfinished();
    const { framing } = this.words;
    // With a newline after each message, a Content-Length header is only a stray line, and the messages get through.
    if (framing && !this.words.hasSpoken && (framing !== CONTENT_LENGTH || this.stdout.held > 0)) {
      this.wire.closed(this.framingProblem(framing));
      return;
    }
    if (this.stdout.held === 0) return;
    if (this.stdout.held < LARGE_BYTES) this.wire.reportUnterminated(this.stdout.peek(this.stdout.held));
    const message = `${this.stdout.held} bytes are waiting on stdout with no newline after them.`;
    this.wire.event({
      event: 'note',
      message,
      problem: { code: 'no-newline', fault: 'server', message, ...this.unfinishedLine },
    });
  }
}
