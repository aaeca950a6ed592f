import { Attached } from '@/lib/recording/attached';
import { SPEC } from '../spec';
import { failing } from './connection';
import type { Conversation } from './conversation';
import type { QuickRule } from './rule';

const refusedWith = new Attached<Conversation, number>('initializedRefusedWith');

/** The rules for what stands between a client and a server: proxies, firewalls, gateways and balancers. */
export const DEPLOYMENT: QuickRule[] = [
  failing({
    name: 'proxy-failed',
    severity: 'error',
    summary: "This machine's proxy refused the request, or could not pass it on.",
    fix: 'Check HTTP_PROXY, HTTPS_PROXY and ALL_PROXY, or add the host to NO_PROXY.',
  }),
  failing({
    name: 'intercepted',
    severity: 'error',
    summary: 'A firewall or a sign-in page for browsers answered in place of the server.',
    fix: 'Exempt the MCP and /.well-known paths, or answer 401 with a WWW-Authenticate header.',
  }),
  failing({
    name: 'undecodable-body',
    severity: 'error',
    summary: 'A body does not match its Content-Encoding, or has one that cannot be decoded.',
    fix: 'Have only one layer compress, and keep the header with the body.',
  }),
  failing({
    name: 'unasked-compression',
    severity: 'warning',
    summary: 'A response is compressed in a way that the request ruled out.',
    fix: 'Compress only as Accept-Encoding allows. A client that cannot decode the body fails.',
  }),
  failing({
    name: 'renamed-header',
    severity: 'error',
    summary: 'WWW-Authenticate or Mcp-Session-Id came under another name.',
    fix: 'Have the gateway send the header under its own name.',
  }),
  failing({
    name: 'session-refused',
    severity: 'error',
    summary: 'The session cannot be used at all, because its header is dropped or another replica answers.',
    fix: 'Let Mcp-Session-Id through in both directions, and share sessions between replicas.',
    spec: { legacy: 'basic/transports#session-management' },
  }),
  failing({
    name: 'needs-cookie',
    severity: 'warning',
    summary: 'A request works only with a cookie that the server set.',
    fix: 'Share sessions between replicas, or have the balancer go by Mcp-Session-Id.',
  }),
  failing({
    name: 'probe-refused',
    severity: 'warning',
    summary: 'server/discover got 401 or 403, though initialize works.',
    fix: 'Let unknown methods through to the server, or answer them with 400.',
  }),
  {
    name: 'initialized-refused',
    severity: 'error',
    summary: 'notifications/initialized got an HTTP error, at which the official client gives up.',
    fix: 'Answer 202 Accepted. Check that a proxy passes on a response with no body.',
    spec: { legacy: SPEC.posting.legacy },
    http({ sent, status }, conversation) {
      // A refusal of the credentials has its own rule.
      if (sent?.method === 'notifications/initialized' && status >= 400 && status !== 401)
        refusedWith.set(conversation, status);
      return undefined;
    },
    // A refusal that ended the connection has a finding for its cause.
    event: ({ event }, conversation) =>
      event === 'connected' &&
      refusedWith.get(conversation) !== undefined && {
        message: `notifications/initialized got HTTP ${refusedWith.get(conversation)}. Loupe went on, and the official client gives up.`,
      },
  },
];
