import { workerData } from 'node:worker_threads';
import { VALIDATION_DEADLINE_MS } from '@/lib/base/limits';
import type { Job } from '@/lib/findings/backlog';
import type { Previous } from '@/lib/findings/compare';
import { checkDeeply, type DeepCheckOptions, type DeepResult } from '@/lib/findings/deep-check';
import type { Frame } from '@/lib/recording/frame';
import { unpack } from '@/proxy/core/store/block';
import { Database } from '@/proxy/core/store/database';
import { blockAt } from '@/proxy/core/store/recordings';
import { withDeadline } from '@/proxy/core/threads/deadline';
import { lowerPriority } from '@/proxy/core/threads/priority';
import { serve } from '@/proxy/core/threads/thread';
import { previousLists, type ServerFacts } from './previous-lists';
import { sdkFor } from './sdk-schemas';

const { home, background } = workerData as { home: string; background: boolean };
const db = new Database(home);
if (background) lowerPriority();

/** A large message gets a millisecond more for each of this many bytes. */
const BYTES_PER_MS = 1000;
const SMALL_BYTES = 50_000;

const guard = (work: () => void, bytes: number): void =>
  withDeadline(work, VALIDATION_DEADLINE_MS + bytes / BYTES_PER_MS, "they ran past Loupe's time limit.");
const unguarded = (work: () => void): void => work();

interface Loaded {
  job: Job;
  frame: Frame;
  sdk: DeepCheckOptions['sdk'];
}

async function load(recording: string, jobs: Job[]): Promise<Loaded[]> {
  const loaded: Loaded[] = [];
  const sdks = new Map<Job['revision'], DeepCheckOptions['sdk']>();
  let frames: Frame[] = [];
  const frameAt = (seq: number): Frame | undefined => frames[seq - (frames[0]?.seq ?? 0)];
  for (const job of jobs) {
    const block = frameAt(job.seq) ? undefined : blockAt(db, recording, job.seq);
    if (block) frames = unpack(block);
    const frame = frameAt(job.seq);
    if (!frame) throw new Error(`Frame ${job.seq} is not in the store.`);
    if (!sdks.has(job.revision)) sdks.set(job.revision, await sdkFor(job.revision));
    loaded.push({ job, frame, sdk: sdks.get(job.revision) });
  }
  return loaded;
}

const api = {
  async examine(recording: string, jobs: Job[], imported: boolean): Promise<DeepResult> {
    const loaded = await load(recording, jobs);
    const results: DeepResult[] = [];
    const checkNext = (within: DeepCheckOptions['guard']): void => {
      const { job, frame, sdk } = loaded[results.length] as Loaded;
      results.push(checkDeeply(frame, job, { sdk, guard: within, imported }));
    };
    const isNextSmall = (): boolean => (loaded[results.length]?.frame.bytes.length ?? SMALL_BYTES) < SMALL_BYTES;
    while (results.length < loaded.length) {
      // Setting a deadline costs more than checking a small message, so a run of them shares one.
      try {
        guard(() => {
          while (isNextSmall()) checkNext(unguarded);
        }, 0);
      } catch {
        // The message that was interrupted gets deadlines of its own below.
      }
      if (results.length < loaded.length) checkNext(guard);
    }
    return { found: results.flatMap(({ found }) => found), unchecked: results.flatMap(({ unchecked }) => unchecked) };
  },
  previous: (recording: string, identity: ServerFacts): Previous => previousLists(db, recording, identity),
};

export type RulesApi = typeof api;
serve(api);
