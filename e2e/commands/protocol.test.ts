import { describe, expect, test } from 'vitest';
import { connectTo, DEMO_CONFIG, eventually, exportOf, framesIn, until, useDemo, useLoupe } from '../drivers/api';
import { answerPlainly, openStream, scripted, serveHttp } from '../servers/scripted';

const loupe = useLoupe();
const demo = useDemo();

const toDemo = async (transport, protocol, rest = {}) =>
  (await connectTo(loupe, { transport, url: demo[transport], protocol, connectTimeout: 60, ...rest })).listed();

async function answerNext(server, result) {
  const [{ id }] = (await server.reaches(({ pending }) => pending.length > 0)).pending;
  await server.act('servers/answer', { input: id, result: result && JSON.stringify(result) });
  await server.reaches(({ pending }) => pending[0]?.id !== id);
}

describe.concurrent('time', () => {
  test('a quick call comes back with its result, and a slow one is not waited for', async () => {
    const server = await toDemo('ws', 'modern');
    const start = (name, args) =>
      server.act('calls/start', {
        method: 'tools/call',
        params: JSON.stringify({ name, arguments: args }),
        runs: { recording: server.recording, method: 'tools/call', subject: [name] },
      });
    // On a busy machine, even an echo may be slow.
    const quick = await until(() => start('echo', { text: 'hi' }).then((started) => started.runs && started));
    expect(quick.runs.call).toMatchObject({ seq: quick.seq, status: 'ok', contents: { items: [{ text: 'hi' }] } });
    expect(await start('late_answer', { delay_ms: 30_000 })).toEqual({ seq: expect.any(Number) });
  });

  test('progress extends the timeout', async () => {
    const server = await toDemo('ws', 'modern', { timeout: 1.5 });
    const call = await server.call('roast_batch', { steps: 12, step_ms: 200 });
    expect(call).toMatchObject({ status: 'ok', progress: { progress: 12, total: 12 } });
  });

  test('a timeout names its limit, and the late answer is shown as late', async () => {
    const server = await toDemo('http', 'legacy', { timeout: 1.5 });
    const call = await server.callReaches(await server.start('late_answer', { delay_ms: 2500 }), (c) => c.lateAfter);
    expect(call.problem.message).toMatch(/did not answer tools\/call within the timeout of 1\.50? s/);
    expect(await server.statuses('status:late tool:late_answer')).toEqual(['tools/call timeout']);
    expect(await server.texts('method:notifications/cancelled')).toEqual([expect.stringContaining('Timed out')]);
  });

  test.each(['legacy', 'modern'])('waiting on the user pauses the timeout (%s)', async (era) => {
    const server = await toDemo('ws', era, { timeout: 1.5 });
    const seq = await server.start('link_account');
    await server.callReaches(seq, ({ status }) => status === 'input');
    // Another connection with the same timeout is the clock.
    const clock = await toDemo('ws', era, { timeout: 1.5 });
    expect((await clock.call('late_answer', { delay_ms: 5000 })).status).toBe('timeout');
    await answerNext(server, { action: 'accept' });
    expect(await server.answerOf(await server.callReaches(seq))).toContain('Account linked');
  });

  test.each([
    ['stdio', 'modern', 1],
    ['ws', 'modern', 1],
    ['ws', 'legacy', 1],
    ['sse', 'legacy', 1],
    ['http', 'legacy', 1],
    ['http', 'modern', 0],
  ])('Cancel works over %s (%s)', async (transport, era, notifications) => {
    const server = await toDemo(transport, era, transport === 'stdio' ? DEMO_CONFIG : {});
    const seq = await server.start('roast_batch', { steps: 20, step_ms: 500 });
    await server.callReaches(seq, ({ progress }) => progress);
    await server.act('calls/cancel', { seq });
    expect((await server.callReaches(seq)).status).toBe('cancelled');
    expect((await server.call('echo', { text: 'after' })).status).toBe('ok');
    expect(await server.texts('method:notifications/cancelled')).toHaveLength(notifications);
  });

  test('Cancel closes the response stream over modern HTTP', async () => {
    let stream = 'none';
    const { url } = await serveHttp((seen, response) => {
      if (seen.method === 'server/discover') {
        const result = { supportedVersions: ['2026-07-28'] };
        return openStream(response).end(`data: ${JSON.stringify({ jsonrpc: '2.0', id: seen.id, result })}\n\n`);
      }
      stream = 'open';
      return openStream(response).on('close', () => {
        stream = 'closed';
      });
    });
    const server = await connectTo(loupe, { url });
    const seq = await server.start('echo');
    await until(() => stream === 'open');
    await server.act('calls/cancel', { seq });
    await eventually(() => stream).toEqual('closed');
  });
});

