import { constants, getPriority, setPriority } from 'node:os';

/** Lets other threads go first. Only on Linux does a priority apply to one thread instead of the whole process. */
export function lowerPriority(): void {
  if (process.platform === 'linux') setPriority(Math.max(constants.priority.PRIORITY_BELOW_NORMAL, getPriority()));
}
