import * as z from 'zod';
import { HOST_IDS } from '@/lib/config/host-ids';

/** What a bug report is about. Any view can name it, and the report feature writes it. */
export const reported = z.object({
  recording: z.string(),
  /** Any frame of the call, or a frame with the finding. Without it or `rule`, the latest failure is reported. */
  frame: z.number().int().positive().optional(),
  rule: z.string().optional(),
  /** These tell apart the findings of one rule on one frame. */
  path: z.string().optional(),
  subject: z.string().optional(),
  /** Report what this host does: to all, to what is in `frame`, or to the tool or result at `position` there. */
  host: z.enum(HOST_IDS).optional(),
  serverName: z.string().optional(),
  position: z.array(z.number()).optional(),
  /** A failure that the frames alone do not show, with the lines that say what it was. */
  failure: z.object({ kind: z.enum(['step', 'accepted', 'case', 'arrival']), lines: z.array(z.string()) }).optional(),
  /** The repeat that the call was one of. */
  repeat: z.object({ calls: z.number(), concurrency: z.number() }).optional(),
  /** The run that the call or finding is from. */
  suite: z
    .object({
      file: z.string(),
      environment: z.string().optional(),
      /** The names of the variables that were given a value. */
      variables: z.array(z.string()).optional(),
      eachRevision: z.boolean().optional(),
      restartBetweenSteps: z.boolean().optional(),
      failOn: z.string().optional(),
    })
    .optional(),
});
export type Reported = z.output<typeof reported>;
