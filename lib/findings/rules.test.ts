import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  CACHED,
  COMPLETE,
  connecting,
  envelope,
  event,
  exchange,
  handshake,
  legacy,
  line,
  listing,
  modern,
  notifies,
  problem,
  says,
  sends,
  stderr,
  TOOL,
  text,
} from '@/lib/recording/fixtures/frames';
import { sdkFor } from '@/proxy/core/reader/sdk-schemas';
import { RULES } from './all-rules';
import { FIXTURES } from './fixtures/all';
import { argument, returns, schema, tool } from './fixtures/content';
import { HOST } from './fixtures/host';
import { BESIDE, play, reviewed } from './fixtures/script';
import { manual } from './manual';
import { findingsView, itemMarks, rowMark } from './view';

const found = async (script, partial = false) => (await play(script, sdkFor, partial)).findings;
const rulesIn = async (script, partial = false) => [...new Set((await found(script, partial)).map(({ rule }) => rule))];
const ping = sends({ id: 1, method: 'ping' });
const PONG = '{"jsonrpc":"2.0","id":1,"result":{}}';

test('every rule has a name of its own, and fixtures', () => {
  expect(RULES.map(({ name }) => name).sort()).toEqual(Object.keys(FIXTURES).sort());
});

test('docs/rules.md is current', () => expect(manual()).toMatchFileSnapshot('../../docs/rules.md'));

test.each(Object.entries(FIXTURES))(
  '%s finds its broken fixture, and nothing finds the sound one',
  async (name, [broken, sound]) => {
    // A host can go on with a faulty skill only if the server has one.
    const cause = name === 'host-skill-unverified' ? ['skill-frontmatter-mismatch'] : [];
    expect(await rulesIn(broken)).toEqual([...cause, name]);
    expect(await found(sound)).toEqual([]);
  },
);

test('2024-11-05 has no batches yet', async () => {
  expect(await rulesIn([legacy({ revision: '2024-11-05' }), ping, line(`[${PONG}]`)])).toEqual(['batch-not-allowed']);
});

test.each(['prompts/get', 'resources/read'])('a host that sends %s needs its capability', async (method) => {
  const asks = { ...sends({ id: 1, method, params: { name: 'a', uri: 'a:b' } }), origin: 'host' };
  expect(await rulesIn([legacy({ capabilities: {} }), asks])).toEqual(['host-undeclared-capability']);
});

test('the host is blamed for what it sent, and the server for the rest', async () => {
  const findings = await found([HOST['host-unknown-tool'][0], line('Hello')]);
  expect(findings.map(({ rule, fault }) => [rule, fault]).sort()).toEqual([
    ['host-unknown-tool', 'host'],
    ['stray-stdout', 'server'],
  ]);
});

test('a server that is tapped and connected at once does not collide with itself', async () => {
  expect(await found([HOST['host-unknown-tool'][1], BESIDE, tool({})])).toEqual([]);
});

describe('stdout', () => {
  test.each([
    ['text before a reply', [`Working…${PONG}`], 'stray-stdout'],
    ['text after a reply', [`${PONG}done`], 'stray-stdout'],
    ['a JSON log line before a reply', [`{"level":30}${PONG}`], 'stray-stdout'],
    ['two replies on a line', [PONG + PONG], 'missing-newline'],
    ['a JSON log line', ['{"level":30,"msg":"up"}'], 'stray-stdout'],
    ['a printed dict', ["{'a': 1}"], 'stray-stdout'],
    ['a printed object over several lines', ['{', '  "a": 1', '}'], 'stray-stdout'],
    ['a bracketed log line', ['[INFO] up'], 'stray-stdout'],
    ['a raw newline in a string', ['{"jsonrpc":"2.0","id":1,"result":{"a":"b', 'c"}}'], 'multiline-message'],
    ['a reply that stops short', [PONG.slice(0, -1), PONG], 'invalid-json'],
  ])('tells %s', async (_, lines, rule) => {
    expect(await rulesIn([legacy(), ping, lines.map((each) => line(each))])).toEqual([rule]);
  });

  test('text with no newline is told before any timeout', async () => {
    const [finding] = await found([legacy(), event('note', problem('no-newline', { evidence: 'Loading…' }))]);
    expect(finding).toMatchObject({ rule: 'stray-stdout', severity: 'error', quote: 'Loading…' });
  });

  test.each([PONG, PONG.slice(0, 20)])('a server that never writes a newline gets one finding: %s', async (first) => {
    const waits = [first, PONG + PONG].map((evidence) => event('note', problem('no-newline', { evidence })));
    expect(await found([legacy(), ping, waits, line(PONG + PONG)])).toMatchObject([
      { rule: 'missing-newline', severity: 'error' },
    ]);
  });

  test('a banner before the handshake links to the revision that was then agreed', async () => {
    const [start, ...rest] = legacy({ revision: '2025-06-18' });
    expect((await found([start, line('Hello'), rest]))[0].link).toContain('/2025-06-18/');
  });

  test('a line cut short by the end of the process is no fault', async () => {
    expect(
      await found([legacy(), line(PONG.slice(0, 20)), event('exited', { code: 0, signal: null }), event('closed')]),
    ).toEqual([]);
  });
});

