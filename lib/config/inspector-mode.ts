/** The command that takes the official Inspector's arguments, and parses all of them itself. */
export const INSPECTOR_MODE = '--cli';

/** Only that command has `--method`, so that flag selects it too. Words after `--` are a server's. */
export function isInspectorMode(words: string[]): boolean {
  const own = words.includes('--') ? words.slice(0, words.indexOf('--')) : words;
  return own.some((word) => word === INSPECTOR_MODE || /^--method(=|$)/.test(word));
}
