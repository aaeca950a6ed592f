import * as z from 'zod';
import type { Verification } from '@/lib/protocol/skills/verify';
import type { Place } from '@/lib/recording/call';

const skill = z.object({ server: z.string(), uri: z.string() });

export const skillInputs = {
  /** Gets a skill's entry again, then reads each of its folders and files. */
  'skills/verify': skill,
  /** Gets a skill's entry again, then lists its folders. It reads no file. */
  'skills/refresh': skill,
};

export const skillViewInputs = {
  /** `nth` tells listed entries with one URI apart, from 1. */
  'skills/skill': z.object({ recording: z.string(), uri: z.string(), nth: z.number().int().positive().default(1) }),
};

export interface SkillFile {
  path: string;
  uri: string;
  size?: number;
  /** Set if a host would not read it. */
  refused?: true;
  /** Of its latest read. Missing if it has not been read. */
  verification?: Verification;
  /** The frame that a failure is in: the read, or the listing of a folder that shows a refused file. */
  frame?: number;
}

export interface SkillView {
  /** The latest entry, from the list or from skills/get. */
  place?: Place;
  isListed: boolean;
  isDynamic: boolean;
  /** skills/get gave another entry than the list had. */
  hasChanged: boolean;
  /** Why the latest skills/get gave no entry, or why the entry cannot be used. */
  failure?: string;
  /** The frame that the failure is in. */
  frame?: number;
  files: SkillFile[];
}

type SkillInputs = typeof skillInputs;
declare module '@/lib/api/actions' {
  interface ActionInputs extends SkillInputs {}
}

type SkillViewInputs = typeof skillViewInputs;
declare module '@/lib/api/views' {
  interface ViewInputs extends SkillViewInputs {}
  interface ViewOutputs {
    'skills/skill': SkillView;
  }
}
