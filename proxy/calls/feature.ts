import { Argument, type Command } from 'commander';
import { LIST_KINDS, type ListKind } from '@/lib/protocol/lists';
import { collect, type TalkOptions, withTalk } from '@/proxy/core/cli/options';
import { command, targeted } from '@/proxy/core/cli/program';
import type { Feature } from '@/proxy/core/feature';
import { expectFewWrites } from '@/proxy/core/store/writer-thread';

function talking(): Promise<typeof import('./commands')> {
  expectFewWrites();
  return import('./commands');
}

const withArguments = (each: Command): Command =>
  withTalk(each)
    .option('--args <json>', 'the arguments as a JSON object')
    .option('--arg <key=value>', 'one argument', collect)
    .option('--meta <json>', 'members to add to _meta');

function commands(): void {
  withTalk(
    command(
      'list',
      `list all pages of a server's ${LIST_KINDS.slice(0, -1).join(', ')} or ${LIST_KINDS.at(-1)}`,
      'list tools -- node server.js',
      'list prompts --json --server shop',
    ).addArgument(new Argument('<kind>').choices(LIST_KINDS)),
  ).action(async (kind: ListKind, url: string | undefined, options: TalkOptions) =>
    (await talking()).list(kind, targeted(url, options)),
  );

  withArguments(
    command(
      'call <tool>',
      'call a tool',
      'call echo --arg text=hello -- mcp-loupe demo',
      `call add --args '{"a":1,"b":2}' http://localhost:3000/mcp`,
    ),
  ).action(async (tool: string, url: string | undefined, options: TalkOptions) =>
    (await talking()).call(tool, targeted(url, options)),
  );

  withTalk(command('read <uri>', 'read a resource', 'read shop://hours.txt -- mcp-loupe demo'))
    .option('--meta <json>', 'members to add to _meta')
    .action(async (uri: string, url: string | undefined, options: TalkOptions) =>
      (await talking()).read(uri, targeted(url, options)),
    );

  withArguments(
    command('prompt <name>', 'render a prompt', 'prompt support_reply --arg order_id=ord_1001 -- mcp-loupe demo'),
  ).action(async (name: string, url: string | undefined, options: TalkOptions) =>
    (await talking()).prompt(name, targeted(url, options)),
  );
}

export const callsFeature: Feature = {
  commands,
  actions: { load: async (services) => (await import('./actions')).callActions(services) },
};
