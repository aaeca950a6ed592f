import * as z from 'zod';
import { reported } from '@/lib/api/reported';
import { serverConfig } from '@/lib/config/server';
import type { Masked } from '@/lib/secrets/tally';

const choice = reported.extend({
  shell: z.enum(['posix', 'powershell']).default('posix'),
  unmask: z.array(z.string()).default([]),
});
export type ReportChoice = z.output<typeof choice>;

export interface Report {
  markdown: string;
  masked: Masked[];
}

export const reportInputs = { 'report/write': choice };

/** The action adds what the reader thread does not know. */
export const reportViewInputs = {
  'report/text': choice.extend({
    config: serverConfig.optional(),
    maskKeys: z.array(z.string()),
    maskPatterns: z.array(z.string()),
  }),
};

type ReportInputs = typeof reportInputs;
declare module '@/lib/api/actions' {
  interface ActionInputs extends ReportInputs {}
  interface ActionOutputs {
    'report/write': Report;
  }
}

type ReportViewInputs = typeof reportViewInputs;
declare module '@/lib/api/views' {
  interface ViewInputs extends ReportViewInputs {}
  interface ViewOutputs {
    'report/text': Report;
  }
}
