import { BookOpen, Keyboard, PanelLeft, Search, SunMoon } from 'lucide-react';
import { type ReactNode, useEffect, useId, useRef } from 'react';
import { FEATURES } from '@/components/features';
import { AfterPaint } from '@/components/ui/AfterPaint';
import { Button } from '@/components/ui/Button';
import { Menu } from '@/components/ui/Menu';
import type { ServerView } from '@/lib/api/server';
import { openDialog } from '@/lib/browser/dialogs';
import { toggleManual } from '@/lib/browser/manual';
import { useScope } from '@/lib/browser/scope';
import { setTheme, THEMES, type Theme, useTheme } from '@/lib/browser/theme';

const THEME_LABELS: Record<Theme, string> = { system: 'As the system', light: 'Light', dark: 'Dark' };

/** What belongs to the page as a whole. */
function PageTools(): ReactNode {
  const chosen = useTheme((state) => state.theme);
  const scope = useScope();
  return (
    <>
      <Button look="quiet" icon={Search} title="Ctrl/⌘+K" onClick={() => openDialog({ kind: 'palette' })}>
        Go to…
      </Button>
      <Menu
        label="Theme"
        text="Theme"
        icon={SunMoon}
        items={THEMES.map((theme) => ({
          label: THEME_LABELS[theme],
          checked: theme === chosen,
          isChoice: true,
          onSelect: () => setTheme(theme),
        }))}
      />
      <Button look="quiet" icon={BookOpen} title="F1" onClick={() => toggleManual(scope)}>
        Manual
      </Button>
      <Button look="quiet" icon={Keyboard} title="?" onClick={() => openDialog({ kind: 'shortcuts' })}>
        Shortcuts
      </Button>
    </>
  );
}

const SECTIONS = FEATURES.flatMap(({ SidebarSection }) => SidebarSection ?? []);

/** The servers come first. The other sections have yet to fetch what they list. */
const Sections = ({ servers }: { servers: ServerView[] }): ReactNode =>
  SECTIONS.map((Section, index) =>
    index === 0 ? (
      <Section key={index} servers={servers} />
    ) : (
      <AfterPaint key={index}>
        <Section servers={servers} />
      </AfterPaint>
    ),
  );

export function Sidebar({ servers }: { servers: ServerView[] }): ReactNode {
  return (
    <aside className="flex min-h-0 flex-1 flex-col overflow-y-auto bg-panel">
      <Sections servers={servers} />
      <div className="mt-auto flex shrink-0 flex-wrap items-center justify-between border-t p-1 text-xs">
        <PageTools />
      </div>
    </aside>
  );
}

/** The sidebar of a narrow window: a bar at the top, with the lists in a drawer. `subject` names what is on screen. */
export function SidebarDrawer({ servers, subject }: { servers: ServerView[]; subject?: string }): ReactNode {
  const id = useId();
  const drawer = useRef<HTMLElement>(null);
  useEffect(() => drawer.current?.hidePopover(), [subject]);
  return (
    <div className="flex h-7 shrink-0 items-center gap-1 border-b bg-panel px-1 text-xs">
      <Button look="quiet" icon={PanelLeft} popoverTarget={id} className="mr-auto">
        Servers, suites and recordings
      </Button>
      <PageTools />
      <aside
        ref={drawer}
        id={id}
        popover="auto"
        className="top-7 right-auto h-auto w-64 flex-col overflow-y-auto border-r bg-panel text-[13px] text-ink shadow-2xl open:flex"
      >
        <Sections servers={servers} />
      </aside>
    </div>
  );
}
