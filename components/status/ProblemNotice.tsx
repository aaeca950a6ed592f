import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/Badge';
import { Notice } from '@/components/ui/Notice';
import { Revealed } from '@/components/ui/Revealed';
import { isPastLimit } from '@/lib/base/limits';
import type { Problem } from '@/lib/base/problem';
import { Evidence } from './Evidence';

const FAULTS: Record<Problem['fault'], string | undefined> = {
  server: "the server's fault",
  network: "the network's fault",
  settings: 'check the settings',
  loupe: "Loupe's fault",
  user: undefined,
};

/** Whose fault a problem is, in a few words. */
export const blameOf = (problem: Problem): string | undefined =>
  isPastLimit(problem) ? "Loupe's limit" : FAULTS[problem.fault];

/** A failure: its cause, whose fault it is, and the evidence. The children are what can be done about it. */
export function ProblemNotice({
  problem,
  blame = blameOf(problem),
  className,
  children,
}: {
  problem: Problem;
  blame?: string;
  className?: string;
  children?: ReactNode;
}): ReactNode {
  const { message, hint, fault } = problem;
  return (
    <Notice tone={fault === 'user' ? 'warn' : 'bad'} className={className}>
      <p>
        <span className="font-medium">
          <Revealed text={message} />
        </span>{' '}
        {blame && <Badge tone="bad">{blame}</Badge>}
      </p>
      {hint && <p className="text-muted">{hint}</p>}
      <Evidence problem={problem} className="max-h-24" />
      {children && <div className="flex flex-wrap items-center gap-2 pt-0.5">{children}</div>}
    </Notice>
  );
}
