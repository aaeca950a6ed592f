import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';

export interface ProcessEntry {
  pid: number;
  parent: number;
  /** The process group. Windows has none. */
  group?: number;
  /** With the id, this tells one process from a later one. On Windows it is in milliseconds since 1970. */
  started: number;
  /** How many system calls (macOS) or reads, writes and other requests (Windows) it has made. See `readOperations`. */
  operations?: number;
}

export interface LinuxProcess extends ProcessEntry {
  name: string;
  session: number;
  isZombie: boolean;
  /** Rises each time it collects a child that has ended. */
  reaped: number;
  /** Whether it ignores SIGCHLD, so that its children end uncollected. */
  ignoresChildren: boolean;
}

/** A process that Loupe started. The id was surely its own between the two times, in milliseconds since 1970. */
export interface Root {
  pid: number;
  from: number;
  /** Unset while it runs. */
  until?: number;
}

const LISTING_MS = 10_000;
/** The Windows clock ticks about every 16 ms. */
const CLOCK_SLACK_MS = 20;
const WINDOWS_LISTING =
  "Get-CimInstance Win32_Process | Where-Object CreationDate | ForEach-Object { '{0} {1} {2} {3}' -f $_.ProcessId, $_.ParentProcessId, ([DateTimeOffset]$_.CreationDate).ToUnixTimeMilliseconds(), ($_.ReadOperationCount + $_.WriteOperationCount + $_.OtherOperationCount) }";
/**
 * No program of macOS prints this quickly. It is `proc_pidinfo(pid, PROC_PIDTASKINFO)` as a system call, and
 * `pti_syscalls_unix` from the 96 bytes that it returns.
 */
const MAC_SYSTEM_CALLS =
  'for (@ARGV) { my $info = chr(0) x 96; printf "%d %u\\n", $_, unpack("x76 L", $info) if syscall(336, 2, $_ + 0, 4, 0, $info, 96) == 96 }';
const SIGCHLD_BIT = 1 << 16;

async function rowsOf(command: string, args: string[]): Promise<string[][]> {
  const options = { windowsHide: true, timeout: LISTING_MS, env: { ...process.env, LC_ALL: 'C' } };
  const { stdout } = await promisify(execFile)(command, args, options);
  return stdout
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/));
}

/** A file under /proc. Undefined if its process has ended or is another user's. */
export function procText(path: string): string | undefined {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return undefined;
  }
}

export function linuxProcess(pid: number): LinuxProcess | undefined {
  const stat = procText(`${pid}/stat`);
  if (!stat) return undefined;
  // The fields follow the program's name, which is in brackets and can hold anything.
  const nameEnd = stat.lastIndexOf(')');
  const fields = stat.slice(nameEnd + 2).split(' ');
  return {
    pid,
    name: stat.slice(stat.indexOf('(') + 1, nameEnd),
    isZombie: fields[0] === 'Z',
    parent: Number(fields[1]),
    group: Number(fields[2]),
    session: Number(fields[3]),
    // The page faults of its collected children. Every process has some.
    reaped: Number(fields[8]),
    started: Number(fields[19]),
    ignoresChildren: (Number(fields[30]) & SIGCHLD_BIT) !== 0,
  };
}

export const linuxPids = (): number[] => readdirSync('/proc').map(Number).filter(Number.isInteger);

/** Linux is read from /proc, since containers often lack ps. */
export const linuxProcesses = (): ProcessEntry[] =>
  linuxPids()
    .flatMap((pid) => linuxProcess(pid) ?? [])
    .filter(({ isZombie }) => !isZombie);

async function list(): Promise<ProcessEntry[]> {
  if (process.platform === 'linux') return linuxProcesses();
  if (process.platform === 'win32') {
    const rows = await rowsOf('powershell.exe', ['-NoProfile', '-NonInteractive', '-Command', WINDOWS_LISTING]);
    return rows.map(([pid, parent, started, operations]) => ({
      pid: Number(pid),
      parent: Number(parent),
      started: Number(started),
      operations: Number(operations),
    }));
  }
  const rows = await rowsOf('ps', ['-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'pgid=', '-o', 'lstart=']);
  return rows.map(([pid, parent, group, ...date]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    started: Date.parse(date.join(' ')),
  }));
}

/** Empty if the system will not say. No process is then ended on a guess. */
export const readProcesses = (): Promise<ProcessEntry[]> => list().catch(() => []);

/** As `readProcesses`, with `operations` where macOS or Windows gives it. */
export async function readOperations(): Promise<ProcessEntry[]> {
  const table = await readProcesses();
  if (process.platform !== 'darwin') return table;
  const pids = table.map(({ pid }) => String(pid));
  const rows = await rowsOf('/usr/bin/perl', ['-e', MAC_SYSTEM_CALLS, ...pids]).catch(() => []);
  const counts = new Map(rows.map(([pid, count]) => [Number(pid), Number(count)]));
  return table.map((entry) => ({ ...entry, operations: counts.get(entry.pid) }));
}

/** These processes, if they still run, and their descendants. */
export function withDescendants(table: ProcessEntry[], known: ProcessEntry[]): ProcessEntry[] {
  const found = new Set(
    table.filter((entry) => known.some(({ pid, started }) => entry.pid === pid && entry.started === started)),
  );
  // Windows keeps the id of a dead parent, so a process that is older than its supposed parent is a stranger's child.
  for (const { pid, started } of found)
    for (const entry of table) if (entry.parent === pid && entry.started >= started) found.add(entry);
  return [...found];
}

/** A root's processes, and never a stranger's that has one of their former ids. */
export function treeOf(table: ProcessEntry[], { pid, from, until }: Root): ProcessEntry[] {
  const isOwn = (entry: ProcessEntry): boolean => {
    if (entry.group === undefined) {
      const inTime = entry.started >= from - CLOCK_SLACK_MS && entry.started <= (until ?? Number.POSITIVE_INFINITY);
      return inTime && (entry.pid === pid || entry.parent === pid);
    }
    return entry.group === pid || (entry.pid === pid && until === undefined);
  };
  // An id is not reused while a group has it. So if it has been, the group of that name is a stranger's.
  const isReused = until !== undefined && table.some((entry) => entry.pid === pid && entry.group !== undefined);
  return isReused ? [] : withDescendants(table, table.filter(isOwn));
}
