import { createContext, useContext } from 'react';
import type { ServerView } from '@/lib/api/server';

/** What the workspace is showing: a server with its recording, or a recording alone. */
export interface Scope {
  server?: ServerView;
  /** Missing for a server that has not been connected in this run. */
  recording?: string;
  /** Whether more frames can come. If not, a call with no answer is unanswered, not running. */
  live: boolean;
  /** Whether the recording is of a tapped host. */
  isTap?: boolean;
}

export const ScopeContext = createContext<Scope>({ live: false });
export const useScope = (): Scope => useContext(ScopeContext);

/** The id of the server in scope, while calls can be sent to it. */
export function useConnected(): string | undefined {
  const { server } = useScope();
  return server?.status === 'connected' ? server.id : undefined;
}

/** A sentence on why nothing can be sent to the server in scope, if that is so. */
export function useWhyNotConnected(): string | undefined {
  const { server } = useScope();
  if (!server) return 'A recording has no server.';
  if (server.status === 'connected') return undefined;
  return server.status === 'connecting' ? 'The server was still starting.' : 'The server is not connected.';
}
