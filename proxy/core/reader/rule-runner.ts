import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '@/lib/base/problem';
import { compareLists, type Previous } from '@/lib/findings/compare';
import type { DeepResult } from '@/lib/findings/deep-check';
import { mutedRules, setMuted } from '@/proxy/core/store/mutes';
import { Thread } from '@/proxy/core/threads/thread';
import { isConnecting } from './midway';
import type { OpenRecording } from './open-recording';
import type { RulesApi } from './rules.worker';

/** Lets the page paint what has just arrived before the worker takes a core. */
const HEAD_START_MS = 300;
/** A list with many pages is painted after its last page, so the worker waits up to this many times. */
const MAX_HEAD_STARTS = 6;
/** The worker also waits after a frame of this size. */
const SLOW_PAINT_BYTES = 100_000;
/** A recording that grows by this many frames during HEAD_START_MS is in a flood, which the worker must not slow. */
const FLOOD_FRAMES = 300;
/** In a flood, the worker gets a turn after this many waits, so that findings still appear if the flood never ends. */
const MAX_FLOOD_WAITS = 10;
/** Catching up on this many frames takes seconds, so it waits for a longer pause in the user's calls. */
const LONG_BACKLOG_FRAMES = 100_000;
const LONG_PAUSE_WAITS = 5;
/** How often the page is notified of the rules' progress. */
const PROGRESS_MS = 300;
/** An idle worker gives its memory back. */
const IDLE_MS = 30_000;

interface State {
  working?: Promise<void>;
  /** The version of the recording's catalog that the list rules last saw. */
  compared: number;
  previous?: Previous;
}

/** Waits while the page is busy with new frames. Returns whether they are still pouring in. */
async function yieldToPage({ timeline, review }: OpenRecording): Promise<boolean> {
  for (let waits = 1, quiet = 0; ; waits++) {
    const before = timeline.count;
    await delay(HEAD_START_MS);
    const isFlood = timeline.count - before >= FLOOD_FRAMES;
    quiet = timeline.count === before ? quiet + 1 : 0;
    const isLong = timeline.count - review.backlog.cursor > LONG_BACKLOG_FRAMES && !review.backlog.isEmpty;
    const isBusy = isFlood || (isLong && quiet < LONG_PAUSE_WAITS);
    const isPainting = quiet === 0 && timeline.size.get(timeline.count) >= SLOW_PAINT_BYTES;
    const isAboutToPaint = isPainting || timeline.catalog.isPaging || (quiet < 2 && isConnecting(timeline));
    if (isBusy ? waits >= MAX_FLOOD_WAITS : !isAboutToPaint || waits >= MAX_HEAD_STARTS) return isFlood;
  }
}

/** Runs the deep rules and the list rules on the open recordings. */
export class RuleRunner {
  private readonly worker: Thread<RulesApi>;
  private readonly idle = setTimeout(() => this.rest(), IDLE_MS).unref();
  private readonly states = new Map<OpenRecording, State>();

  constructor(
    private readonly home: string,
    /**
     * Called when a recording's findings change. It is set only for the page, and then the rules run at low priority.
     */
    private readonly tell?: (recording: OpenRecording) => void,
  ) {
    this.worker = new Thread('rules', { workerData: { home, background: !!tell }, idleMs: 10_000 });
  }

  /** Call it when the recording has new frames. It resolves when they have been through all the rules. */
  follow(recording: OpenRecording): Promise<void> {
    let state = this.states.get(recording);
    if (!state) {
      state = { compared: 0 };
      this.states.set(recording, state);
      try {
        this.loadMutes(recording);
      } catch {
        // Ignored here, since the findings view reads the mutes file again and shows the error.
      }
    }
    if (this.hasWork(recording, state)) state.working ??= this.work(recording, state);
    return state.working ?? Promise.resolve();
  }

  isPending(recording: OpenRecording): boolean {
    return this.states.get(recording)?.working !== undefined;
  }

  forget(recording: OpenRecording): void {
    if (this.states.delete(recording)) this.compareAll();
  }

  /** Throws if the file is damaged or newer. */
  loadMutes(recording: OpenRecording): void {
    recording.review.muted = new Set(mutedRules(this.home, recording.info));
  }

  mute({ info }: OpenRecording, rule: string, muted: boolean): void {
    setMuted(this.home, info, rule, muted);
    for (const recording of this.states.keys()) {
      this.loadMutes(recording);
      this.tell?.(recording);
    }
  }

  stop(): Promise<void> {
    return this.worker.stop();
  }

  private rest(): void {
    if (![...this.states.values()].some(({ working }) => working)) void this.stop();
  }

  private hasWork({ review, timeline }: OpenRecording, state: State): boolean {
    return !review.backlog.isEmpty || timeline.catalog.version !== state.compared;
  }

  private async work(recording: OpenRecording, state: State): Promise<void> {
    const { id, timeline } = recording;
    do {
      const isFlood = await (this.tell ? yieldToPage(recording) : delay(0, false));
      if (timeline.catalog.version !== state.compared) {
        state.compared = timeline.catalog.version;
        // If the earlier lists cannot be read, the rules run without them.
        state.previous ??= await this.worker
          .call('previous', id, { name: timeline.negotiation.server?.name, revision: timeline.negotiation.agreed })
          .catch(() => ({}));
        this.compareAll();
      }
      await this.examineBacklog(recording, isFlood);
    } while (this.states.has(recording) && this.hasWork(recording, state));
    state.working = undefined;
    this.idle.refresh();
    this.tell?.(recording);
  }

  /** Checks the backlog until it is empty or new frames arrive, which the page should show first. */
  private async examineBacklog(recording: OpenRecording, isFlood: boolean): Promise<void> {
    const { id, info, review, timeline } = recording;
    const { count } = timeline;
    let notifiedAt = performance.now();
    while (!review.backlog.isEmpty && this.states.has(recording)) {
      const jobs = review.backlog.next();
      const result = await this.worker.call('examine', id, jobs, info.source === 'import').catch(
        (error: unknown): DeepResult => ({
          found: [],
          unchecked: jobs.map(({ seq }) => [seq, `Loupe's rules failed: ${messageOf(error)}`]),
        }),
      );
      review.examined(jobs, result);
      const yields = isFlood || timeline.count > count;
      if (yields || performance.now() - notifiedAt > PROGRESS_MS) {
        notifiedAt = performance.now();
        this.tell?.(recording);
      }
      if (yields) return;
    }
  }

  /** Reruns the list rules for every recording, since one server's list affects the findings of the others. */
  private compareAll(): void {
    const all = [...this.states.keys()];
    for (const [recording, { previous = {} }] of this.states) {
      const { review } = recording;
      const others = all.filter((other) => other !== recording);
      const before = review.listFindings;
      review.listFindings = compareLists(recording, review, previous, others);
      if (before.length + review.listFindings.length > 0) this.tell?.(recording);
    }
  }
}
