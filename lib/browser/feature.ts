import { type ComponentType, createContext, type ReactNode } from 'react';
import type { ServerView } from '@/lib/api/server';
import type { Entry } from '@/lib/catalog/entries';
import type { ListKind } from '@/lib/protocol/lists';
import type { RecordingInfo } from '@/lib/recording/info';
import type { Summary } from '@/lib/views/overview';
import type { ResultView } from './result-view';
import type { Route } from './route';

export interface TabProps {
  /** The tab's id. */
  tab: string;
  recording: string;
  summary: Summary;
}

/** A tab of a server or a recording. */
export interface SectionTab {
  /** Its name in the URL. */
  id: string;
  title: string;
  /** Whether a server with this URL or command, and what is known of it so far, has the tab. By default all do. */
  isFor?(target: string, summary: Summary | undefined): boolean;
  /** Renders the count beside the tab's title. */
  Count?(props: { recording: string; summary?: Summary }): ReactNode;
  load(): Promise<{ default: ComponentType<TabProps> }>;
}

export interface ItemPaneProps {
  recording: string;
  entry: Entry;
  summary: Summary;
}

/** A kind of document that lists servers, whose URL the add box takes. */
export interface ServerDirectory {
  /** The text of the button that fetches it. */
  label: string;
  /** Whether a URL looks like one. Its button is then the main one, and otherwise a lesser one. */
  isAt(url: string): boolean;
  /** Fetches the document, shows its servers and offers to add them. */
  View: ComponentType<{ url: string; onAdded(first: ServerView): void; onBack(): void }>;
}

/** The most entries that the palette shows. */
export const PALETTE_ROWS = 60;

export interface PaletteEntry {
  /** What kind of thing it is, such as `tool` or `action`. */
  group: string;
  label: string;
  run(): void;
}

/** What a feature adds to the page. The first screen loads this value, so anything large behind it is imported on use. */
export interface PageFeature {
  /** Takes the place of the server's tabs while the URL has this key. */
  screen?: { routeKey: keyof Route; Screen: ComponentType };
  tabs?: SectionTab[];
  /** Shows the selected item in the tab of an extension's list, in place of its bare definition. */
  itemPanes?: Partial<Record<ListKind, ComponentType<ItemPaneProps>>>;
  resultView?: ResultView;
  serverDirectory?: ServerDirectory;
  SidebarSection?: ComponentType<{ servers: ServerView[] }>;
  /** Buttons in a server's header. */
  ServerActions?: ComponentType<{ server: ServerView }>;
  /** Buttons in the header of a recording that is shown without a server. */
  RecordingActions?: ComponentType<{ info: RecordingInfo; summary?: Summary }>;
  /** Notices shown above every screen. */
  Notices?: ComponentType;
  /** The feature's dialogs and floating panels. It is always mounted, and decides when they show. */
  Overlays?: ComponentType<{ servers: ServerView[] }>;
  /** A hook, called while the palette is open. The palette filters the entries, but a long list should do so first. */
  usePalette?(search: string): PaletteEntry[];
  /** Loads the rows that follow the palette's entries, for what only the proxy can search. */
  paletteSearch?(): Promise<{ default: ComponentType<{ search: string }> }>;
}

/** All features, for one that others add to and that cannot import the list which it is in. */
export const FeaturesContext = createContext<PageFeature[]>([]);

/** A palette action, or none if it does not apply at present. */
export const action = (label: string, run: (() => void) | undefined | '' | false): PaletteEntry[] =>
  run ? [{ group: 'action', label, run }] : [];
