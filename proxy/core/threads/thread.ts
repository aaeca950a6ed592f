import { parentPort, type ResourceLimits, Worker } from 'node:worker_threads';
import { messageOf } from '@/lib/base/problem';
import './exit';
import { useDefaultHeapForAMoment } from './heap';

type Methods<Api> = { [Name in keyof Api]: (...args: never[]) => unknown };
type Ask = { id: number; name: string; args: unknown[] };
type Answer = { id: number; value?: unknown; error?: string } | { news: unknown };

interface ThreadOptions<News> {
  workerData?: unknown;
  resourceLimits?: ResourceLimits;
  /** Stops the worker, to free its memory, once it has been idle for this long. */
  idleMs?: number;
  onNews?: (news: News) => void;
}

/** By default each thread's young generation grows to 48 MB, and a flood makes all of them grow. */
const SMALL: ResourceLimits = { maxYoungGenerationSizeMb: 4 };

/** Calls the methods that a `NAME.worker.ts` serves. The worker starts on first use, and again after it is stopped. */
export class Thread<Api extends Methods<Api>, News = never> {
  private worker?: Worker;
  private nextId = 0;
  private idle?: NodeJS.Timeout;
  private readonly waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();

  constructor(
    private readonly name: string,
    private readonly options: ThreadOptions<News> = {},
  ) {}

  call<Name extends keyof Api & string>(
    name: Name,
    ...args: Parameters<Api[Name]>
  ): Promise<Awaited<ReturnType<Api[Name]>>> {
    this.worker ??= this.start();
    this.worker.ref();
    clearTimeout(this.idle);
    const id = this.nextId++;
    this.worker.postMessage({ id, name, args } satisfies Ask);
    return new Promise((resolve, reject) =>
      this.waiting.set(id, { resolve: resolve as (value: unknown) => void, reject }),
    );
  }

  get isStarted(): boolean {
    return this.worker !== undefined;
  }

  /** Ends the worker in the middle of whatever it is doing. */
  async stop(reason = new Error(`The ${this.name} thread was stopped.`)): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    for (const { reject } of this.waiting.values()) reject(reason);
    this.waiting.clear();
    await worker?.terminate();
  }

  private start(): Worker {
    const { onNews, idleMs, workerData, resourceLimits = SMALL } = this.options;
    useDefaultHeapForAMoment();
    const worker = new Worker(new URL(`./${this.name}.worker.js`, import.meta.url), { workerData, resourceLimits });
    worker.on('error', (error) => void (this.worker === worker && this.stop(error)));
    worker.on('exit', (code) => {
      if (this.worker === worker)
        void this.stop(new Error(`The ${this.name} thread ended by itself, with code ${code}.`));
    });
    worker.on('message', (answer: Answer) => {
      if ('news' in answer) return onNews?.(answer.news as News);
      const waiter = this.waiting.get(answer.id);
      this.waiting.delete(answer.id);
      if (this.waiting.size === 0) worker.unref();
      if (this.waiting.size === 0 && idleMs) this.idle = setTimeout(() => this.stop(), idleMs).unref();
      if (answer.error === undefined) waiter?.resolve(answer.value);
      else waiter?.reject(new Error(answer.error));
    });
    return worker;
  }
}

export function serve<Api extends Methods<Api>>(api: Api): void {
  parentPort?.on('message', async ({ id, name, args }: Ask) => {
    try {
      parentPort?.postMessage({ id, value: await api[name as keyof Api](...(args as never[])) } satisfies Answer);
    } catch (error) {
      parentPort?.postMessage({ id, error: messageOf(error) } satisfies Answer);
    }
  });
}

export const tell = (news: unknown): void => parentPort?.postMessage({ news } satisfies Answer);
