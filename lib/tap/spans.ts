import * as z from 'zod';

/** The OpenTelemetry collector that a tap posts its spans to. */
export const tapSpans = z.object({ url: z.string().max(8000), withContent: z.boolean().optional() });
export type TapSpans = z.output<typeof tapSpans>;
