import { create } from 'zustand';
import type { RecordingInfo } from '@/lib/recording/info';

/** Makes the search choose a recording for something, in place of opening it. */
export interface RecordingChoice {
  title: string;
  sources?: RecordingInfo['source'][];
  onChosen(id: string): void;
}

/** Apart from the other dialogs, since it opens over some. The text is kept, so that the next hit is easy to try. */
export const useRecordingSearch = create<{ isOpen: boolean; text: string; choice?: RecordingChoice }>(() => ({
  isOpen: false,
  text: '',
}));

export const openSearch = (text = useRecordingSearch.getState().text, choice?: RecordingChoice): void =>
  useRecordingSearch.setState({ isOpen: true, text, choice });

export const closeSearch = (): void => useRecordingSearch.setState({ isOpen: false });
