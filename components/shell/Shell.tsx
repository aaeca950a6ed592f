import { KeyRound } from 'lucide-react';
import { lazy, type ReactNode, useEffect, useMemo } from 'react';
import { FEATURES } from '@/components/features';
import { Welcome } from '@/components/servers/Welcome';
import { Boundary } from '@/components/ui/Boundary';
import { Empty } from '@/components/ui/Empty';
import { Loading } from '@/components/ui/Loading';
import { Notice } from '@/components/ui/Notice';
import { useFilled } from '@/components/ui/Pane';
import { Split } from '@/components/ui/Split';
import { TypeAhead } from '@/components/ui/TypeAhead';
import { useIsNarrow } from '@/components/ui/useIsNarrow';
import type { ServerView } from '@/lib/api/server';
import { ApiError } from '@/lib/browser/api';
import { useCode } from '@/lib/browser/code';
import { closeDialog, useDialog } from '@/lib/browser/dialogs';
import { FeaturesContext } from '@/lib/browser/feature';
import { useNews } from '@/lib/browser/news';
import { useRecordingInfo, useServers } from '@/lib/browser/queries';
import { ResultViewsContext } from '@/lib/browser/result-view';
import { navigate, useFirstRouteKey, useRoute } from '@/lib/browser/route';
import { type Scope, ScopeContext } from '@/lib/browser/scope';
import { DropZone } from './DropZone';
import { Sidebar, SidebarDrawer } from './Sidebar';
import { Toasts } from './Toasts';
import { useShortcuts } from './useShortcuts';
import { Workspace } from './Workspace';

const ShortcutsDialog = lazy(() => import('./ShortcutsDialog'));

function Palette(): ReactNode {
  const { data, error } = useCode('palette', () => import('./Palette'));
  if (error) throw error;
  return data ? <data.default /> : <LoadingDialog />;
}

function LoadingDialog(): ReactNode {
  return useDialog().open && <TypeAhead onClose={closeDialog} />;
}

function ShellDialogs(): ReactNode {
  const kind = useDialog().open?.kind;
  return kind === 'palette' ? <Palette /> : kind === 'shortcuts' && <ShortcutsDialog />;
}

const RESULT_VIEWS = FEATURES.flatMap(({ resultView }) => resultView ?? []);
const SCREENS = FEATURES.flatMap(({ screen }) => screen ?? []);

export function Shell(): ReactNode {
  const reachable = useNews();
  const { data, error } = useServers();
  const wanted = useRoute('server');
  const past = useRoute('recording');
  const screenKey = useFirstRouteKey(SCREENS.map(({ routeKey }) => routeKey));
  const subject = useRoute(screenKey ?? 'recording');
  const Screen = SCREENS.find(({ routeKey }) => routeKey === screenKey)?.Screen;
  const info = useRecordingInfo(past);
  // Without its proxy no server is connected, and no call is running.
  const servers = useMemo(
    () => (data?.servers ?? []).map((each): ServerView => (reachable ? each : { ...each, status: 'disconnected' })),
    [data, reachable],
  );
  const byId = (id: string | undefined): Scope['server'] => servers.find((each) => each.id === id);
  const server = past ? undefined : (byId(wanted) ?? byId(data?.opening) ?? servers[0]);
  const live = reachable && (server !== undefined || (info?.live ?? false));
  const isTap = info?.source === 'tap';
  const scope = useMemo(
    (): Scope => ({ server, recording: past ?? server?.recording, live, isTap }),
    [server, past, live, isTap],
  );
  const isNarrow = useIsNarrow();
  const isFilled = useFilled((filled) => filled.name !== undefined);
  useShortcuts(Screen ? undefined : server);
  useEffect(() => void (server && !wanted && navigate({ server: server.id }, { replace: true })), [server, wanted]);

  if (error instanceof ApiError && error.status === 401) {
    return (
      <Empty icon={KeyRound} title="This page needs its token">
        <p>Open the whole URL that mcp-loupe printed in the terminal, with its #token= part.</p>
      </Empty>
    );
  }
  if (!data) return <Loading error={error} />;
  return (
    <ScopeContext value={scope}>
      <FeaturesContext value={FEATURES}>
        <DropZone className="flex h-full flex-col">
          {!reachable && (
            <Notice tone="bad" className="m-1">
              The Loupe proxy is gone. Start it again, and this page carries on by itself.
            </Notice>
          )}
          {reachable && FEATURES.map(({ Notices }, index) => Notices && <Notices key={index} />)}
          {/* The panes behind one that fills the window are hidden, so that the focus cannot reach them. */}
          <div className={`flex min-h-0 flex-1 flex-col ${isFilled ? 'invisible' : ''}`}>
            {isNarrow && <SidebarDrawer servers={servers} subject={subject ?? server?.id} />}
            <Split id="shell" panes={[{ size: '190px', min: 175 }, { min: isNarrow ? 0 : 600 }]}>
              {!isNarrow && <Sidebar servers={servers} />}
              <main className="flex min-h-0 flex-1 flex-col">
                <Boundary key={subject ?? server?.id}>
                  <ResultViewsContext value={RESULT_VIEWS}>
                    {Screen ? <Screen /> : server || past ? <Workspace info={info} /> : <Welcome />}
                  </ResultViewsContext>
                </Boundary>
              </main>
            </Split>
          </div>
          {FEATURES.map(
            ({ Overlays }, index) =>
              Overlays && (
                <Boundary key={index} fallback={<LoadingDialog />}>
                  <Overlays servers={servers} />
                </Boundary>
              ),
          )}
          <Boundary fallback={<LoadingDialog />}>
            <ShellDialogs />
          </Boundary>
          <Toasts />
        </DropZone>
      </FeaturesContext>
    </ScopeContext>
  );
}
