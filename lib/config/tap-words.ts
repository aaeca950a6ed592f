/** Where this Loupe is. Paths are absolute, so that the tap needs no folder, PATH or variable from its host. */
export interface Installation {
  node: string;
  cli: string;
  home: string;
}

/** The words that go before a server's command. */
export const tapWords = ({ node, cli, home }: Installation, ...flags: string[]): string[] => [
  ...[node, cli, 'tap', '--exact', '--data-folder', home],
  ...flags,
  '--',
];

/** How many of a command line's first words are a tap's, whoever wrote them. 0 if it is not tapped. */
export function countTapWords(words: unknown[]): number {
  const at = words.indexOf('tap');
  const program = String(words[at - 1]);
  const isLoupe = /mcp-loupe[^/\\]*$|mcp-loupe.*cli\.js$/.test(program);
  const end = words.indexOf('--', at);
  const isWritten = /cli\.js$/.test(program) && /^--(exact|cwd)$/.test(String(words[at + 1]));
  return at > 0 && end > 0 && end < words.length - 1 && (isLoupe || isWritten) ? end + 1 : 0;
}

/** A command line without the words that Loupe put before it. Any other tap may set a folder, so it stays. */
export function withoutTapWords<Word>(words: Word[]): Word[] {
  const end = words[6] !== '--otlp' ? 6 : words[8] === '--with-content' ? 9 : 8;
  const isWritten = words[2] === 'tap' && words[3] === '--exact' && words[4] === '--data-folder' && words[end] === '--';
  return isWritten && words.length > end + 1 ? words.slice(end + 1) : words;
}
