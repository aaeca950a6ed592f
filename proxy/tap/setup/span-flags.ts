import type { TapSpans } from '@/lib/tap/spans';
import { collectorUrl } from '@/proxy/recordings/collector-url';

export interface SpanFlags {
  otlp?: string;
  withContent?: boolean;
}

/** Throws if the URL is not a collector's, so that no host gets a tap that would fail to start. */
export const checkedSpans = (spans: TapSpans | undefined): TapSpans | undefined =>
  spans && { url: collectorUrl(spans.url).href, withContent: spans.withContent || undefined };

export function spansOf({ otlp, withContent }: SpanFlags): TapSpans | undefined {
  if (withContent && otlp === undefined) throw new Error('--with-content is for --otlp.');
  return checkedSpans(otlp === undefined ? undefined : { url: otlp, withContent });
}

export const flagsOf = (spans: TapSpans | undefined): string[] =>
  spans ? ['--otlp', spans.url, ...(spans.withContent ? ['--with-content'] : [])] : [];
