import { parsePort, withTarget } from '@/proxy/core/cli/options';
import { command, targeted } from '@/proxy/core/cli/program';
import type { Feature } from '@/proxy/core/feature';
import type { TapOptions } from './command';
import type { WrapOptions } from './wrap/commands';

/** The target options that apply to a tap. The others configure Loupe's own client, and here the host is the client. */
const OWN = /^--(config|input|server|server-url|env|cwd|header|secret|ca-file|client-cert|client-key|allow-origin)$/;

function commands(): void {
  const tap = withTarget(
    command(
      'tap',
      'stand between a host and its server, and record what passes',
      'tap -- node server.js',
      'tap https://example.com/mcp --listen 7000',
    ),
  );
  Object.assign(tap, { options: tap.options.filter(({ long }) => OWN.test(long ?? '')) });
  tap
    .option('--listen <port>', 'for a URL: the loopback port that the host connects to', parsePort)
    .option('--use-sign-in', 'for a URL: add the token that Loupe has for the server, and refresh it')
    .option('--otlp <url>', 'also post spans to this OpenTelemetry collector, over HTTP')
    .option('--with-content', "with --otlp: include tools' arguments and results")
    .option('--exact', 'run the command as it is given, even if it is a bare script')
    .option('--data-folder <folder>', 'where to record; unlike MCP_LOUPE_HOME, the server does not get it')
    .option('--saved-as <id>', 'the saved server that the command is')
    .action(async (url: string | undefined, options: TapOptions) =>
      (await import('./command')).tap(targeted(url, options)),
    );
  command(
    'wrap',
    "put a tap around a server in a host's own config, after showing the diff; alone, list those servers",
    'wrap',
    'wrap --server shop',
    'wrap --config .cursor/mcp.json --server shop --yes',
  )
    .option('--config <file>', "the host's config; by default, those in the usual places")
    .option('--server <name>', 'the server in it')
    .option('--otlp <url>', 'have the tap post spans to this OpenTelemetry collector, over HTTP')
    .option('--with-content', "with --otlp: include tools' arguments and results")
    .option('--yes', 'write without asking')
    .action(async (options: WrapOptions) => (await import('./wrap/commands')).wrap(options));
  command('unwrap', "take the tap out of a host's config again", 'unwrap', 'unwrap --server shop')
    .option('--config <file>', "the host's config, if several have a wrapped server")
    .option('--server <name>', 'the server, if several are wrapped')
    .action(async (options: WrapOptions) => (await import('./wrap/commands')).unwrap(options));
  command(
    'compare',
    "show how a tapped host's connection differs from Loupe's own",
    'compare',
    'compare "cursor → shop" shop',
  )
    .argument('[tapped]', "the host's recording; by default, the newest")
    .argument('[own]', "Loupe's recording; by default, the newest of a like command or URL")
    .option('--json', 'print one JSON value')
    .action(async (tapped: string | undefined, own: string | undefined, options: { json?: boolean }) =>
      (await import('./compare-command')).compare(tapped, own, options),
    );
}

export const tapFeature: Feature = {
  commands,
  actions: { load: async (services) => (await import('./actions')).tapActions(services) },
  views: { prefixes: ['taps'], load: async (recordings) => (await import('./views')).tapViews(recordings) },
};