describe.concurrent.each([
  ['http', 'legacy'],
  ['http', 'modern'],
])('over %s (%s)', (transport, era) => {
  test('a question and its answer are part of one call', async () => {
    const server = await toDemo(transport, era);
    const seq = await server.start('write_tagline');
    await answerNext(server, { role: 'assistant', model: 'm', content: { type: 'text', text: 'Drink up' } });
    const call = await server.callReaches(seq);
    expect(call).toMatchObject({ status: 'ok', exchanges: 2 });
    expect(await server.answerOf(call)).toContain('Drink up');
    expect(await server.statuses('method:tools/call,sampling/*')).toEqual(['tools/call ok']);
  });

  test('several rounds of input are one call', async () => {
    const server = await toDemo(transport, era);
    const seq = await server.start('wrap_gift');
    await answerNext(server, { action: 'accept', content: { paper: 'green' } });
    await answerNext(server, { action: 'accept', content: { message: 'Enjoy' } });
    expect(await server.callReaches(seq)).toMatchObject({ status: 'ok', exchanges: 3 });
  });

  test('cancelling a call withdraws its question', async () => {
    const server = await toDemo(transport, era);
    const seq = await server.start('schedule_delivery');
    await server.reaches(({ pending }) => pending.length > 0);
    await server.act('calls/cancel', { seq });
    await eventually(async () => (await server.state()).pending).toEqual([]);
    expect((await server.callReaches(seq)).status).toBe('cancelled');
  });

  test('a task is followed through its question to its result', async () => {
    const server = await toDemo(transport, era);
    const seq = await server.start('approve_discount');
    await answerNext(server, { action: 'accept', content: { percent: 5 } });
    expect(await server.callReaches(seq)).toMatchObject({ status: 'ok', task: { id: expect.any(String) } });
    expect(await server.statuses('method:tasks/*,tools/call')).toEqual(['tools/call ok']);
  });

  test('a task is cancelled by tasks/cancel', async () => {
    const server = await toDemo(transport, era);
    const params = JSON.stringify({
      name: 'count_stock',
      arguments: { step_ms: 60_000 },
      task: era === 'legacy' ? {} : undefined,
    });
    const { seq } = await server.act('calls/start', { method: 'tools/call', params });
    await server.callReaches(seq, ({ task }) => task);
    await server.act('calls/cancel', { seq });
    await until(async () => (await server.texts('method:tasks/cancel dir:in')).join().includes('"result"'));
    expect(await server.statuses('method:tasks/cancel')).toEqual(['tools/call cancelled']);
  });

  test('an update to a subscribed resource is read again', async () => {
    const server = await toDemo(transport, era);
    await server.act('servers/subscribe', { uri: 'shop://stock', on: true });
    if (era === 'modern') await until(async () => (await server.texts('method:*/acknowledged shop://stock')).length);
    await server.call('restock');
    await eventually(() => server.statuses('method:resources/read')).toContain('resources/read ok');
    expect(await server.statuses('status:error')).toEqual([]);
  });
});

