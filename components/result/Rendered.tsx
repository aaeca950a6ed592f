import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/Badge';
import { Revealed } from '@/components/ui/Revealed';
import { Diff } from '@/components/viewer/Diff';
import { Viewer } from '@/components/viewer/Viewer';
import { formatTime, plural } from '@/lib/base/format';
import { fileNameFor } from '@/lib/base/media';
import type { BodyRef } from '@/lib/recording/call';
import type { CallView } from '@/lib/views/call';
import { CacheBadge } from './CacheBadge';
import { CallProgress } from './CallProgress';
import { ContentList } from './ContentList';
import { DuringCall } from './DuringCall';
import { CARD, structureModes } from './TextContent';
import { Verdict } from './Verdict';

interface RenderedProps {
  recording: string;
  call: CallView;
  /** The answer of the previous run. */
  before?: BodyRef;
  /** Whether to show a diff against `before`. */
  compare: boolean;
  running: boolean;
  onResend?(): void;
}

/** The Rendered view of a call: any failure first, then whatever content arrived. */
export function Rendered({ recording, call, before, compare, running, onResend }: RenderedProps): ReactNode {
  const { answer, contents, structured, cache, error, announcedAt } = call;
  const isUpdate = announcedAt !== undefined;
  const time = formatTime(announcedAt ?? call.at).slice(0, 8);
  const isBare = answer && !error && !structured && contents?.items.length === 0;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <div tabIndex={0} className="min-h-0 flex-1 space-y-2 overflow-auto p-2 -outline-offset-2 [container-type:size]">
      {running && !answer && <CallProgress call={call} />}
      <Verdict recording={recording} call={call} onResend={onResend} />
      {answer && (isUpdate || (compare && before)) && (
        <section aria-label="Update" className="rounded border border-accent/40">
          <p className="px-2 pt-1.5">
            {isUpdate
              ? `The server announced a change at ${time}, so Loupe read it again.`
              : `Run at ${time}, against the run before:`}
          </p>
          {before && <Diff before={before} after={answer} />}
        </section>
      )}
      {call.description && (
        <p className="px-1 text-muted">
          <Revealed text={call.description} />
        </p>
      )}
      {contents && <ContentList contents={contents} />}
      {structured && (
        <Viewer
          className={CARD}
          title="structuredContent"
          body={structured.body}
          fileName={fileNameFor(undefined, 'application/json', call.subject)}
          modes={structureModes(structured)}
        />
      )}
      {error?.data && (
        <Viewer
          className={CARD}
          title="error.data"
          body={error.data}
          modes={[{ label: 'Tree', as: 'tree', body: error.data }]}
        />
      )}
      {isBare && (
        <Viewer
          className={CARD}
          title="The result has no content"
          body={answer}
          modes={[{ label: 'Tree', as: 'tree', body: answer }]}
        />
      )}
      <DuringCall recording={recording} call={call} />
      <p className="flex flex-wrap gap-1.5 empty:hidden">
        {call.task && !running && <Badge title={call.task.id}>ran as a task</Badge>}
        {call.exchanges > 1 && <Badge>took {plural(call.exchanges, 'request')}</Badge>}
        {call.masked && (
          <Badge tone="warn" title="A secret was replaced before this was stored">
            masked
          </Badge>
        )}
        {cache && <CacheBadge cache={cache} />}
      </p>
    </div>
  );
}
