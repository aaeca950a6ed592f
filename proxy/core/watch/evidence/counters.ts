import type { Root } from '@/proxy/core/transports/system/process-table';

/** Running totals for a server's processes. One that is unset was not read. */
export interface Counts {
  /** Rises when a process ends or cannot be read, since its last writes then go uncounted. */
  gaps: number;
  /** Whether the server runs where nothing counts its writes. */
  isHidden: boolean;
  /** Rises whenever a process does anything. */
  steps?: number;
  /** Bytes written to files, pipes and sockets alike. */
  bytes?: number;
  /** The system calls that wrote them. */
  writes?: number;
  /** Bytes of the page cache that were made dirty. Only files count, and a page that is dirty already does not. */
  dirtied?: number;
  /** Whether no thread was running. One that is may have made a write that `steps` and `bytes` do not show yet. */
  isStill?: boolean;
}

/** What a system says of the processes that a server and its build consist of. */
export interface Counters {
  add(root: Root): void;
  /** A reading that is not `full` is cheaper, and may leave out `steps` and `isStill`. */
  read(full: boolean): Counts | Promise<Counts>;
}
