import { collect, parsePort, withTarget } from './core/cli/options';
import { examples, program, runProgram, targeted } from './core/cli/program';
import { FEATURE_PROBES } from './core/feature';
import { startWriterEarly } from './core/store/writer-thread';
import { FEATURES } from './features';
import type { StartOptions } from './start';

withTarget(program)
  .description('Inspect and debug Model Context Protocol servers. With no command, it opens the page.')
  .option('--port <number>', 'the port for the page (default: 6280, or the next free one)', parsePort)
  .option('--watch', 'restart the server when its source changes')
  .option('--watch-glob <glob>', "watch these files, not the script's folder", collect)
  .option('--build <command>', 'a command to run before each start')
  .option('--no-open', 'do not open a browser')
  .addHelpText(
    'after',
    examples('-- node server.js', '--watch -- python server.py', 'https://example.com/mcp', '--config mcp.json'),
  )
  .action(async (url: string | undefined, options: StartOptions) => {
    startWriterEarly();
    await (await import('./start')).start(targeted(url, options));
  });
FEATURE_PROBES.push(...FEATURES.flatMap(({ probe }) => probe ?? []));

runProgram(FEATURES);
