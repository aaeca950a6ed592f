import { create } from 'zustand';
import type { Reported } from '@/lib/api/reported';
import type { ServerView } from '@/lib/api/server';
import type { RecordingInfo } from '@/lib/recording/info';

/** Asks for the server that a frame of this recording is to go to. */
export interface ServerQuestion {
  recording: RecordingInfo;
  /** What will be done, as the button's label. */
  verb: string;
  needsConnection: boolean;
  onChosen(server: ServerView): Promise<unknown>;
  /** Set where the recording has enough to make a new server from. */
  onAdd?(): Promise<unknown>;
}

export type OpenDialog =
  | { kind: 'report'; about: Reported }
  | { kind: 'which-server'; question: ServerQuestion }
  | { kind: 'palette' | 'shortcuts' | 'storage' | 'rules' }
  | { kind: 'tap'; server?: string }
  | { kind: 'tap-compare'; tapped: RecordingInfo }
  | { kind: 'add'; text?: string; name?: string }
  | { kind: 'edit' | 'consent' | 'connect-as'; server: string }
  | { kind: 'remove'; server: string; onCancel?(): void };

export const useDialog = create<{ open?: OpenDialog }>(() => ({}));

export const openDialog = (open: OpenDialog): void => useDialog.setState({ open });
export const closeDialog = (): void => useDialog.setState({ open: undefined });
