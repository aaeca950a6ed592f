import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/Badge';
import { ReportLink } from '@/components/ui/ReportLink';
import { Revealed } from '@/components/ui/Revealed';
import { SafeLink } from '@/components/ui/SafeLink';
import type { Flaw } from '@/lib/cards/api';
import { CARD_RULE_INFO } from '@/lib/rules/extensions/cards';
import { worstFirst } from '@/lib/rules/severity';

const TONES = { error: 'bad', warning: 'warn', info: 'muted' } as const;

/** What is wrong with a card, a line each. A line opens to its fix. */
export function Flaws({ flaws, recording }: { flaws: Flaw[]; recording?: string }): ReactNode {
  return worstFirst(flaws).map(({ rule, severity, message, frame }, index) => (
    <div key={index} data-rule={rule} className="flex items-baseline gap-2">
      <details className="min-w-0 flex-1">
        <summary className="wrap-anywhere flex items-baseline gap-1.5 py-0.5 hover:text-accent">
          <Badge tone={TONES[severity]}>{severity}</Badge>
          <span className="min-w-0">
            <Revealed text={message} />
          </span>
        </summary>
        <p className="pb-1 pl-4 text-muted">
          {CARD_RULE_INFO[rule].fix} <SafeLink href={CARD_RULE_INFO[rule].source}>{rule}</SafeLink>
        </p>
      </details>
      {recording && frame && <ReportLink recording={recording} frame={frame} rule={rule} />}
    </div>
  ));
}
