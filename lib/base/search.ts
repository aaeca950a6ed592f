type Matcher = (text: string, second?: string, third?: string) => boolean;

/** Tests whether each word of a search is in one of some texts, in any case. It copies no text, so it suits long lists. */
export function matcherOf(search: string): Matcher {
  const words = search
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => new RegExp(word.slice(0, 1000).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'i'));
  return (text, second, third) => {
    for (const word of words)
      if (!word.test(text) && !(second && word.test(second)) && !(third && word.test(third))) return false;
    return true;
  };
}
