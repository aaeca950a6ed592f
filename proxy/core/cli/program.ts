import { Command } from 'commander';
import { INSPECTOR_MODE, isInspectorMode } from '@/lib/config/inspector-mode';
import { version } from '@/package.json';
import type { TargetOptions } from './options';
import { runCommand } from './run-command';

export const words = process.argv.slice(2);
const separator = words.includes('--') ? words.indexOf('--') : words.length;

/** Loupe's own arguments. Those after `--` are a server's command. */
const ownWords = isInspectorMode(words) ? [INSPECTOR_MODE] : words.slice(0, separator);

export const targeted = <Options extends TargetOptions>(url: string | undefined, options: Options): Options => ({
  ...options,
  url,
  command: words.slice(separator + 1),
});

export const program = new Command('mcp-loupe')
  .version(version)
  .enablePositionalOptions()
  .showHelpAfterError('Run with --help for usage.');

export const examples = (...lines: string[]): string =>
  `\nExamples:\n${lines.map((line) => `  mcp-loupe ${line}`).join('\n')}`;

/**
 * Adds a command, with examples in its help. Its action should import its code, so that other commands do not load it.
 */
export const command = (usage: string, description: string, ...lines: string[]): Command =>
  program
    .command(usage)
    .description(description)
    .addHelpText('after', examples(...lines));

/** Adds the features' commands, and runs the one that the command line names. */
export function runProgram(features: { commands?(): void }[]): void {
  for (const feature of features) feature.commands?.();
  runCommand(() => program.parseAsync(ownWords, { from: 'user' }));
}
