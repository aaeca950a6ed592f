import { Paperclip, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '@/components/ui/Button';
import { Revealed } from '@/components/ui/Revealed';
import { act } from '@/lib/browser/api';
import { attempt } from '@/lib/browser/toasts';
import type { Attachment } from '@/lib/playground/conversation';
import { FrameView } from './FrameView';
import { Findings, FrameButton, Parts } from './Parts';

interface AttachmentProps {
  chat: string;
  folder: string;
  index: number;
  entry: Attachment;
  removable: boolean;
}

export function AttachmentCard({ chat, folder, index, entry, removable }: AttachmentProps): ReactNode {
  const { label, frame, findings, messages } = entry;
  return (
    <section aria-label="Attachment" className="ml-auto max-w-[85%] rounded border">
      <header className="flex h-7 items-center gap-1.5 rounded-t bg-selected pr-0.5 pl-2">
        <Paperclip size={13} className="shrink-0" aria-hidden />
        <h2 title={label} className="flex-1 truncate font-medium">
          <Revealed text={label} />
        </h2>
        {frame && <FrameButton frame={frame} />}
        {removable && (
          <IconButton
            icon={X}
            label="Remove the attachment"
            onClick={() => attempt(act('chats/detach', { chat, entry: index }))}
          />
        )}
      </header>
      {frame && <FrameView chat={chat} frame={frame} />}
      <div className="space-y-1.5 px-2 py-1.5">
        {messages.map(({ role, parts }, nth) => (
          <div key={nth}>
            {(messages.length > 1 || role !== 'user') && <h3 className="caption">{role}</h3>}
            <Parts chat={chat} folder={folder} parts={parts} />
          </div>
        ))}
        <Findings findings={findings} frame={frame} />
      </div>
    </section>
  );
}
