import { savedIn } from '@/proxy/core/store/identity';
import type { ServerNames } from './search';

export const serverNamesIn = (home: string): ServerNames =>
  Object.fromEntries(savedIn(home).servers.map(({ id, config }) => [id, config.name]));
