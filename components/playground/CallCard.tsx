import { CircleHelp, EyeOff, ShieldAlert } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { STATUS_LOOKS } from '@/components/status/Status';
import { Badge, TEXT_TONE } from '@/components/ui/Badge';
import { ReportLink } from '@/components/ui/ReportLink';
import { Revealed } from '@/components/ui/Revealed';
import { CALL_WORDS, type CallLook, lookOf } from '@/lib/playground/call-look';
import type { ModelCall } from '@/lib/playground/conversation';
import { asksUser } from '@/lib/playground/entries';
import { type CallStatus, isFailure } from '@/lib/recording/call';
import { Arguments, ModelArguments, Violations } from './Arguments';
import { Approval, Release } from './Decisions';
import { FrameView } from './FrameView';
import { Findings, FrameButton, Parts } from './Parts';

const LOOKS: Record<CallLook, Omit<(typeof STATUS_LOOKS)['ok'], 'label'>> = {
  ...STATUS_LOOKS,
  waiting: { tone: 'warn', Icon: CircleHelp },
  running: STATUS_LOOKS.pending,
  held: { tone: 'warn', Icon: ShieldAlert },
  invalid: { ...STATUS_LOOKS.mismatch, tone: 'bad' },
  denied: STATUS_LOOKS.cancelled,
  withheld: { tone: 'warn', Icon: EyeOff },
};

interface CallProps {
  chat: string;
  folder: string;
  call: ModelCall;
}

/** One tool call by the model: its arguments, the user's decision, and the result that the model gets. */
export const CallCard = memo(function CallCard({ chat, folder, call }: CallProps): ReactNode {
  const { name, input, edited, status, violations, findings = [], result, frame } = call;
  const look = lookOf(call);
  const { tone, Icon } = LOOKS[look];
  const spins = status === 'running' || status === 'checking';
  return (
    <section
      aria-label={`Call ${call.number}`}
      data-status={status}
      data-asks={asksUser(call)}
      tabIndex={-1}
      className="rounded border data-[asks=true]:border-warn"
    >
      <header className="flex h-7 items-center gap-2 rounded-t bg-panel pr-0.5 pl-2">
        <h2 title={name} className="wire truncate font-semibold">
          <Revealed text={name} />
        </h2>
        {call.destructive && <Badge tone="bad">destructive</Badge>}
        {edited && <Badge tone="accent">edited</Badge>}
        <span className={`ml-auto flex shrink-0 items-center gap-1 pr-1.5 ${TEXT_TONE[tone]}`}>
          <Icon size={13} className={spins ? 'animate-spin' : ''} aria-hidden />
          {CALL_WORDS[look]}
        </span>
        {frame && isFailure(look as CallStatus) && (
          <ReportLink recording={frame.recording} frame={frame.seq} className="px-1.5 text-xs" />
        )}
        {frame && <FrameButton frame={frame} />}
      </header>
      <div className="space-y-1.5 px-2 py-1.5">
        {status === 'waiting' ? (
          <Approval chat={chat} call={call} />
        ) : (
          <>
            <Arguments text={edited ?? input} />
            {edited && <ModelArguments text={input} />}
            <Violations lines={violations} />
          </>
        )}
      </div>
      {frame && <FrameView chat={chat} frame={frame} />}
      {(result.length > 0 || findings.length > 0 || status === 'ok') && (
        <div className="space-y-1.5 border-t px-2 py-1.5">
          <Parts chat={chat} folder={folder} parts={result} />
          <Findings findings={findings} frame={frame} />
          {status === 'held' && <Release chat={chat} call={call} />}
        </div>
      )}
    </section>
  );
});