describe("what is not the server's fault", () => {
  const probe = sends({ id: 9, method: 'server/discover', params: envelope() });

  test.each([
    ['an error', says({ id: 9, error: { code: -32002, message: 'No.' } })],
    ['an error with no id', says({ id: null, error: { code: -32600, message: 'No.' } })],
    ['an empty result', says({ id: 9, result: {} })],
    ['silence', event('abandoned', { status: 'failed', ...problem('unanswered') }, 1)],
  ])('the probe for the era meets %s', async (_, answer) => {
    expect(await found([connecting(), probe, answer, event('fallback', {}, 2), handshake()])).toEqual([]);
  });

  test('but stray output during the probe counts', async () => {
    expect(await rulesIn([connecting(), probe, line('Oops'), event('fallback', {}, 2)])).toEqual(['stray-stdout']);
  });

  test('answers to what the user composed', async () => {
    const composed = line('{"id":5,"method":"ping"}', { direction: 'out', origin: 'user' });
    expect(await found([legacy(), composed, says({ id: 5, result: {} })])).toEqual([]);
    expect(
      await found([
        modern(),
        sends({ id: 1, method: 'tools/list' }, { origin: 'user' }),
        says({ id: 1, result: { tools: [] } }),
      ]),
    ).toEqual([]);
  });

  test('what a filtered recording leaves out', async () => {
    const script = [
      connecting(),
      handshake(),
      says({ id: 4, result: {} }),
      notifies('progress', { progressToken: 4, progress: 1 }),
      says({ id: 1, method: 'roots/list' }),
    ];
    expect(await rulesIn(script)).toHaveLength(3);
    expect(await found(script, true)).toEqual([]);
    expect(await found([script.slice(2), notifies('message', { level: 'info', data: 1 })])).toEqual([]);
  });

  test.each([
    [
      'a draft-07 tuple',
      schema({ $schema: 'http://json-schema.org/draft-07/schema#', additionalProperties: { items: [{}] } }),
    ],
    [
      'properties named like keywords',
      argument({
        properties: { type: { description: 'A.' }, required: { description: 'B.' }, $ref: { description: 'C.' } },
      }),
    ],
    [
      'a URL elicitation with no id, in 2026-07-28',
      [
        modern(),
        exchange(
          'tools/call',
          envelope({ 'io.modelcontextprotocol/clientCapabilities': { elicitation: { url: {} } } }),
          {
            resultType: 'input_required',
            inputRequests: {
              a: { method: 'elicitation/create', params: { mode: 'url', message: 'Go.', url: 'https://example.com' } },
            },
          },
        ),
      ],
    ],
    ['a $ref inside a default', argument({ default: { $ref: '#/nowhere' } })],
    ['required in a branch', argument({ anyOf: [{ required: ['b'] }] })],
    [
      'an error from a tool with an outputSchema',
      [
        tool({ outputSchema: { type: 'object' } }),
        exchange('tools/call', { name: 'add' }, { ...text('No.'), isError: true }, 2),
      ],
    ],
    [
      'output that is no object, in 2026-07-28',
      [
        modern(),
        exchange('tools/list', envelope(), { ...CACHED, tools: [{ ...TOOL, outputSchema: { type: 'array' } }] }),
        exchange(
          'tools/call',
          { name: 'add', ...envelope() },
          { ...COMPLETE, ...text('[]'), structuredContent: [] },
          2,
        ),
      ],
    ],
  ])('%s', async (_, script) => {
    expect((await found(script)).filter(({ severity }) => severity !== 'info')).toEqual([]);
  });
});

