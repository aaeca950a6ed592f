import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { endianness } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

let key: string | undefined;

/**
 * Differs between any two builds of Loupe, and between versions of the engine that runs them. It is a digest of the
 * built files, which hold either the code or a digest of it. Throws if they have been replaced since this process began.
 */
export function buildKey(): string {
  if (key) return key;
  const folder = dirname(fileURLToPath(import.meta.url));
  const startedAt = Date.now() - process.uptime() * 1000;
  const hash = createHash('sha256').update(`${process.versions.v8} ${endianness()}`);
  const names = readdirSync(folder).filter((name) => name.endsWith('.js'));
  for (const name of names.sort()) {
    const path = join(folder, name);
    hash.update(name).update(readFileSync(path));
    if (statSync(path).ctimeMs > startedAt) throw new Error('Loupe was built again while it ran.');
  }
  key = hash.digest('hex');
  return key;
}
