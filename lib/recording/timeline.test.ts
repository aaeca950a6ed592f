import { describe, expect, test } from 'vitest';
import { META } from '@/lib/protocol/meta';
import {
  connecting,
  envelope,
  event,
  exchange,
  framesOf,
  handshake,
  head,
  legacy,
  line,
  listing,
  modern,
  notifies,
  problem,
  says,
  sends,
  status,
  stderr,
  TOOL,
  text,
} from './fixtures/frames';
import { Timeline } from './timeline';

function timelineOf(...script) {
  const timeline = new Timeline();
  for (const frame of framesOf(script)) timeline.add(frame);
  return timeline;
}
const callsIn = (...script) => [...timelineOf(...script).calls.bySeq.values()];
const statuses = (...script) => callsIn(...script).map((call) => call.status);
const calls = (id, params = {}, rest = {}) =>
  sends({ id, method: 'prompts/get', params: { name: 'add', ...params } }, { origin: 'user', ...rest });
const callsTool = (id, params = {}, rest = {}) =>
  sends({ id, method: 'tools/call', params: { name: 'add', ...params } }, { origin: 'user', ...rest });
const answers = (id, result = text('3'), rest = {}) => says({ id, result }, rest);
const refuses = (id, rest = {}) => says({ id, error: { code: -32600, message: 'No.' } }, rest);
const HOST = { origin: 'host' };

describe('a call', () => {
  test('is pending until its answer, and then has the place of it and a duration', () => {
    expect(statuses(calls(1))).toEqual(['pending']);
    const timeline = timelineOf(calls(1), stderr('working'), answers(1));
    const call = timeline.callOf(3);
    expect(call).toMatchObject({ seq: 1, subject: 'add', status: 'ok', end: 3, answer: { seq: 3, path: [2] } });
    expect(timeline.durationOf(call)).toBe(20);
    expect(timeline.roots).toEqual([1]);
    expect([1, 3].map((seq) => timeline.partner.get(seq))).toEqual([3, 1]);
  });

  test('tells a JSON-RPC error from a tool error, whatever order the answers come in', () => {
    expect(statuses(calls(1), callsTool(2), calls(3), answers(3), answers(2, { isError: true }), refuses(1))).toEqual([
      'rpc-error',
      'tool-error',
      'ok',
    ]);
  });

  test('is not answered by an id of another type, which is a fault', () => {
    const timeline = timelineOf(calls(1), answers('1'));
    expect(timeline.callOf(1).status).toBe('pending');
    expect([...timeline.faults]).toEqual([2]);
  });

  test('keeps its first answer when a second comes', () => {
    const timeline = timelineOf(calls(1), answers(1), refuses(1));
    expect(timeline.callOf(1)).toMatchObject({ status: 'ok', end: 2 });
    expect([...timeline.faults]).toEqual([3]);
  });

  test('gathers its progress and logs', () => {
    const timeline = timelineOf(
      calls(1, { _meta: { progressToken: 'p' } }),
      notifies('progress', { progressToken: 'p', progress: 1, total: 2 }),
      notifies('message', { level: 'info', data: 'a' }),
      notifies('progress', { progressToken: 'other', progress: 9 }),
    );
    expect(timeline.callOf(1)).toMatchObject({ logs: 1, progress: { progress: 1, total: 2 } });
    expect([...timeline.children.get(1)]).toEqual([2, 3]);
  });

  test('does not claim a log while another call runs, unless its HTTP stream carried it', () => {
    const log = (rest) => notifies('message', { level: 'info', data: 'a' }, rest);
    expect(callsIn(calls(1), calls(2), log(), log({ cause: 1 })).map(({ logs }) => logs)).toEqual([1, 0]);
  });

  test("waits for input while the server's question, which may share its id, is open", () => {
    const asked = [calls(1), says({ id: 1, method: 'elicitation/create' })];
    const replied = [asked, sends({ id: 1, result: { action: 'accept' } }, { cause: 2 })];
    expect([asked, replied, [replied, answers(1)]].map((script) => statuses(script))).toEqual([
      ['input'],
      ['pending'],
      ['ok'],
    ]);
  });

  test('takes in its retry with input', () => {
    const asked = [calls(1), answers(1, { resultType: 'input_required', requestState: 's' })];
    expect(statuses(asked)).toEqual(['input']);
    expect(callsIn(asked, calls(2, { requestState: 's' }, { cause: 1 }), answers(2))).toMatchObject([
      { status: 'ok', exchanges: 2, end: 4 },
    ]);
  });

  test('follows its task to the result', () => {
    const created = [calls(1), answers(1, { resultType: 'task', taskId: 't', status: 'working' })];
    const poll = (id, result) => [
      sends({ id, method: 'tasks/get', params: { taskId: 't' } }, { cause: 1 }),
      answers(id, { taskId: 't', ...result }),
    ];
    expect(callsIn(created)).toMatchObject([{ status: 'pending', task: { id: 't' } }]);
    expect(statuses(created, poll(2, { status: 'input_required' }))).toEqual(['input']);
    expect(callsIn(created, poll(2, { status: 'completed', result: text('3') }))).toMatchObject([
      { status: 'ok', exchanges: 2, answer: { seq: 4 } },
    ]);
  });

  test('stays timed out when its answer comes late', () => {
    const timedOut = event('abandoned', { status: 'timeout', ...problem('timeout') }, 1);
    expect(callsIn(calls(1), timedOut, answers(1))).toMatchObject([{ status: 'timeout', end: 2, late: { seq: 3 } }]);
  });

  test('is cancelled by its sender only', () => {
    const cancel = { method: 'notifications/cancelled', params: { requestId: 1 } };
    expect(statuses(calls(1), sends(cancel))).toEqual(['cancelled']);
    expect(statuses(calls(1), says(cancel))).toEqual(['pending']);
  });

  test('that listens is acknowledged, and ends well when it is cancelled', () => {
    const listens = [
      sends({ id: 1, method: 'subscriptions/listen' }),
      notifies('subscriptions/acknowledged', { _meta: { [META.subscriptionId]: 1 } }),
    ];
    expect(statuses(listens)).toEqual(['listening']);
    expect(statuses(listens, sends({ method: 'notifications/cancelled', params: { requestId: 1 } }))).toEqual(['ok']);
  });
});

