import * as z from 'zod';
import { tapSpans } from '../spans';
import type { Hunk } from './diff';

export interface EntryView {
  label: string;
  project?: string;
  /** The server's own command or URL, with secrets masked. */
  target: string;
  isWrapped: boolean;
  backup?: string;
  /** The port of the tap that a wrapped URL leads to. */
  port?: number;
  /** Why it cannot be wrapped. */
  obstacle?: string;
}

export interface HostConfigView {
  path: string;
  host?: string;
  entries: EntryView[];
  /** Why the file cannot be read. */
  problem?: string;
}

/** What wrapping an entry would write. */
export interface WrapPlan {
  path: string;
  host?: string;
  hunks: Hunk[];
  notes: string[];
  /** A digest of the file that the hunks were made from. Only that file is written. */
  seen: string;
  /** For a URL, the port that its tap will take. */
  port?: number;
}

const entry = z.object({ path: z.string(), server: z.string() });
const planned = entry.extend({ spans: tapSpans.optional() });

export const wrapInputs = {
  /** The hosts' configs on this computer, or the one at `path`. */
  'taps/configs': z.object({ path: z.string().optional() }),
  'taps/plan': planned,
  'taps/wrap': planned.extend({ seen: z.string(), port: z.number().int().min(1).max(65535).optional() }),
  'taps/unwrap': entry,
  'taps/resume': entry,
};

interface WrapOutputs {
  'taps/configs': { configs: HostConfigView[] };
  'taps/plan': WrapPlan;
  'taps/wrap': { backup: string };
}

type WrapInputs = typeof wrapInputs;
declare module '@/lib/api/actions' {
  interface ActionInputs extends WrapInputs {}
  interface ActionOutputs extends WrapOutputs {}
}
