import type { JsonNode } from '@/lib/base/json/node';
import type { Conversation } from '../../quick/conversation';
import type { HostSent } from '../../quick/rule';

/** The `uri` of a host's request with this method, unless a tap has changed what it saw or the host is Loupe. */
export function uriAskedFor(method: string, { message }: HostSent, conversation: Conversation): JsonNode | undefined {
  if (message.kind !== 'request' || message.method !== method || conversation.tampered) return undefined;
  const node = message.node.get('params', 'uri');
  // Through a tap, Loupe is a host too. It reads a skill to verify it, and loads none.
  return node?.type === 'string' && conversation.clientName !== 'mcp-loupe' ? node : undefined;
}
