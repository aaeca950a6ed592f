import { Option } from 'commander';
import { EXPORT_FORMATS } from '@/lib/recording/formats';
import { collect, withUnmask } from '@/proxy/core/cli/options';
import { command } from '@/proxy/core/cli/program';
import type { Feature } from '@/proxy/core/feature';

function commands(): void {
  command(
    'recordings [search...]',
    'list the recordings, newest traffic first, or find some by name, server, date, note or content',
    'recordings --json',
    'recordings shop yesterday timeout',
  )
    .option('--json', 'print one JSON value')
    .action(async (words: string[], options) => (await import('./commands')).showRecordings(words, options));

  withUnmask(
    command(
      'export [recording]',
      'write a recording to share, with secrets masked; by default, the last recorded or imported',
      'export -o run.jsonl',
      "export shop --filter 'status:error' --grain calls --mask-key email",
      'export --format har -o run.har',
      'export --otlp http://localhost:4318',
    ),
  )
    .option('-o, --output <file>', 'write here, not to stdout')
    .option('--filter <filter>', 'only the frames that match')
    .addOption(new Option('--grain <grain>', 'calls: the filter picks whole calls').choices(['frames', 'calls']))
    .addOption(new Option('--format <format>', 'the file format').choices(Object.keys(EXPORT_FORMATS)))
    .option('--otlp <url>', 'post the spans to this OpenTelemetry collector, over HTTP')
    .option('--with-content', "for otlp: include tools' arguments and results")
    .option('--mask-key <name>', 'also mask the values of members and headers with this name', collect)
    .option('--mask-pattern <regex>', 'also mask text that matches', collect)
    .action(async (recording: string | undefined, options) =>
      (await import('./commands')).exportTo(recording, options),
    );

  command(
    'import <file>',
    'add an exported recording, or the MCP traffic of a HAR file',
    'import run.jsonl',
    'import browser.har',
  )
    .option('--json', 'print one JSON value')
    .action(async (file: string, options) => (await import('./commands')).importFrom(file, options));
}

export const recordingsFeature: Feature = {
  commands,
  actions: {
    prefixes: ['recordings', 'tickets', 'settings'],
    load: async (services) => (await import('./actions')).recordingActions(services),
  },
};