describe('a finding', () => {
  test('names the item, the JSON path and the text of the revision spoken', async () => {
    const { findings, ...source } = await play(
      [legacy({ revision: '2025-06-18' }), listing({}, { name: 'b', inputSchema: { type: 'array' } })],
      sdkFor,
    );
    expect(findings).toMatchObject([
      {
        item: { kind: 'tools', key: 'b' },
        frame: 7,
        path: '$.result.tools[1].inputSchema.type',
        message: 'inputSchema.type must be "object", not "array", so the official client rejects the whole list.',
        link: 'https://modelcontextprotocol.io/specification/2025-06-18/schema',
      },
    ]);
    expect(itemMarks(source, 'tools')).toEqual([['b', 'error']]);
    expect([6, 7].map((seq) => rowMark(source.review, seq, 'frames')?.rule)).toEqual([undefined, 'invalid-shape']);
    expect(rowMark(source.review, 6, 'calls')?.severity).toBe('error');
  });

  test('links to the first revision with the passage, if the one spoken lacks it', async () => {
    const [finding] = await found([legacy({ revision: '2024-11-05' }), listing({ name: 'a b' })]);
    expect(finding.link).toBe('https://modelcontextprotocol.io/specification/2025-11-25/server/tools#tool-names');
  });

  test('tells what is invalid from what only the SDK refuses', async () => {
    expect((await found(schema({ properties: { a: true } })))[0]).toMatchObject({
      rule: 'sdk-rejects',
      severity: 'warning',
    });
    expect((await found(returns({ content: [{ type: 'image', data: 'AAAA' }] })))[0].message).toBe(
      'mimeType is missing, so the official client rejects the result.',
    );
  });

  test('never repeats a secret, and spells out hidden text', async () => {
    const token = `ghp_${'a1'.repeat(18)}`;
    const findings = await found(returns(text(`${token} \u{e0068}\u{e0069}`)));
    expect(findings.map(({ message }) => message)).toEqual([
      'Invisible characters spell "hi".',
      'The result seems to hold a GitHub token.',
    ]);
    expect(JSON.stringify(findings)).not.toContain('a1a1');
    expect(await rulesIn([legacy(), { ...stderr('key: [masked:API_KEY]'), masked: true }])).toEqual(['secret-exposed']);
  });

  test('folds its repeats, and their number is bounded', async () => {
    expect(await found([legacy(), Array.from({ length: 5000 }, (_, n) => line(`tick ${n}`))])).toMatchObject([
      { count: 5000, frame: 6, lastFrame: 5005, quote: 'tick 0' },
    ]);
    const varied = await found([modern(), Array.from({ length: 500 }, (_, n) => says({ id: n, method: `acme/${n}` }))]);
    expect(varied).toHaveLength(101);
    expect(varied.reduce((sum, { count }) => sum + count, 0)).toBe(500);
  });

  test('becomes an earlier one when the server is fixed and restarted', async () => {
    const before = [tool({ name: 'a b' }), line('Hello')];
    expect(
      (await found([before, tool({ name: 'a b' })])).map(({ rule, earlier, count }) => [rule, earlier, count]),
    ).toEqual([
      ['invalid-tool-name', undefined, 1],
      ['stray-stdout', true, 1],
    ]);
    expect((await found([before, tool({})])).filter(({ earlier }) => !earlier).map(({ message }) => message)).toEqual([
      'It is new since the last connection.',
      'It was removed since the last connection.',
    ]);
  });
});

