import type { ReactNode } from 'react';
import { Terminal } from '@/components/ui/Terminal';
import type { Problem } from '@/lib/base/problem';
import { withoutColours } from '@/lib/views/preview';

/** Node's own stack frames would push the error out of sight. The traffic still has every line. */
const NODE_NOISE = /^(\s+at .*\bnode:.*|Node\.js v[\d.]+|\s*)$/;

/** The server's own words about a failure. */
export function Evidence({
  problem: { code, evidence },
  className,
}: {
  problem: Problem;
  className: string;
}): ReactNode {
  if (!evidence) return null;
  const lines = evidence.split(/\r?\n/).filter((line) => !NODE_NOISE.test(withoutColours(line)));
  // A build's first error matters most, and a process's last words.
  return (
    <Terminal
      label="What the server said"
      fromStart={code === 'build'}
      text={lines.join('\n')}
      className={`rounded ${className}`}
    />
  );
}
