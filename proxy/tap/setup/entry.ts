import { fileURLToPath } from 'node:url';
import type { ServerConfig } from '@/lib/config/server';
import { type Installation, tapWords } from '@/lib/config/tap-words';
import type { HostEntry } from '@/lib/tap/snippet';
import type { TapSpans } from '@/lib/tap/spans';
import { flagsOf } from './span-flags';

export const thisInstallation = (home: string): Installation => ({
  node: process.execPath,
  cli: fileURLToPath(new URL('./cli.js', import.meta.url)),
  home,
});

/**
 * The host config entry that launches a saved server through the tap. It gives the server no folder and no PATH, since
 * a fault that comes from the host's own would then be hidden.
 */
export function entryFor(
  { command = '', args, env, secrets }: ServerConfig,
  home: string,
  server: string,
  spans?: TapSpans,
): HostEntry {
  const flags = ['--saved-as', server, ...secrets.flatMap((name) => ['--secret', name]), ...flagsOf(spans)];
  const [node = '', ...words] = tapWords(thisInstallation(home), ...flags);
  return { command: node, args: [...words, command, ...args], ...(Object.keys(env).length > 0 && { env }) };
}
