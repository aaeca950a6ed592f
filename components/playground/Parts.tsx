import type { ReactNode } from 'react';
import { SeverityIcon } from '@/components/findings/SeverityIcon';
import { ReportLink } from '@/components/ui/ReportLink';
import { Revealed } from '@/components/ui/Revealed';
import { useAction } from '@/lib/browser/queries';
import { showFrame } from '@/lib/browser/route';
import { UNCHECKED } from '@/lib/playground/call-look';
import type { ChatFinding, FrameLink, Part } from '@/lib/playground/conversation';
import { describeFile } from '@/lib/playground/entries';

function Picture({ chat, name }: { chat: string; name: string }): ReactNode {
  const { data, error } = useAction('chats/image', { chat, name });
  if (error) return <p className="text-muted">{error.message}</p>;
  return data && <img src={data.url} alt="From the server" className="mt-1 max-h-28 max-w-full" />;
}

/** Content as the model receives it, so it is not rendered as Markdown. */
export function Parts({ chat, folder, parts }: { chat: string; folder: string; parts: Part[] }): ReactNode {
  return (
    <div className="wire wrap-anywhere max-h-44 space-y-1 overflow-auto whitespace-pre-wrap">
      {parts.length === 0 && <p className="text-muted">(The result is empty.)</p>}
      {parts.map((part, index) => (
        <div key={index} className={part.type === 'file' ? 'text-muted' : ''}>
          <Revealed text={part.type === 'text' ? part.text : describeFile(part, folder + part.name)} />
          {part.type === 'file' && part.kind === 'image' && <Picture chat={chat} name={part.name} />}
        </div>
      ))}
    </div>
  );
}

export function Findings({ findings, frame }: { findings: ChatFinding[]; frame?: FrameLink }): ReactNode {
  if (findings.length === 0) return null;
  return (
    <ul aria-label="Findings" className="space-y-1 rounded bg-warn/8 px-2 py-1">
      {findings.map(({ rule, severity, message, quote }, index) => (
        <li key={index} className="flex gap-1.5">
          <span className="pt-0.75">
            <SeverityIcon severity={severity} />
          </span>
          <div className="wrap-anywhere min-w-0">
            <Revealed text={message} /> <span className="wire text-muted">{rule}</span>{' '}
            {frame && rule !== UNCHECKED && (
              <ReportLink recording={frame.recording} frame={frame.seq} rule={rule} className="text-xs" />
            )}
            {quote && (
              <blockquote className="wire border-l-2 pl-2 text-muted">
                <Revealed text={quote} />
              </blockquote>
            )}
          </div>
        </li>
      ))}
    </ul>
  );
}

export const FrameButton = ({ frame }: { frame: FrameLink }): ReactNode => (
  <button type="button" className="link shrink-0 px-1.5 text-xs" onClick={() => showFrame(frame.recording, frame.seq)}>
    Show in traffic
  </button>
);
