import { randomBytes } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { HttpBindings } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import * as z from 'zod';
import { type ExportChoice, exportChoice } from '@/lib/api/export';
import type { Router } from '@/lib/api/router';
import type { SocketAnswer, SocketAsk } from '@/lib/api/socket';
import { batchedViews, bodyRef } from '@/lib/api/views';
import { explainInvalid } from '@/lib/base/invalid';
import { MAX_MESSAGE_BYTES } from '@/lib/base/limits';
import { messageOf } from '@/lib/base/problem';
import type { ImporterApi } from '@/proxy/core/store/importer.worker';
import { Thread } from '@/proxy/core/threads/thread';
import { isToken } from './guard';
import type { Services } from './services';
import { exportResponse, itemResponse } from './tickets';

type Api = Hono<{ Bindings: HttpBindings }>;

const NO_ROUTE = 'There is no such route.';
const JSON_TYPE = { 'Content-Type': 'application/json' };

const explain = (error: unknown): string => (error instanceof z.ZodError ? explainInvalid(error) : messageOf(error));

async function bodyOf(context: Context): Promise<unknown> {
  if (Number(context.req.header('content-length')) > MAX_MESSAGE_BYTES)
    throw new Error("The request is larger than Loupe's limit of 256 MB.");
  return JSON.parse((await context.req.text()) || '{}');
}

/** Runs an action that came on the news socket. It throws only if the message is not JSON. */
export async function answerAsk(actions: Router<Services>, text: string): Promise<string> {
  const { id, name, input }: SocketAsk = JSON.parse(text);
  try {
    const action = await actions.find(name);
    if (!action) throw new Error(NO_ROUTE);
    return JSON.stringify({ id, value: (await action(input)) ?? {} } satisfies SocketAnswer);
  } catch (error) {
    return JSON.stringify({ id, error: explain(error) } satisfies SocketAnswer);
  }
}

/** The routes under /api. */
export function apiOf(services: Services, actions: Router<Services>, token: string): Api {
  const { reader, store, tickets } = services;
  const api: Api = new Hono();
  const exported = (choice: ExportChoice): Promise<Response> =>
    exportResponse(reader, { ...store.settings, ...choice });

  api.onError((error, context) => context.json({ error: explain(error) }, 400));

  // A valid ticket replaces the token. Without one, the request falls through to the token check.
  api.get('/tickets/:key', (context, next) => {
    const ticket = tickets.find(context.req.param('key'));
    if (!ticket) return next();
    return ticket.for === 'export' ? exported(ticket) : itemResponse(reader, ticket, context.req.header('range'));
  });

  api.use(async (context, next) => {
    const [, given] = /^Bearer (.+)$/i.exec(context.req.header('authorization') ?? '') ?? [];
    if (!isToken(given, token))
      return context.json({ error: 'This needs the token. Open the URL that mcp-loupe printed.' }, 401);
    return next();
  });

  api.get('/servers', async (context) => context.json(await (await actions.find('servers'))?.({})));
  api.get('/recordings', async (context) => context.body(await reader.call('view', 'recordings', {}), 200, JSON_TYPE));
  api.get('/recordings/:id/export', ({ req }) =>
    exported(
      exportChoice.parse({
        ...req.query(),
        recordings: [req.param('id')],
        unmask: req.queries('unmask'),
        withContent: req.query('withContent') === 'true',
      }),
    ),
  );

  api.post('/recordings/import', async (context) => {
    const path = join(store.home, `import-${randomBytes(8).toString('hex')}.tmp`);
    const importer = new Thread<ImporterApi>('importer', { workerData: store.home });
    try {
      await pipeline(context.env.incoming, createWriteStream(path, { mode: 0o600 }));
      const [info, ...others] = await importer.call(
        'importRecordings',
        path,
        context.req.query('name') ?? 'The file',
        store.settings.storeLimitBytes,
      );
      await reader.call('poll');
      return context.json({ ...info, others: others.length > 0 ? others : undefined });
    } finally {
      await Promise.all([importer.stop(), rm(path, { force: true })]);
    }
  });

  // As the `value` view, but not wrapped in a string, which takes a long schema longer than parsing it does.
  api.post('/json', async (context) => {
    const bytes = await reader.call('json', bodyRef.parse(await bodyOf(context)));
    return context.body(bytes as Uint8Array<ArrayBuffer>, 200, JSON_TYPE);
  });
  api.post('/views', async (context) => {
    const answers = batchedViews.parse(await bodyOf(context)).map(async ({ name, input }) => {
      try {
        return `{"view":${await reader.call('view', name, input)}}`;
      } catch (error) {
        return JSON.stringify({ error: explain(error) });
      }
    });
    return context.body(`[${(await Promise.all(answers)).join()}]`, 200, JSON_TYPE);
  });
  api.post('/views/:name{.+}', async (context) =>
    context.body(await reader.call('view', context.req.param('name'), await bodyOf(context)), 200, JSON_TYPE),
  );
  api.post('/:name{.+}', async (context, next) => {
    const action = await actions.find(context.req.param('name'));
    return action ? context.json((await action(await bodyOf(context))) ?? {}) : next();
  });
  api.all('*', (context) => context.json({ error: NO_ROUTE }, 404));
  return api;
}
