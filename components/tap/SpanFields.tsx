import type { ReactNode } from 'react';
import type { TapSpans } from '@/lib/tap/spans';

/** What the fields hold, and how to change it. */
export interface SpanChoice {
  typed: TapSpans;
  onChange(typed: TapSpans): void;
}

export const chosenSpans = ({ typed }: SpanChoice): TapSpans | undefined =>
  typed.url.trim() ? { ...typed, url: typed.url.trim() } : undefined;

/** Sets the tap's --otlp and --with-content. */
export function SpanFields({ typed, onChange }: SpanChoice): ReactNode {
  return (
    <div className="flex shrink-0 flex-wrap items-center gap-x-3 gap-y-1">
      <label className="flex flex-1 items-center gap-2 whitespace-nowrap">
        OpenTelemetry collector
        <input
          className="field wire min-w-32 flex-1"
          placeholder="None, or http://localhost:4318"
          spellCheck={false}
          value={typed.url}
          onChange={({ target }) => onChange({ ...typed, url: target.value })}
        />
      </label>
      <label className="flex items-center gap-2">
        <input
          type="checkbox"
          disabled={!typed.url.trim()}
          checked={!!typed.withContent}
          onChange={({ target }) => onChange({ ...typed, withContent: target.checked })}
        />
        With arguments and results
      </label>
    </div>
  );
}
