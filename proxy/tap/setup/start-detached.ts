import { fork } from 'node:child_process';
import type { TapSpans } from '@/lib/tap/spans';
import type { Target } from '@/proxy/core/store/identity';

export interface StartRequest {
  config: Target;
  port: number;
  usesSignIn?: boolean;
  spans?: TapSpans;
  /** A file whose removal ends the tap. */
  whileExists?: string;
}
export type StartResult = { url: string } | { error: string };

/** The tap is a process of its own, so that its host carries on when Loupe ends. */
export function startDetached(request: StartRequest): Promise<{ url: string }> {
  const child = fork(new URL('./detached-tap.js', import.meta.url), { detached: true, stdio: 'ignore', execArgv: [] });
  child.unref();
  return new Promise((resolve, reject) => {
    child.on('error', reject).once('exit', (code) => reject(new Error(`The tap ended with code ${code}.`)));
    child.once('message', (result: StartResult) =>
      'url' in result ? resolve(result) : reject(new Error(result.error)),
    );
    child.send(request);
  });
}
