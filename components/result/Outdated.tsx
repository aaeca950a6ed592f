import type { ReactNode } from 'react';
import { Revealed } from '@/components/ui/Revealed';
import { useScope } from '@/lib/browser/scope';
import type { CallView } from '@/lib/views/call';

/** Says so if a result is not for what is on screen now. `inForm` is the `hashOfGiven` of what the form would send. */
export function Outdated({ call, inForm }: { call: CallView; inForm?: number }): ReactNode {
  const { server } = useScope();
  const isForOthers = inForm !== undefined && call.given !== undefined && call.given !== inForm;
  const before = server?.transport === 'stdio' ? 'From before the restart.' : 'From an earlier connection.';
  if (!isForOthers && !(server && call.isFromBefore)) return null;
  return (
    <p data-testid="outdated" className="line-clamp-2 shrink-0 wrap-anywhere border-b px-3 py-0.5 text-warn text-xs">
      {server && call.isFromBefore && `${before} `}
      {isForOthers && (
        <>
          {server ? 'Sent with other arguments: ' : 'Sent with '}
          <span className="wire">
            <Revealed text={call.arguments || call.method === 'resources/read' ? call.preview : 'no arguments'} />
          </span>
        </>
      )}
    </p>
  );
}
