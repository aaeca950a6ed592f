import { randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { Scan } from '@/lib/base/json/scan';
import type { Settings } from '@/lib/config/settings';
import { settingsIn } from './documents';
import { type WriterCalls, writerFor } from './writer-thread';

interface StoreEvents {
  /** Frames of this recording are on disk. */
  appended: [recording: string];
  /** `trouble` has changed. */
  trouble: [];
}

export const newRecordingId = (): string =>
  `${new Date().toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-')}-${randomBytes(3).toString('hex')}`;

/** The writing side of the data folder. All writes go through one writer. */
export class Store extends EventEmitter<StoreEvents> {
  readonly writer: WriterCalls;
  settings: Settings;
  /** Why frames cannot be stored at present. Meanwhile they are kept in memory, and reading from servers is paused. */
  trouble?: string;
  /** Set by a process that has a reader thread. */
  scanArrived?: (recording: string, seq: number, bytes: Uint8Array) => Promise<Scan>;
  /** Hands that reader the scan of a message that was just recorded. */
  keepScan?: (recording: string, seq: number, scan: Scan) => void;

  constructor(
    readonly home: string,
    settings: Settings = settingsIn(home).read(),
  ) {
    super();
    this.setMaxListeners(0);
    this.settings = settings;
    this.writer = writerFor(home);
  }

  configure(settings: Settings): void {
    settingsIn(this.home).update(() => settings);
    this.settings = settings;
  }

  report(trouble: string | undefined): void {
    if (this.trouble === trouble) return;
    this.trouble = trouble;
    this.emit('trouble');
  }
}
