import { namesBySpelling, type SecretList } from '@/lib/secrets/mask';

/** Every secret that a recording was told of, sure or probable. */
export class ProtectedValues {
  private readonly values = new Set<string>();
  private spelled?: Buffer[];

  /** Returns those that are new. */
  add(secrets: SecretList): (readonly [name: string, value: string])[] {
    const fresh = [...secrets].filter(([, value]) => !this.values.has(value) && this.values.add(value));
    if (fresh.length > 0) this.spelled = undefined;
    return fresh;
  }

  get spellings(): Buffer[] {
    this.spelled ??= Array.from(namesBySpelling(Array.from(this.values, (value) => ['', value])).keys(), (spelling) =>
      Buffer.from(spelling),
    );
    return this.spelled;
  }
}
