import { plural } from '@/lib/base/format';
import type { RecordingInfo } from '@/lib/recording/info';
import { post } from './api';
import { refreshRecordings } from './queries';
import { showSubject } from './route';
import { toast } from './toasts';

/** Imports an exported recording and opens it. */
export async function importRecordingFile(file: File): Promise<void> {
  toast(`Importing ${file.name}…`);
  const info = await post<RecordingInfo & { others?: RecordingInfo[] }>(
    `recordings/import?name=${encodeURIComponent(file.name)}`,
    file,
  );
  await refreshRecordings();
  showSubject({ recording: info.id });
  toast(`Imported ${info.others ? plural(info.others.length + 1, 'recording') : plural(info.frames, 'frame')}`);
}
