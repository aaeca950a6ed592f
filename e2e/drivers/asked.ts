import type { Page } from '@playwright/test';

/**
 * Tells of the path of each thing that a page asks of Loupe, over HTTP or on its socket, and of when that ends. Call it
 * before the page opens.
 */
export function onAsked(page: Page, listener: (path: string, ended: Promise<unknown>) => void): void {
  page.on('request', (request) =>
    listener(
      new URL(request.url()).pathname,
      request
        .response()
        .then((response) => response?.finished())
        .catch(() => {}),
    ),
  );
  page.on('websocket', (socket) => {
    const waiting = new Map<number, (value?: unknown) => void>();
    socket.on('framesent', ({ payload }) => {
      const { id, name } = JSON.parse(String(payload));
      listener(`/api/${name}`, new Promise((resolve) => waiting.set(id, resolve)));
    });
    socket.on('framereceived', ({ payload }) => waiting.get(JSON.parse(String(payload)).id)?.());
  });
}

/** Holds back the calls that a page sends on its socket, from when `hold` is called. Call it before the page opens. */
export async function interceptCalls(page: Page) {
  let onHeld: ((held: { pass(): void; cut(): Promise<void> }) => void) | undefined;
  await page.routeWebSocket('**/api/news', (socket) => {
    const proxy = socket.connectToServer();
    socket.onMessage((message) => {
      const pass = () => proxy.send(message);
      if (onHeld) onHeld({ pass, cut: () => socket.close() });
      else pass();
      onHeld = undefined;
    });
  });
  return { hold: () => new Promise<Parameters<NonNullable<typeof onHeld>>[0]>((resolve) => (onHeld = resolve)) };
}