test('a batch is one call, and a failure in it is not hidden by a success after it', () => {
  const batch = (members, rest) => line(JSON.stringify(members.map((each) => ({ jsonrpc: '2.0', ...each }))), rest);
  const timeline = timelineOf(
    batch(
      [
        { id: 1, method: 'ping' },
        { id: 2, method: 'ping' },
      ],
      { direction: 'out', origin: 'user' },
    ),
    batch([
      { id: 2, error: { code: 1, message: 'No.' } },
      { id: 1, result: {} },
    ]),
  );
  expect([...timeline.calls.bySeq.values()]).toMatchObject([{ status: 'rpc-error', exchanges: 2 }]);
  expect(timeline.kindOf(2)).toBe('batch');
  expect(timeline.roots).toEqual([1]);
});

test('a batch is pending until each of its requests is answered', () => {
  const batch = line(JSON.stringify([1, 2].map((id) => ({ jsonrpc: '2.0', id, method: 'ping' }))), {
    direction: 'out',
  });
  expect(statuses(batch, answers(1, {}))).toEqual(['pending']);
  expect(statuses(batch, answers(1, {}), answers(2, {}))).toEqual(['ok']);
});

describe('an error with no id', () => {
  test('refuses the request just sent, or the one whose HTTP response carried it', () => {
    expect(statuses(calls(1), calls(2), refuses(null))).toEqual(['pending', 'rpc-error']);
    expect(statuses(calls(1), calls(2), refuses(null, { cause: 1 }))).toEqual(['rpc-error', 'pending']);
  });

  test('refuses no request when it may answer notifications/initialized', () => {
    expect(statuses(sends({ method: 'notifications/initialized' }), calls(1), refuses(null), answers(1))).toEqual([
      'ok',
    ]);
  });

  test('is the right answer to bytes that were no request', () => {
    const timeline = timelineOf(calls(1), line('{', { direction: 'out' }), refuses(null));
    expect(timeline.callOf(1).status).toBe('pending');
    expect(timeline.partner.get(3)).toBe(2);
    expect([...timeline.faults]).toEqual([2]);
  });
});

describe('a connection', () => {
  test('that crashes fails its calls, and one that is closed cancels them', () => {
    expect(statuses(connecting(), calls(1), event('closed', problem('exited')))).toEqual(['failed']);
    expect(statuses(connecting(), calls(1), event('closed'))).toEqual(['cancelled']);
  });

  test('does not answer the requests of the one before it', () => {
    const timeline = timelineOf(connecting(), calls(1), event('closed'), connecting(), answers(1));
    expect(timeline.callOf(2).late).toBeUndefined();
    expect([...timeline.faults]).toEqual([5]);
  });
});

