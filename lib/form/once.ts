/** Makes a function of a schema's node or a draft's entry, neither of which ever changes, run once for each. */
export function oncePer<Key extends object, Value>(work: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, work(key));
    return known.get(key) as Value;
  };
}

export const sameItems = (a: unknown[], b: unknown[]): boolean =>
  a.length === b.length && a.every((item, at) => item === b[at]);
