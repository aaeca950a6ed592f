import * as z from 'zod';
import { RECORDING_SOURCES, type RecordingInfo } from '@/lib/recording/info';
import { MAX_SEARCH_LENGTH } from './limits';

export const searchInputs = {
  /** Searches for a moment, and gives a window of what has been found. Ask again until `left` is 0. */
  'search/recordings': z.object({
    text: z.string().max(MAX_SEARCH_LENGTH),
    sources: z.array(z.enum(RECORDING_SOURCES)).optional(),
    offset: z.number().int().nonnegative(),
    limit: z.number().int().nonnegative().max(1000),
  }),
};

export type SearchInput = z.output<(typeof searchInputs)['search/recordings']>;

/** Text in a frame as it is stored, or in a note, with what stands around it. */
export interface TextMatch {
  seq: number;
  before: string;
  text: string;
  after: string;
  /** The text is in the note on this frame. */
  isNote?: true;
}

export interface SearchHit {
  info: RecordingInfo;
  /** The present name of its server, if that is saved. */
  serverName?: string;
  /** Missing if the name, the server and the date were enough. */
  match?: TextMatch;
}

export interface SearchProgress {
  /** How many recordings there are to search. */
  recordings: number;
  /** How many of them are still to be searched. */
  left: number;
  /** The share of their bytes that has been searched. */
  share: number;
  /** How many could not be read to their end. */
  unreadable: number;
  /** How many match so far. */
  total: number;
  /** How each date was understood. */
  dates: string[];
}

export interface SearchAnswer extends SearchProgress {
  text: string;
  offset: number;
  hits: SearchHit[];
}

type SearchInputs = typeof searchInputs;
declare module '@/lib/api/actions' {
  interface ActionInputs extends SearchInputs {}
  interface ActionOutputs {
    'search/recordings': SearchAnswer;
  }
}
