import { setImmediate as nextTurn } from 'node:timers/promises';
import { Thread } from '@/proxy/core/threads/thread';
import type { Block } from './block';
import { openHome } from './home';
import type { Writer } from './writer';

export type WriterCalls = Pick<Thread<Writer>, 'call'>;

/** Past either of these, writing could hold up the stamping of frames, so the thread takes over. */
const BRIEF_BYTES = 256_000;
const BRIEF_WRITES = 20;

const writers = new Map<string, WriterCalls>();
let isBrief = false;

async function openHere(home: string): Promise<Writer> {
  // The command starts its server first, and the database opens while that loads.
  await nextTurn();
  const [{ Writer }, { Database }] = await Promise.all([import('./writer'), import('./database')]);
  return new Writer(new Database(home));
}

/** Makes the first few small writes on this thread, and hands all later ones to `thread`. */
function hereAtFirst(home: string, thread: WriterCalls): WriterCalls {
  let here: Promise<Writer> | undefined;
  let writes = 0;
  let bytes = 0;
  async function call(name: keyof Writer, ...args: unknown[]): Promise<unknown> {
    if (name === 'append') for (const block of args[1] as Block[]) bytes += block.bytes.length;
    if (++writes > BRIEF_WRITES || bytes > BRIEF_BYTES) return thread.call(name, ...(args as never));
    here ??= openHere(home);
    // The writer uses up what it is given, so it gets a copy here too.
    return Reflect.apply((await here)[name], await here, structuredClone(args));
  }
  return { call } as WriterCalls;
}

/** This process's one writer to a data folder. */
export function writerFor(home: string): WriterCalls {
  let writer = writers.get(home);
  if (!writer) {
    const thread = new Thread<Writer>('writer', { workerData: home });
    writer = isBrief ? hereAtFirst(home, thread) : thread;
    writers.set(home, writer);
  }
  return writer;
}

/** For a command of a few messages, which would spend more on starting the thread than on all its writes. */
export function expectFewWrites(): void {
  isBrief = true;
}

/** Starts the writer thread while the page's code loads. A failure recurs on first use, and is reported then. */
export function startWriterEarly(): void {
  (async () => writerFor(openHome()).call('ready'))().catch(() => {});
}
