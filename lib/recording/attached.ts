/**
 * A value that belongs to an object, as in a WeakMap. It is kept in a member of that object, so it is saved with it in
 * a recording's index, which a WeakMap cannot be.
 */
export class Attached<Owner extends object, Value> {
  /** No other member of the owner may have this name. */
  constructor(private readonly name: string) {}

  get(owner: Owner): Value | undefined {
    return (owner as Record<string, Value>)[this.name];
  }

  set(owner: Owner, value: Value): void {
    (owner as Record<string, Value>)[this.name] = value;
  }
}
