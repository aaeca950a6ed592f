import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import type { WebSocketServer } from 'ws';
import { NEWS_PROTOCOL, type News } from '@/lib/api/server';
import { MAX_ASK_BYTES } from '@/lib/api/socket';
import type { Midway } from '@/proxy/core/reader/midway';

const FRAME_MS = 16;
const LATER_MS = 400;
/** With two, the notice of a quick answer does not wait for the frame after that of its request. */
const NOTICES_PER_FRAME = 2;

/** Notifies the open pages of changes: at once after a quiet period, and otherwise once per animation frame. */
export class NewsSocket {
  private sockets?: WebSocketServer;
  private held?: News;
  /** What `tellLater` was given. */
  private later?: { news: News; timer: NodeJS.Timeout; midway: Midway };
  private resting?: NodeJS.Timeout;
  private sentThisFrame = 0;

  /** Listeners that are called with the number of open pages, whenever it changes. */
  readonly onPages = new Set<(count: number) => void>();

  /** `answer` is given each message that the page sends, and returns the reply. */
  async accept(
    request: IncomingMessage,
    socket: Duplex,
    head: Buffer,
    answer: (ask: string) => Promise<string>,
  ): Promise<void> {
    const { WebSocketServer } = await import('ws');
    this.sockets ??= new WebSocketServer({
      noServer: true,
      maxPayload: MAX_ASK_BYTES,
      handleProtocols: () => NEWS_PROTOCOL,
    });
    const { clients } = this.sockets;
    const count = (): void => {
      for (const listener of this.onPages) listener(clients.size);
    };
    this.sockets.handleUpgrade(request, socket, head, (page) => {
      page.on('error', () => page.terminate()).on('close', count);
      page.on('message', (ask) =>
        answer(String(ask)).then(
          (reply) => page.send(reply),
          () => page.terminate(),
        ),
      );
      count();
    });
  }

  /** For frames that need not be painted at once. They go with the next notice, or after a moment. */
  tellLater(frames: News['frames'], midway: Midway): void {
    this.later ??= { news: {}, timer: setTimeout(() => this.tell({}), LATER_MS).unref(), midway };
    this.later.news.frames = { ...this.later.news.frames, ...frames };
  }

  /** The flag waits for the frames that are held back, if there are any, and if they are of the kind `only`. */
  tellWithFrames(flag: News, only?: Midway): void {
    if (this.later && (!only || only === this.later.midway)) Object.assign(this.later.news, flag);
    else this.tell(flag);
  }

  /** Sends nothing more in this animation frame. Waking the pages would slow a call that one of them waits for. */
  keepQuiet(): void {
    this.sentThisFrame = NOTICES_PER_FRAME;
    this.awaitNextFrame();
  }

  tell(news: News): void {
    const { later } = this;
    this.later = undefined;
    clearTimeout(later?.timer);
    const { frames, drafts, catalogs = [], actions = [] } = this.held ?? {};
    this.held = {
      ...this.held,
      ...later?.news,
      ...news,
      frames: { ...frames, ...later?.news.frames, ...news.frames },
      drafts: (drafts || news.drafts) && { ...drafts, ...news.drafts },
      catalogs: [...new Set([...catalogs, ...(news.catalogs ?? [])])],
      actions: [...new Set([...actions, ...(news.actions ?? [])])],
    };
    if (this.sentThisFrame < NOTICES_PER_FRAME) this.send();
  }

  private send(): void {
    if (!this.held) return;
    const text = JSON.stringify(this.held);
    this.held = undefined;
    for (const page of this.sockets?.clients ?? []) page.send(text);
    this.sentThisFrame++;
    this.awaitNextFrame();
  }

  private awaitNextFrame(): void {
    this.resting ??= setTimeout(() => {
      this.resting = undefined;
      this.sentThisFrame = this.held ? 1 : 0;
      this.send();
    }, FRAME_MS).unref();
  }
}
