import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import type { Router } from '@/lib/api/router';
import { answerAsk, apiOf } from './api';
import { DevPage } from './dev-page';
import { foreignRequestReason, isToken } from './guard';
import { pageRoutes } from './page';
import type { Services } from './services';

const DEFAULT_PORT = 6280;
const PORTS_TO_TRY = 100;

const SECURITY_HEADERS = new Map([
  ['X-Content-Type-Options', 'nosniff'],
  ['Referrer-Policy', 'no-referrer'],
  ['Cross-Origin-Resource-Policy', 'same-origin'],
  ['Cross-Origin-Opener-Policy', 'same-origin'],
  ['Cache-Control', 'no-store'],
]);

/** A port given with --port must be free. If the default port is taken, the following ones are tried. */
async function bind(server: Server, asked: number | undefined): Promise<void> {
  for (let port = asked ?? DEFAULT_PORT; ; port++) {
    try {
      await once(server.listen(port, '127.0.0.1'), 'listening');
      return;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
      if (asked !== undefined || port === DEFAULT_PORT + PORTS_TO_TRY)
        throw new Error(`Port ${port} is in use. Choose another with --port.`);
    }
  }
}

/** Serves the page, the API and the news socket on one loopback port, and returns that port. */
export async function listen(
  services: Services,
  actions: Router<Services>,
  token: string,
  port: number | undefined,
): Promise<number> {
  const dev = process.env.MCP_LOUPE_DEV_PAGE ? new DevPage(process.env.MCP_LOUPE_DEV_PAGE) : undefined;
  const app = getRequestListener(
    new Hono().route('/api', apiOf(services, actions, token)).route('/', pageRoutes()).fetch,
  );
  const server = createServer({ requestTimeout: 0, keepAliveTimeout: 120_000 }, (request, response) => {
    const refusal = foreignRequestReason(request);
    response.setHeaders(SECURITY_HEADERS);
    if (refusal)
      response.writeHead(403, { 'Content-Type': 'application/json' }).end(JSON.stringify({ error: refusal }));
    else if (dev && !request.url?.startsWith('/api/')) dev.forward(request, response);
    else void app(request, response);
  });
  server.on('upgrade', (request, socket, head) => {
    const refuse = (status: string): void => void socket.end(`HTTP/1.1 ${status}\r\nConnection: close\r\n\r\n`);
    const [, given] = /(?:^|,)\s*token\.([\w-]+)/.exec(request.headers['sec-websocket-protocol'] ?? '') ?? [];
    socket.on('error', () => socket.destroy());
    if (foreignRequestReason(request)) refuse('403 Forbidden');
    else if (dev && request.url?.startsWith('/_next/')) dev.upgrade(request, socket);
    else if (!isToken(given, token)) refuse('401 Unauthorized');
    else if (request.url === '/api/news')
      void services.news.accept(request, socket, head, (ask) => answerAsk(actions, ask));
    else refuse('404 Not Found');
  });
  await bind(server, port);
  return (server.address() as AddressInfo).port;
}
