import type { Readable, Writable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import type { Problem } from '@/lib/base/problem';
import { nameOfCommand } from '@/lib/config/name';
import { serverConfig } from '@/lib/config/server';
import { thisMachine } from '@/proxy/core/config/machine';
import { ActiveTimer } from '@/proxy/core/transports/active-timer';
import { LastWords } from '@/proxy/core/transports/last-words';
import { startOf } from '@/proxy/core/transports/started';
import { StderrLines } from '@/proxy/core/transports/stderr-lines';
import type { SpanSettings } from '@/proxy/recordings/span-sender';
import type { Launched, Program } from './launch';
import { pump } from './pump';
import { byLine, Relay } from './relay';
import { Tap } from './tap';
import { TappedConnection } from './tapped-connection';

const IDLE_MS = 500;
const NEWLINE = Buffer.of(10);

/** How the tap should exit, which mirrors how the server did. `message` is set if the server never started. */
export interface Ending {
  code: number | null;
  signal?: NodeJS.Signals | null;
  message?: string;
}

const withoutNewline = (line: Buffer): Buffer => (line.at(-1) === 10 ? line.subarray(0, -1) : line);
const flushed = (stream: Writable): Promise<unknown> => new Promise((done) => stream.write('', done));

/** Relays between this process's stdio and the server's until the server has exited. */
export async function tapStdio(program: Program, launched: Launched, spans?: SpanSettings): Promise<Ending> {
  const { child } = launched;
  const { command = '', args, cwd = process.cwd(), name = nameOfCommand([command, ...args], thisMachine()) } = program;
  const config = serverConfig.parse({ ...program, name, transport: 'stdio' });
  const tap = new Tap({ ...config, savedAs: program.savedAs }, spans);
  const connection = new TappedConnection(tap.newRecording(), config.name);
  const words = new LastWords();
  let hostLeft = false;
  let wasCut = false;
  connection.connecting('stdio', 'A host started the tap.');
  const { pid } = child;
  const start = startOf(config, cwd, config.env);
  const line = [command, ...args].join(' ');
  connection.event(
    pid === undefined
      ? { event: 'unstarted', message: `Could not start: ${line}`, ...start }
      : { event: 'spawned', message: `Started process ${pid}: ${line}`, pid, ...start },
  );

  function passOn(to: Writable, bytes: Uint8Array): void {
    connection.recorder.writeJournal();
    to.write(bytes);
  }

  function messages(direction: 'in' | 'out', to: Writable): Relay {
    const relay: Relay = new Relay(byLine, {
      write: (bytes) => passOn(to, bytes),
      withholds: () => tap.interceptor.isArmed,
      tooLarge: (size) => connection.tooLarge(size),
      unit(line, withheld) {
        const bytes = withoutNewline(line);
        const seq = connection.message(direction, bytes);
        if (direction === 'in' && !words.hasSpoken) words.addStdout(bytes);
        if (!withheld) return;
        tap.interceptor.pass({
          connection,
          direction,
          bytes,
          seq,
          forward: (edited) => relay.send(edited ? Buffer.concat([edited.bytes, NEWLINE]) : line),
          drop: (answer) => answer && (relay === toServer ? toHost : toServer).send(Buffer.concat([answer, NEWLINE])),
          disconnect() {
            wasCut = true;
            child.stdin.end();
            launched.stdout.destroy();
            child.kill('SIGKILL');
          },
        });
      },
    });
    return relay;
  }
  const toServer = messages('out', child.stdin);
  const toHost = messages('in', process.stdout);
  const errors = new StderrLines(connection.recorder, (bytes) => {
    connection.record('stderr', 'in', bytes);
    words.addStderr(bytes);
  });

  let lastDataAt = performance.now();
  function onIdle(): void {
    errors.showUnfinished();
    toServer.release();
    toHost.release();
    if (toHost.size === 0) return;
    const message = `${toHost.size} bytes are waiting on stdout with no newline after them.`;
    const problem: Problem = { code: 'no-newline', fault: 'server', message, evidence: toHost.peek(500).toString() };
    connection.event({ event: 'note', message, problem });
  }
  const idle = new ActiveTimer(IDLE_MS, onIdle, () => launched.stdout.isPaused());

  function read(from: Readable, to: Writable, feed: (chunk: Buffer) => void): Promise<void> {
    // If the receiver has closed its end, close the sender's pipe too, as would happen without the tap.
    to.on('error', () => from.destroy());
    return pump(from, to, connection.recorder, (chunk) => {
      lastDataAt = performance.now();
      idle.restart();
      feed(chunk);
    });
  }

  async function carry(from: Readable, to: Writable, relay: Relay): Promise<void> {
    await read(from, to, (chunk) => relay.feed(chunk));
    relay.release();
    relay.finish();
  }

  async function carryErrors(): Promise<void> {
    await read(launched.stderr, process.stderr, (chunk) => {
      errors.feed(chunk);
      passOn(process.stderr, chunk);
    });
    errors.end();
  }

  await tap.start();
  const outputs = Promise.all([carry(launched.stdout, process.stdout, toHost), carryErrors()]);
  void carry(process.stdin, child.stdin, toServer).then(() => {
    hostLeft = true;
    tap.interceptor.abandon('The host closed its end.');
    child.stdin.end();
  });

  const ending = await launched.ended;
  // A process that the server left behind may keep the pipes open for ever.
  lastDataAt = performance.now();
  const isBusy = (): boolean =>
    performance.now() - lastDataAt < IDLE_MS || launched.stdout.isPaused() || launched.stderr.isPaused();
  while (!(await Promise.race([outputs, delay(IDLE_MS)])) && isBusy());
  tap.interceptor.abandon('The server has ended.');
  toHost.finish();
  errors.end();
  idle.stop();

  const result = await conclude();
  await Promise.all([flushed(process.stdout), flushed(process.stderr), tap.end()]);
  return result;

  /** The causes of a failure load only then, since the host is waiting for the tap to start. */
  async function conclude(): Promise<Ending> {
    if (ending instanceof Error) {
      const { launchProblem } = await import('@/proxy/core/transports/launch');
      const problem = launchProblem(ending, config, cwd);
      connection.close(problem.message, { ...problem, evidence: `Folder: ${cwd}\nPATH: ${config.env.PATH ?? ''}` });
      // The codes that a shell would give.
      return { code: problem.code === 'command-not-found' ? 127 : 126, message: problem.message };
    }
    const { code, signal } = ending;
    const how = signal ? `was ended by ${signal}` : `exited with code ${code}`;
    connection.event({ event: 'exited', message: `Process ${child.pid} ${how}.`, code, signal });
    // A host may close its end while the server is still failing to start.
    const neverStarted = !words.hasSpoken && !!code && words.evidence !== undefined;
    if (wasCut) connection.close('A rule ended the connection.');
    else if (launched.wasSignalled() || (hostLeft && !neverStarted)) connection.close('The host ended the connection.');
    else {
      const launch = { project: cwd, ignored: [], hasAllVariables: true };
      const acting = { host: connection.host ?? 'the host', isReal: true, launch };
      const failed = { config: { ...config, acting }, cwd, output: words.all(Buffer.of()), pid, exit: ending };
      const { exitProblem } = await import('@/proxy/core/transports/exit-problem');
      const problem = exitProblem(failed, words, how);
      connection.close(problem.message, problem);
    }
    return wasCut ? { code: 1 } : ending;
  }
}
