import { type LucideIcon, Pencil, Trash2 } from 'lucide-react';
import type { ComponentType } from 'react';
import type { RecordingInfo } from '@/lib/recording/info';
import { DeleteDialog } from './DeleteDialog';
import { RenameDialog } from './RenameDialog';

export interface RecordingChange {
  label: string;
  icon: LucideIcon;
  Dialog: ComponentType<{ info: RecordingInfo; onClose(): void }>;
}

/** What can be done to a recording from its header and from the results of a search. */
export const CHANGES: RecordingChange[] = [
  { label: 'Rename…', icon: Pencil, Dialog: RenameDialog },
  { label: 'Delete…', icon: Trash2, Dialog: DeleteDialog },
];
