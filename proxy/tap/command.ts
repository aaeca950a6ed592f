import { constants } from 'node:os';
import { resolve } from 'node:path';
import { refuseMasks } from '@/lib/secrets/mask';
import { pairsOf, type TargetOptions } from '@/proxy/core/cli/options';
import { onSignal, print, warn } from '@/proxy/core/cli/terminal';
import type { SpanSettings } from '@/proxy/recordings/span-sender';
import { launch, type Program } from './launch';
import { type SpanFlags, spansOf } from './setup/span-flags';

export interface TapOptions extends TargetOptions, SpanFlags {
  listen?: number;
  useSignIn?: boolean;
  exact?: boolean;
  dataFolder?: string;
  savedAs?: string;
}

async function onStdio(
  { command = '', args, cwd, env: added, ...rest }: Program,
  given: NodeJS.ProcessEnv,
  spans?: SpanSettings,
): Promise<never> {
  const env = { ...given, ...added } as Record<string, string>;
  refuseMasks("The tapped command's settings hold", [...args, ...Object.values(env)]);
  const launched = launch(command, args, cwd, env as NodeJS.ProcessEnv);
  const { tapStdio } = await import('./stdio');
  const { code, signal, message } = await tapStdio(
    { ...rest, command, args, env, cwd: resolve(cwd ?? '.') },
    launched,
    spans,
  );
  if (message) warn(`mcp-loupe tap: ${message}`);
  if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
  // Node survives a few signals, such as SIGPIPE. For those, exit with the code that a shell would report.
  process.exit(signal ? 128 + constants.signals[signal] : (code ?? 1));
}

export async function tap(options: TapOptions): Promise<void> {
  const { command: [command, ...args] = [], listen, url, serverUrl, server, config: file, cwd } = options;
  const spans = spansOf(options);
  // The server gets the host's variables, so they are copied before the tap sets its own.
  const given = { ...process.env };
  if (options.dataFolder) process.env.MCP_LOUPE_HOME = options.dataFolder;
  // A bare script needs its interpreter found, as in any other target.
  const isCommand =
    command !== undefined &&
    (options.exact || !/\.([cm]?js|py)$/i.test(command)) &&
    [url, serverUrl, server, file].every((other) => other === undefined);
  const config = isCommand ? undefined : (await import('@/proxy/core/cli/target')).requiredTarget(options);
  if (!config?.url) {
    if (listen !== undefined || options.useSignIn)
      throw new Error(
        `${options.useSignIn ? '--use-sign-in' : '--listen'} is for a URL. A command is tapped on stdio, where its host launches it.`,
      );
    return onStdio(
      config ?? {
        command,
        args,
        cwd,
        savedAs: options.savedAs,
        secrets: options.secret ?? [],
        env: Object.fromEntries(pairsOf(options.env, '-e')),
      },
      given,
      spans,
    );
  }
  if (listen === undefined)
    throw new Error('A URL is tapped on a port. Give one with --listen, or 0 for any that is free.');
  const listening = await (await import('./listen')).listenTap(config, listen, options.useSignIn, spans);
  onSignal(listening.close, () => 0);
  print(listening.url);
}
