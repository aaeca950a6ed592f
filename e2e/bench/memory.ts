import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** A process's resident memory, in MB. */
export const rssOf = (pid: number): number =>
  (Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) * 1024) / 1e6;

/** The most that it has been so far. Only Linux keeps that, so elsewhere this is the present figure. */
export function peakRssOf(pid: number): number {
  if (process.platform !== 'linux') return rssOf(pid);
  return (Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) * 1024) / 1e6;
}

export const megabytes = (size: number): string => `${Math.round(size)} MB`;
