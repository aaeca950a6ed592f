import { existsSync } from 'node:fs';
import { messageOf } from '@/lib/base/problem';
import { onSignal } from '@/proxy/core/cli/terminal';
import { listenTap } from './listen';
import type { StartRequest, StartResult } from './setup/start-detached';

const CHECK_MS = 500;

// The process of a tap that Loupe starts. Its config comes by message, so that no secret is on a command line.
process.once('message', async ({ config, port, usesSignIn, spans, whileExists }: StartRequest) => {
  const result = await listenTap(config, port, usesSignIn, spans).then(
    ({ url, close }): StartResult => {
      onSignal(close, () => 0);
      if (whileExists) {
        const timer = setInterval(() => {
          if (existsSync(whileExists)) return;
          clearInterval(timer);
          void close().then(() => process.exit(0));
        }, CHECK_MS);
      }
      return { url };
    },
    (error: unknown): StartResult => ({ error: messageOf(error) }),
  );
  process.send?.(result, () => process.disconnect());
});
