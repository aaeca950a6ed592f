import type { ReactNode } from 'react';
import { Revealed } from '@/components/ui/Revealed';
import { SafeLink } from '@/components/ui/SafeLink';
import type { Finding } from '@/lib/rules/finding';

function titleOf(link: string): string {
  const revision = /^https:\/\/modelcontextprotocol\.io\/specification\/([^/]+)/.exec(link)?.[1];
  if (revision) return `Specification ${revision}`;
  if (!link.startsWith('https://github.com/modelcontextprotocol/')) return "The provider's docs";
  return link.includes('/specification/') ? "The extension's specification" : "The extension's docs";
}

/** How to fix a finding, with a link to the specification or docs behind its rule. */
export function Advice({ finding: { fix, link } }: { finding: Finding }): ReactNode {
  return (
    <p className="wrap-anywhere text-muted">
      <span className="font-medium text-ink">Fix</span> <Revealed text={fix} />{' '}
      {link && <SafeLink href={link}>{titleOf(link)}</SafeLink>}
    </p>
  );
}