describe('a tapped host', () => {
  test('has its pages, retries and polls gathered by what they carry', () => {
    const list = (id, params) => sends({ id, method: 'tools/list', params }, HOST);
    expect(
      callsIn(
        [list(1), answers(1, { tools: [], nextCursor: 'c' }), list(2, { cursor: 'c' }), answers(2, { tools: [] })],
        [calls(3, {}, HOST), answers(3, { resultType: 'input_required' }), calls(4, { inputResponses: {} }, HOST)],
        [
          answers(4, { resultType: 'task', taskId: 't' }),
          sends({ id: 5, method: 'tasks/get', params: { taskId: 't' } }, HOST),
        ],
      ).map(({ exchanges }) => exchanges),
    ).toEqual([2, 3]);
  });

  test('keeps the calls of its other connections when one closes', () => {
    const script = [connecting(), calls(1, {}, HOST), connecting(), calls(1, {}, HOST), event('closed')];
    expect(statuses(script)).toEqual(['pending', 'cancelled']);
  });

  test('sees the answer that a tap put in place of the real one', () => {
    const timeline = timelineOf(
      calls(1, {}, HOST),
      answers(1),
      event('intervened', { action: 'edited' }, 1),
      refuses(1, { origin: 'tap', cause: 2 }),
    );
    expect(timeline.callOf(1)).toMatchObject({ status: 'rpc-error', answer: { seq: 4 } });
    expect(timeline.interventions.get(1)).toBe('edited');
    expect(timeline.faults.size).toBe(0);
  });

  test('has its arguments set aside for a check against the schema', () => {
    const timeline = timelineOf(
      sends({ id: 1, method: 'tools/list' }, HOST),
      answers(1, { tools: [TOOL] }),
      callsTool(2, { arguments: { a: 1 } }, HOST),
    );
    expect(timeline.valuesToCheck.map(({ side, value }) => [side, value.text])).toEqual([['input', '{"a":1}']]);
  });
});

describe('the catalog', () => {
  const keys = ({ catalog }) => catalog.listings.tools?.items.map(({ key }) => key);
  const firstPage = exchange('tools/list', undefined, { tools: [TOOL], nextCursor: '' });
  const next = sends({ id: 2, method: 'tools/list', params: { cursor: '' } }, { cause: 1 });

  test('takes a list once its last page is in, or a page has failed', () => {
    expect(keys(timelineOf(firstPage))).toBeUndefined();
    expect(keys(timelineOf(firstPage, next, answers(2, { tools: [{ ...TOOL, name: 'b' }] })))).toEqual(['add', 'b']);
    expect(keys(timelineOf(firstPage, next, refuses(2)))).toEqual(['add']);
  });

  test('keeps the last list when a new one fails', () => {
    expect(keys(timelineOf(listing({}), exchange('tools/list', undefined, -32603, 2)))).toEqual(['add']);
  });

  test('says what changed', () => {
    const { catalog } = timelineOf(listing({}, { name: 'b' }), listing({ description: 'Sums.' }, { name: 'c' }));
    expect(catalog.listings.tools.changes.map(({ key, kind }) => `${key} ${kind}`)).toEqual([
      'add changed',
      'c added',
      'b removed',
    ]);
  });

  test('holds a result back until it has been checked against its outputSchema', () => {
    const listed = listing({ outputSchema: { type: 'object' } });
    expect(statuses(listed, callsTool(2), answers(2, { structuredContent: {} }), callsTool(3), answers(3))).toEqual([
      'ok',
      'checking',
      'mismatch',
    ]);
  });
});

describe('the negotiation', () => {
  test('of a legacy server has what each side said', () => {
    expect(timelineOf(legacy({ revision: '2025-06-18' })).negotiation).toMatchObject({
      done: true,
      transport: 'stdio',
      agreed: '2025-06-18',
      server: { name: 'fixture' },
      steps: [1, 2, 4, 5],
      advertised: ['tools', 'resources', 'prompts', 'logging'],
    });
  });

  test('of a modern server has the versions that it lists', () => {
    expect(timelineOf(modern()).negotiation).toMatchObject({ agreed: '2026-07-28', supported: ['2026-07-28'] });
  });

  test('shows a refused probe as expected, with the complaints on stderr folded under it', () => {
    const timeline = timelineOf(
      connecting(),
      sends({ id: 9, method: 'server/discover', params: envelope() }),
      stderr('Failed to validate request'),
      refuses('server-error', { cause: 2 }),
      event('fallback', {}, 3),
      handshake(),
    );
    expect(timeline.callOf(2).status).toBe('expected');
    expect([...timeline.children.get(2)]).toEqual([3, 4, 5]);
    expect(timeline.negotiation.agreed).toBe('2025-11-25');
  });

  test('starts afresh at a reconnect, and keeps the session id and why it ended', () => {
    const http = [
      sends({ id: 1, method: 'initialize' }),
      head('POST /mcp HTTP/1.1', [], 1),
      status(200, 2, 'Mcp-Session-Id: s1'),
    ];
    const { negotiation } = timelineOf(
      legacy(),
      event('closed'),
      connecting('http'),
      http,
      event('closed', problem('reset')),
    );
    expect(negotiation).toMatchObject({ transport: 'http', sessionId: 's1', problem: { code: 'reset' } });
    expect(negotiation.agreed).toBeUndefined();
  });
});