describe.concurrent('following a server', () => {
  test.each(['legacy', 'modern'])('a changed list is fetched again, and the change named (%s)', async (era) => {
    const server = await toDemo('stdio', era, DEMO_CONFIG);
    await server.call('toggle_sale');
    await eventually(async () => (await server.view('catalog', { kind: 'tools' })).changes).toMatchObject([
      { key: 'sale_prices', kind: 'added' },
    ]);
  });

  test("a server's ping is answered, and a request for an undeclared capability refused", async () => {
    const asking = ({ write }) => ({
      'notifications/initialized': () =>
        write(
          '{"jsonrpc":"2.0","id":9007199254740993,"method":"ping"}\n{"jsonrpc":"2.0","id":"a","method":"roots/list"}\n',
        ),
    });
    const server = await connectTo(loupe, { ...scripted(asking), clientCapabilities: '{}' });
    await eventually(() => server.texts('kind:response dir:out')).toEqual([
      '{"jsonrpc":"2.0","id":9007199254740993,"result":{}}',
      expect.stringMatching(/"id":"a".*-32601/),
    ]);
  });

  test('a _meta that is no object is refused, not dropped', async () => {
    const server = await connectTo(loupe, scripted());
    await expect(server.act('calls/start', { method: 'ping', params: '{"_meta":1}' })).rejects.toThrow('_meta must be');
  });

  test('a server that goes away is tried again until it is back', async () => {
    const first = await serveHttp();
    const server = await (await connectTo(loupe, { url: first.url })).listed();
    first.close();
    // The first call may meet the old socket, not the closed port.
    await until(async () => (await server.call('echo')).problem.code === 'refused');
    await until(async () => (await server.texts('kind:lifecycle closed refused')).length >= 2);
    expect((await server.state()).status).toBe('reconnecting');
    const second = await serveHttp(undefined, { port: first.port });
    await server.reaches(({ status }) => status === 'connected');
    // A call that was sent again would come before this one.
    await server.call('later');
    const calls = second.requests.filter(({ method }) => method === 'tools/call');
    expect(calls.map(({ params }) => params.name)).toEqual(['later']);
  });
});

describe.concurrent('Streamable HTTP', () => {
  test('arguments are mirrored in headers that the official server accepts', async () => {
    const server = await toDemo('http', 'modern');
    const call = await server.call('route_shipment', { region: 'Zürich' });
    expect(await server.answerOf(call)).toContain('=?base64?WsO8cmljaA==?=');
    expect((await server.texts('tool:route_shipment kind:http dir:out'))[0]).toMatch(
      /MCP-Protocol-Version: 2026-07-28\r\nMcp-Method: tools\/call\r\nMcp-Name: route_shipment\r\n/,
    );
  });

  test('a dropped stream is resumed in the legacy era, and fails without a resend in the modern one', async () => {
    const legacy = await toDemo('http', 'legacy');
    const modern = await toDemo('http', 'modern');
    expect(await legacy.call('drop_stream')).toMatchObject({ status: 'ok', exchanges: 1 });
    expect(await modern.call('drop_stream')).toMatchObject({ status: 'failed', exchanges: 1 });
  });

  test('resuming waits as retry: says, and names the last event', async () => {
    const http = await serveHttp((seen, response) => {
      if (seen.method === 'tools/call') return openStream(response).end('id: 7\nretry: 700\ndata:\n\n');
      if (seen.headers['last-event-id'] !== '7') return answerPlainly(seen, response);
      const { id } = http.requests.find(({ method }) => method === 'tools/call');
      return openStream(response).end(`data: {"jsonrpc":"2.0",\r\ndata: "id":${id},"result":{}}\r\n\r\n`);
    });
    const server = await connectTo(loupe, { url: http.url });
    expect((await server.call('echo')).status).toBe('ok');
    const frames = framesIn(await exportOf(loupe, server.recording, 'tool:echo'));
    expect(frames.map(({ text }) => text).join()).toMatch(/Resuming from event 7 in 700 ms.*Last-Event-ID: 7/s);
  });
});
