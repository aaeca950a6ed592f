// Tools and a prompt whose forms are very long. A call is answered with its request line exactly as it arrived.
// Usage: node long-forms-server.mjs [FIELDS] [VALUES]
import { createInterface } from 'node:readline';

const [FIELDS = 5000, VALUES = 100_000] = process.argv.slice(2).map(Number);
const times = (length, make) => Array.from({ length }, (_, at) => make(at));
const object = (properties, required) => ({ type: 'object', properties, required });
const KINDS = [{ type: 'string' }, { type: 'integer' }, { type: 'boolean' }, { enum: ['low', 'high'] }];
const fields = (count) =>
  Object.fromEntries(times(count, (at) => [`field_${at}`, { ...KINDS[at % 4], description: `Setting number ${at}.` }]));
const allRequired = (properties) => object(properties, Object.keys(properties));
const values = times(VALUES, (at) => `value_${at}`);
const note = { type: 'string' };

const SCHEMAS = {
  short: object({ note }),
  fields: object(fields(FIELDS)),
  required: allRequired(fields(FIELDS)),
  nested: allRequired(Object.fromEntries(times(FIELDS / 50, (at) => [`group_${at}`, object(fields(50), ['field_0'])]))),
  references: {
    ...object(Object.fromEntries(times(FIELDS, (at) => [`field_${at}`, { $ref: `#/$defs/field_${at}` }]))),
    $defs: fields(FIELDS),
  },
  closed: object({ note, settings: object(fields(FIELDS)) }),
  sparse: object(fields(FIELDS), ['field_1', 'field_301', 'field_497']),
  optional: object({
    ...fields(200),
    outer: object({ inner: object({ ...fields(60), name: note }, ['name']) }),
  }),
  growing: { ...object({ ...fields(60), note }), dependentSchemas: { note: object(fields(FIELDS)) } },
  rows: object({ note, rows: { type: 'array', items: note, default: values.slice(0, FIELDS - 2) } }, ['rows']),
  enum: object({ note, choice: { type: 'string', enum: values } }),
  titled: object({ note, choice: { oneOf: values.map((value, at) => ({ const: value, title: `Title ${at}` })) } }),
  several: object({ note, choices: { type: 'array', items: { enum: values }, default: ['value_7'] } }, ['choices']),
  options: object({ note, shape: { oneOf: times(FIELDS, (at) => object({ kind: { const: `kind_${at}` }, note })) } }),
  ask: object({}),
};

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const echo = (line) => ({ content: [{ type: 'text', text: `Got ${line}` }] });
const METHODS = {
  initialize: () => ({
    protocolVersion: '2025-11-25',
    capabilities: { tools: {}, prompts: {} },
    serverInfo: { name: 'long-forms', version: '1.0.0' },
  }),
  ping: () => ({}),
  'tools/list': () => ({
    tools: Object.entries(SCHEMAS).map(([name, inputSchema]) => ({
      name,
      description: 'Answers with the request.',
      inputSchema,
    })),
  }),
  'prompts/list': () => ({
    prompts: [{ name: 'arguments', arguments: times(FIELDS, (at) => ({ name: `field_${at}` })) }],
  }),
  'tools/call': (line) => echo(line),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  // The question's id carries that of the call which asked it.
  if (method === undefined) send({ id: JSON.parse(id), result: echo(line) });
  else if (params?.name === 'ask') {
    const question = { message: 'Choose the settings.', requestedSchema: SCHEMAS.fields };
    send({ id: JSON.stringify(id), method: 'elicitation/create', params: question });
  } else if (Object.hasOwn(METHODS, method)) send({ id, result: METHODS[method](line) });
  else send({ id, error: { code: -32601, message: 'Method not found' } });
}
