export const RECORDING_SOURCES = ['page', 'command', 'import', 'tap'] as const;

export interface RecordingInfo {
  id: string;
  name: string;
  /** With `reach`, the identity of the server that it was made from. An imported recording has neither. */
  server?: string;
  /** Missing in a recording from before servers had identities. */
  reach?: string;
  /** The command or URL, with secrets masked. */
  target: string;
  source: (typeof RECORDING_SOURCES)[number];
  startedAt: number;
  frames: number;
  bytes: number;
  /** A running Loupe is still adding to it. */
  live: boolean;
  /** A warning about the recording, such as that its file was cut off. */
  notice?: string;
}

export type NewRecording = Omit<RecordingInfo, 'frames' | 'bytes' | 'live'>;

/** A bookmark, a note or both, on the row that starts at frame `seq`. */
export interface Note {
  seq: number;
  bookmarked: boolean;
  text: string;
}
