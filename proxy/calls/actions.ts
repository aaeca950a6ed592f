import { setTimeout as delay } from 'node:timers/promises';
import type { StartedCall } from '@/lib/api/calls';
import { callInputs } from '@/lib/api/calls';
import { actionRoutes, type Routes } from '@/lib/api/router';
import type { CheckedViewInput } from '@/lib/api/views';
import { inJsonString } from '@/lib/base/json/escape';
import { type JsonNode, parseJson, readJson } from '@/lib/base/json/node';
import { compact, type Member, membersOf } from '@/lib/base/json/write';
import { paramsToRepeat } from '@/lib/protocol/repeat';
import { allSecretsOf } from '@/lib/secrets/configured';
import { maskText, type Secrets, unmaskText } from '@/lib/secrets/mask';
import { describeFailure } from '@/proxy/core/client/call';
import type { Services } from '@/proxy/core/http/services';

const COMPLETION_TIMEOUT_SECONDS = 10;
/** How long the answer to `calls/start` waits for the result. */
const QUICK_MS = 50;

type RunsInput = CheckedViewInput<'runs'>;

/** The actions that send something to a connected server. Masks are replaced by their secrets before sending. */
export const callActions = ({ registry, reader, news }: Services): Routes => {
  /**
   * The secrets that masks are filled in from. Probable ones are included, since copied text and older recordings mask
   * them too.
   */
  const secretsFor = (server: string): Secrets => allSecretsOf(registry.live(server).connection.session.context.config);
  function objectFrom(server: string, text: string): JsonNode {
    const node = parseJson(unmaskText(text, secretsFor(server), inJsonString));
    if (node.type !== 'object') throw new Error(`Expected a JSON object, not ${node.type}.`);
    return node;
  }
  const paramsFrom = (server: string, text: string): Member[] => membersOf(objectFrom(server, text));
  async function runsIfQuick(server: string, ending: Promise<unknown>, view: RunsInput): Promise<StartedCall['runs']> {
    news.keepQuiet();
    const late = delay(QUICK_MS, undefined);
    const stored = ending.then(() => registry.live(server).flush()).then(() => true);
    const runs =
      (await Promise.race([stored, late])) && (await Promise.race([reader.call('view', 'runs', view), late]));
    return runs && JSON.parse(runs);
  }
  async function start(
    server: string,
    method: string,
    text: string,
    { item, runs }: { item?: string; runs?: RunsInput },
  ): Promise<StartedCall> {
    const params = paramsFrom(server, text);
    if (params.some(([key, json]) => key === '_meta' && !json?.startsWith('{')))
      throw new Error('_meta must be a JSON object. The composer sends anything else.');
    const { seq, ending } = registry.live(server).connection.request(method, params, { origin: 'user' });
    // If no frame was recorded, the traffic cannot show the failure, so it is thrown.
    const unsent = seq === 0 ? await ending : undefined;
    if (unsent?.type === 'abandoned') throw new Error(`Nothing was sent. ${unsent.problem.message}`);
    if (item !== undefined) registry.live(server).reruns.sentByUser({ method, item }, params);
    // The call has been sent, so a failure of the view is ignored. The page requests the view itself, and shows the
    // error.
    return { seq, runs: runs && (await runsIfQuick(server, ending, runs).catch(() => undefined)) };
  }

  return actionRoutes(callInputs, {
    'servers/list': ({ server, kind }) => void registry.live(server).connection.list(kind, 'user'),
    'servers/log-level': ({ server, level }) => registry.live(server).setLogLevel(level),
    'servers/subscribe': ({ server, uri, on }) =>
      registry.live(server).subscribe(unmaskText(uri, secretsFor(server)), on),
    async 'servers/complete'({ server, params }) {
      const { connection, secrets } = registry.live(server);
      const options = { origin: 'loupe', timeout: COMPLETION_TIMEOUT_SECONDS } as const;
      const ending = await connection.request('completion/complete', paramsFrom(server, params), options).ending;
      if (ending.type !== 'result') throw new Error(describeFailure(ending));
      return {
        values: (ending.node.get('completion', 'values')?.items ?? [])
          .slice(0, 100)
          .map((value) => maskText(value.string ?? value.text, secrets)),
      };
    },
    'servers/answer'({ server, recording, input, result }) {
      const live = registry.live(server);
      if (recording !== undefined && recording !== live.state.recording)
        throw new Error('The server is no longer waiting for this answer.');
      live.answer(input, result === undefined ? undefined : compact(objectFrom(server, result)));
    },
    'calls/start': ({ server, method, params, ...rest }) => start(server, method, params, rest),
    'servers/rerun': ({ server, on, ...name }) => registry.live(server).reruns.set(name, on),
    'servers/held-rerun'({ server, choice }) {
      const live = registry.live(server);
      live.reruns.settleHeld(choice, () => live.connection);
    },
    'calls/cancel': ({ server, seq }) => registry.live(server).cancel(seq),
    async 'calls/resend'({ server, recording, seq, runs }) {
      const request = readJson(await reader.call('bytes', { recording, seq }, 'json'));
      const method = request?.get('method')?.string;
      if (!request?.get('id') || method === undefined)
        throw new Error(`Frame ${seq} is not a single request. Send it from the composer.`);
      return start(server, method, paramsToRepeat(request), { runs });
    },
    'calls/compose'({ server, base64, headers }) {
      const { connection } = registry.live(server);
      const secrets = secretsFor(server);
      // Latin-1 keeps every byte, valid UTF-8 or not.
      const text = unmaskText(Buffer.from(base64, 'base64').toString('latin1'), secrets, (value) =>
        Buffer.from(inJsonString(value)).toString('latin1'),
      );
      const restored = Object.entries(headers).map(([name, value]) => [name, unmaskText(value, secrets)]);
      return { seq: connection.transmit(Buffer.from(text, 'latin1'), Object.fromEntries(restored)) };
    },
    'calls/draft'({ server, method, params }) {
      const { session } = registry.live(server).connection;
      const text = session.compose(session.nextId(), method, membersOf(parseJson(params)));
      return { text, headers: session.headersFor(parseJson(text)) };
    },
  });
};
