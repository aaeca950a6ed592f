/** The longest time between two checks of the clock, and so the most that a pause can add to the count. */
const STEP_MS = 250;

/**
 * The timer for every wait that ends by blaming a server or the network. It counts only the time in which Loupe was
 * running and reading: not a laptop's sleep, a stopped process, or a blocked event loop.
 */
export class ActiveTimer {
  private counted = 0;
  private step = 0;
  private stepBegan = 0;
  private wasLate = false;
  private timeout?: NodeJS.Timeout;

  /** The timer stands still while `isHeld` is true, which means that the other side is waiting for Loupe. */
  constructor(
    private readonly ms: number,
    private readonly onExpired: () => void,
    private readonly isHeld: () => boolean = () => false,
  ) {
    this.restart();
  }

  /** The time counted since the last start, in ms. */
  get elapsed(): number {
    if (!this.timeout || this.isHeld()) return this.counted;
    const passed = performance.now() - this.stepBegan;
    return this.counted + (passed > this.step + STEP_MS ? 0 : passed);
  }

  /** Counts from zero again, also after it has expired or was stopped. */
  restart(): void {
    this.counted = 0;
    this.schedule(Math.min(this.ms, STEP_MS));
  }

  stop(): void {
    this.counted = this.elapsed;
    clearTimeout(this.timeout);
    this.timeout = undefined;
  }

  private schedule(step: number): void {
    this.stepBegan = performance.now();
    // A flood restarts its timer for each chunk, and a new timeout each time would cost more than reading the chunk.
    if (step === this.step && this.timeout) this.timeout.refresh();
    else {
      clearTimeout(this.timeout);
      this.timeout = setTimeout(() => this.tick(), step);
    }
    this.step = step;
  }

  private tick(): void {
    const passed = performance.now() - this.stepBegan;
    const isLate = passed > this.step + STEP_MS;
    // Timers run before input is read, so after a pause the answer gets another step to come out of the pipe.
    // If every step is late, they must count all the same, or a flood would put the timeout off for ever.
    const wasPaused = isLate && !this.wasLate;
    const isHeld = this.isHeld();
    this.wasLate = isLate;
    if (!wasPaused && !isHeld) this.counted += isLate ? this.step : Math.max(passed, this.step);
    if (this.counted < this.ms) {
      this.schedule(wasPaused || isHeld ? STEP_MS : Math.min(Math.ceil(this.ms - this.counted), STEP_MS));
      return;
    }
    this.timeout = undefined;
    this.onExpired();
  }
}

export const TIMED_OUT = Symbol('timed out');

/** The result of `work`, or TIMED_OUT if an ActiveTimer of `ms` expires first. */
export function within<Value>(
  ms: number,
  work: Promise<Value>,
  isHeld?: () => boolean,
): Promise<Value | typeof TIMED_OUT> {
  return new Promise((resolve, reject) => {
    const timer = new ActiveTimer(ms, () => resolve(TIMED_OUT), isHeld);
    work.then(resolve, reject).finally(() => timer.stop());
  });
}
