import { InvalidArgumentError, Option } from 'commander';
import { HOST_IDS } from '@/lib/config/host-ids';
import { withUnmask } from '@/proxy/core/cli/options';
import { command } from '@/proxy/core/cli/program';
import type { Feature } from '@/proxy/core/feature';
import type { ReportOptions } from './command';

function parseFrame(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('A frame is a number from 1.');
  return Number(text);
}

function commands(): void {
  withUnmask(
    command(
      'report [recording]',
      "write a bug report in Markdown on a recording's latest failure; the last recorded or imported by default",
      'report -o bug.md',
      'report run.jsonl --frame 12',
    ),
  )
    .option('-o, --output <file>', 'write here, not to stdout')
    .option('--frame <number>', 'report the call or finding at this frame', parseFrame)
    .option('--rule <name>', 'report a finding of this rule')
    .addOption(new Option('--host <id>', 'report what this host does to a tool or result').choices(HOST_IDS))
    .option('--server-name <name>', "with --host: the server's name in the host's config")
    .action(async (recording: string | undefined, options: ReportOptions) =>
      (await import('./command')).report(recording, options),
    );
}

export const reportFeature: Feature = {
  commands,
  actions: { prefixes: ['report'], load: async (services) => (await import('./actions')).reportActions(services) },
  views: { prefixes: ['report'], load: async (recordings) => (await import('./views')).reportViews(recordings) },
};
