import type { ReactNode } from 'react';

export function Progress({ label, share }: { label: string; share: number }): ReactNode {
  const percent = Math.floor(share * 100);
  return (
    <span role="progressbar" aria-label={label} aria-valuenow={percent} className="flex items-center gap-1.5">
      <span className="h-1 w-12 overflow-hidden rounded-full bg-line">
        <span style={{ width: `${percent}%` }} className="block h-full bg-accent" />
      </span>
      {label} {percent}%
    </span>
  );
}