describe('every frame is checked, or counted as not checked', () => {
  const log = (level = 'info') => notifies('message', { level, data: 1 });
  const viewOf = (source, outstanding?) => findingsView(source, { limit: 10 }, outstanding);
  const many = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));

  test('a fault at the end of a flood is found', async () => {
    const source = await play([legacy(), many(2500, () => log()), log('loud')], sdkFor);
    expect(viewOf(source)).toMatchObject({
      findings: [{ rule: 'invalid-shape', frame: 2506 }],
      skipped: 0,
      pending: false,
    });
  });

  test('so is one in the middle of a long text, behind many values, or in a response that matches nothing', async () => {
    const padding = 'a '.repeat(200_000);
    expect(await rulesIn(returns(text(`${padding}\u202e${padding}`)))).toEqual(['hidden-characters']);
    expect(await rulesIn(returns({ ...text('a'), more: [...Array(60_000).fill(0), '\u202e'] }))).toEqual([
      'hidden-characters',
    ]);
    expect(await rulesIn([legacy(), says({ id: 7, result: text('\u202e') })])).toContain('hidden-characters');
  });

  test('each message of a batch gets its turn', () => {
    const batch = line(JSON.stringify(['a', 'b'].map((method) => ({ jsonrpc: '2.0', method }))));
    const { backlog } = reviewed([batch, stderr('c'), batch]).review;
    expect(backlog.next().map(({ seq, index, method }) => `${seq} ${index} ${method}`)).toEqual([
      '1 0 a',
      '1 1 b',
      '2 0 stderr',
      '3 0 a',
      '3 1 b',
    ]);
  });

  test('the view says how far the rules are, also in a recording that is still being read', async () => {
    const source = reviewed([many(2500, () => log())]);
    source.review.examined(source.review.backlog.next(), { found: [], unchecked: [] });
    expect(viewOf(source)).toMatchObject({ pending: true, progress: { checked: 1000, total: 2500 } });
    expect(viewOf(await play(legacy(), sdkFor), { stored: 900 })).toMatchObject({
      pending: true,
      progress: { checked: 5, total: 900 },
    });
  });

  test.each([
    ['16 MB', () => returns(text('a'.repeat(16_000_000)))],
    ['500,000', () => returns({ ...text('a'), more: Array(500_000).fill(0) })],
    ['20,000', () => returns({ ...text('a'), more: Array(20_001).fill('\u202e') })],
    [
      '1,000 levels',
      () => [legacy(), line(`{"jsonrpc":"2.0","method":"a","params":${'['.repeat(2000)}${']'.repeat(2000)}}`)],
    ],
    ['without recording', () => [legacy(), event('gap', { frames: 1, bytes: 9 })]],
    [
      'remembers',
      () => [
        legacy(),
        many(21_000, (id) => [says({ id, method: 'ping' }), sends({ id, result: {} })]),
        says({ id: 1, method: 'ping' }),
      ],
    ],
  ])('a limit is named: %s', async (words, script) => {
    expect(viewOf(await play(script(), sdkFor))).toMatchObject({
      skipped: 1,
      unchecked: [{ reason: expect.stringContaining(words) }],
    });
  });

  test('an error is not hidden among the many milder findings of its rule', () => {
    const { findings } = reviewed([]).review;
    const rule = { name: 'rule', severity: 'info', fix: '' };
    for (let seq = 1; seq <= 200; seq++)
      findings.hit(rule, { key: String(seq), message: '', severity: seq === 150 ? 'error' : 'info' }, { seq });
    expect([...findings].at(-1)).toMatchObject({ severity: 'error', frame: 150, count: 100 });
  });
});

test('no rule throws, whatever a server sends', async () => {
  const key = fc.constantFrom(
    'tools',
    'content',
    'name',
    'inputSchema',
    'properties',
    'type',
    'default',
    '$ref',
    'required',
    'items',
    'task',
    'resultType',
    'inputRequests',
    '_meta',
    'params',
    'method',
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 5 },
      fc.constantFrom(null, true, 1, '', 'object', '#', 'input_required'),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(key, tie('value'), { maxKeys: 4 }),
    ),
  }));
  const method = fc.constantFrom('tools/list', 'tools/call', 'initialize', 'resources/read');
  await fc.assert(
    fc.asyncProperty(fc.boolean(), method, value, async (isModern, name, any) => {
      const answers = [{ result: any }, { error: any }, { result: { tools: [any, { ...TOOL, inputSchema: any }] } }];
      const script = answers.map((answer, id) => [
        sends({ id: id + 1, method: name, params: isModern ? envelope() : {} }),
        says({ id: id + 1, ...answer }),
      ]);
      const findings = await found([
        isModern ? modern() : legacy(),
        script,
        notifies('progress', any),
        says({ id: 1, method: 'elicitation/create', params: any }),
      ]);
      expect(findings.length).toBeGreaterThan(0);
    }),
    { seed: 5, numRuns: 200 },
  );
});
