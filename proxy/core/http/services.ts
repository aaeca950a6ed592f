import { setTimeout as delay } from 'node:timers/promises';
import type { ViewInput, ViewName, ViewOutputs } from '@/lib/api/views';
import type { ReaderThread } from '@/proxy/core/reader/reader';
import { Registry } from '@/proxy/core/servers/registry';
import { Store } from '@/proxy/core/store/store';
import { Thread } from '@/proxy/core/threads/thread';
import { NewsSocket } from './news';
import { Tickets } from './tickets';

const MAX_SAVING_MS = 3000;
/** By this time a page that has opened its socket has loaded. */
const PAGE_LOADED_MS = 400;

/** The parts of a running proxy. */
export interface Services {
  store: Store;
  reader: ReaderThread;
  registry: Registry;
  news: NewsSocket;
  tickets: Tickets;
  /** The server that the command line named. */
  opening?: string;
}

export function servicesIn(home: string): Services {
  const store = new Store(home);
  const news = new NewsSocket();
  const registry = new Registry(store, () => news.tellWithFrames({ servers: true }, 'opening'));
  // The reader starts on first use. Starting it sooner would take CPU from the browser that is loading the page.
  const reader: ReaderThread = new Thread('reader', {
    workerData: home,
    resourceLimits: { maxYoungGenerationSizeMb: 12 },
    onNews(told) {
      if (!('recording' in told)) return news.tellWithFrames(told);
      const frames = { [told.recording]: told.frames };
      if (told.midway) news.tellLater(frames, told.midway);
      else news.tell({ frames, catalogs: told.catalog ? [told.recording] : [] });
    },
  });
  // Errors are ignored here. They recur, and are shown, when the page asks for a view of the recording.
  store.on('appended', (id) => void reader.call('appended', id).catch(() => {}));
  store.scanArrived = (id, seq, bytes) => reader.call('scanArrived', id, seq, bytes);
  store.keepScan = (id, seq, scan) => void reader.call('keepScan', id, seq, scan).catch(() => {});
  store.on('trouble', () => news.tell({ servers: true }));
  return { store, reader, registry, news, tickets: new Tickets() };
}

/** Warms up once the first page has loaded, unless a server is in use, whose timings that would distort. */
export function warmUpWhenIdle({ news, registry, reader }: Services): void {
  function warmUpIfIdle(): void {
    if (registry.list().some(({ status }) => status !== 'disconnected')) return;
    reader.call('warmUp', 'listing').catch(() => {});
    void import('@/proxy/core/reader/warm-up').then(({ warmUp }) => warmUp('scanning'));
  }
  news.onPages.add(function onFirst() {
    news.onPages.delete(onFirst);
    setTimeout(warmUpIfIdle, PAGE_LOADED_MS).unref();
  });
}

/** Ends the servers, and gives the reader a moment to save what makes long recordings quick to open again. */
export async function closeServices({ registry, reader }: Services): Promise<void> {
  await registry.close();
  if (reader.isStarted) await Promise.race([reader.call('saveIndexes').catch(() => {}), delay(MAX_SAVING_MS)]);
}

/** A view's value, for an action that needs it. */
export const readView = async <Name extends ViewName>(
  reader: ReaderThread,
  name: Name,
  input: ViewInput<Name>,
): Promise<ViewOutputs[Name]> => JSON.parse(await reader.call('view', name, input));
