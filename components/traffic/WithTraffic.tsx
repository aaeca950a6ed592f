import { ChevronUp } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useEffect, useRef, useState } from 'react';
import { AfterPaint } from '@/components/ui/AfterPaint';
import { Boundary } from '@/components/ui/Boundary';
import { Button } from '@/components/ui/Button';
import { Loading } from '@/components/ui/Loading';
import { CoveredContext, Pane, restorePanes, useFilled } from '@/components/ui/Pane';
import { Split } from '@/components/ui/Split';
import { useIsNarrow } from '@/components/ui/useIsNarrow';
import { useCode } from '@/lib/browser/code';
import { navigate, useRoute } from '@/lib/browser/route';
import { readRowKey } from '@/lib/traffic/row-key';
import type { DetailProps } from './detail/Detail';
import { TrafficPane } from './TrafficPane';

const Composer = lazy(() => import('./composer/Composer'));

const FOLDED_KEY = 'mcp-loupe.traffic-folded';
const BESIDE_FILLED_LIST =
  'visible fixed top-0 narrow:top-2/5 right-0 bottom-0 z-21 w-2/5 narrow:w-full narrow:border-t border-l';

interface WithTrafficProps {
  /** The panes' sizes are remembered under this name. */
  id: string;
  /** Shows every server's traffic, whatever the URL says. */
  together?: boolean;
  /** The screen's own content has yet to come, and goes first. */
  waits?: boolean;
  children: ReactNode;
}

function Detail(props: DetailProps): ReactNode {
  const { data, error } = useCode('detail', () => import('./detail/Detail'));
  return data ? <data.Detail {...props} /> : <Loading error={error} />;
}

/** Closes a message that covers the screen when another part of that screen is asked for. */
function useUncover(isCovered: boolean, row: string | undefined): void {
  const part = `${useRoute('tab')} ${useRoute('item')}`;
  const last = useRef({ part, row });
  useEffect(() => {
    if (isCovered && part !== last.current.part && row === last.current.row)
      navigate({ row: undefined }, { replace: true });
    last.current = { part, row };
  }, [part, row]);
}

/**
 * A screen with the traffic below it. An open message gets a column as tall as both or, in a narrow window, covers the
 * screen. Either way the row that was clicked stays under the pointer.
 */
export function WithTraffic({ id, together, waits, children }: WithTrafficProps): ReactNode {
  const isNarrow = useIsNarrow();
  const key = useRoute('row');
  const row = readRowKey(key);
  const view = useRoute('view');
  const listFills = useFilled((filled) => filled.name === 'traffic');
  const [folded, setFolded] = useState(() => localStorage.getItem(FOLDED_KEY) === 'true');
  /** The id of the server whose composer is open. */
  const [composing, setComposing] = useState<string>();
  const isCovered = isNarrow && row !== undefined;
  useEffect(() => void (key && restorePanes('traffic', 'message')), [key]);
  useUncover(isCovered, key);

  function fold(on: boolean): void {
    localStorage.setItem(FOLDED_KEY, String(on));
    setFolded(on);
  }

  const message = row && (
    <div
      className={`flex flex-col bg-page ${listFills ? BESIDE_FILLED_LIST : isCovered ? 'absolute inset-0' : 'h-full'}`}
    >
      <Pane name="message">
        <Boundary>
          <Detail row={row} asCall={view !== 'frames' && view !== 'sequence'} onCompose={setComposing} />
        </Boundary>
      </Pane>
    </div>
  );

  return (
    <>
      <Split id={`${id}-message`} panes={[{ min: isNarrow ? 0 : 440 }, { size: '39%', min: 320 }]}>
        <div className="flex min-h-0 flex-1 flex-col">
          <Split id={id} vertical panes={[{ min: 140 }, { size: '32%', min: 100, name: 'traffic' }]}>
            <div className="relative flex min-h-0 flex-1 flex-col">
              <div className={`flex min-h-0 flex-1 flex-col ${isCovered ? 'invisible' : ''}`}>
                <CoveredContext value={isCovered}>{children}</CoveredContext>
              </div>
              {isNarrow && message}
            </div>
            {!folded && (
              <div
                className={`flex min-h-0 flex-1 flex-col ${listFills && row ? 'mr-[40%] narrow:mr-0 narrow:mb-[60vh]' : ''}`}
              >
                <Boundary>
                  <AfterPaint waits={waits}>
                    <TrafficPane together={together} onCompose={setComposing} onFold={() => fold(true)} />
                  </AfterPaint>
                </Boundary>
              </div>
            )}
          </Split>
          {folded && (
            <div className="flex shrink-0 border-t bg-panel px-1">
              <Button look="quiet" icon={ChevronUp} onClick={() => fold(false)}>
                Show the traffic
              </Button>
            </div>
          )}
        </div>
        {!isNarrow && message}
      </Split>
      <Suspense>{composing && <Composer serverId={composing} onClose={() => setComposing(undefined)} />}</Suspense>
    </>
  );
}
