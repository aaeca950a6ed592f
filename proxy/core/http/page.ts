import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';

const ROOT = fileURLToPath(new URL('../out', import.meta.url));

function policyFor(html: string): string {
  // Next's export has inline scripts, which are allowed one by one.
  const hashes = [...html.matchAll(/<script(?![^>]*\ssrc=)[^>]*>(.*?)<\/script>/gs)].map(
    ([, script = '']) => `'sha256-${createHash('sha256').update(script).digest('base64')}'`,
  );
  return [
    "default-src 'none'",
    `script-src 'self' ${hashes.join(' ')}`,
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    ...['connect', 'worker', 'font', 'media'].map((kind) => `${kind}-src 'self'`),
    // Each view of an MCP App has a host name of its own, on the sandbox's port.
    "frame-src 'self' http://*.localhost:*",
    ...['base-uri', 'form-action', 'frame-ancestors'].map((directive) => `${directive} 'none'`),
  ].join('; ');
}

/** The built page. */
export function pageRoutes(): Hono {
  const page = new Hono();
  page.get('/', async (context) => {
    const html = await readFile(join(ROOT, 'index.html'), 'utf8').catch(() => undefined);
    context.header('Content-Security-Policy', policyFor(html ?? ''));
    if (html === undefined) return context.text('The page has not been built. Run npm start, or npm run build.', 503);
    return context.html(html);
  });
  page.get(
    '/_next/static/*',
    async (context, next) => {
      context.header('Cache-Control', 'max-age=31536000, immutable');
      await next();
    },
    serveStatic({ root: ROOT }),
    // The build keeps large scripts only compressed.
    serveStatic({
      root: ROOT,
      rewriteRequestPath: (path) => `${path}.gz`,
      onFound(_, context) {
        context.header('Content-Type', 'text/javascript; charset=utf-8');
        context.header('Content-Encoding', 'gzip');
      },
    }),
  );
  page.get('/icon.svg', serveStatic({ root: ROOT }));
  return page;
}
