import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { controlOf, rootSlot } from './control';
import { argumentsOf, draftOf, editableText, memberOf, UNSET, withJson, write } from './draft';
import { withPick, withProperty } from './edit';
import { exampleOf } from './example';
import { CORPUS } from './fixtures/corpus';
import { openedOf } from './initial';
import { allOf, optionsOf } from './options';
import { shapeOf } from './shape';
import { extraSlot, itemSlot, propertiesOf } from './slots';

const slotOf = (schema) => rootSlot(typeof schema === 'string' ? schema : JSON.stringify(schema));
const startOf = (schema, prefill = false) => write(openedOf(slotOf(schema), undefined, prefill)).text;
const named = (name) => CORPUS.find(([id]) => id === name)[1];
const string = (text) => ({ kind: 'string', text });

/** The control of each field, found as the form finds it. */
function controls(slot, entry, steps = []) {
  const shape = shapeOf(slot, entry);
  const control = controlOf(slot, shape, entry, steps.length);
  const found = { [steps.join('.')]: control };
  if (control === 'object' && entry.kind === 'object') {
    const properties = propertiesOf(shape, entry);
    for (const key of new Set([...properties, ...entry.members].map((one) => one.key))) {
      const inner = properties.find((one) => one.key === key) ?? extraSlot(shape);
      Object.assign(found, controls(inner, memberOf(entry, key), [...steps, key]));
    }
  }
  if (control === 'array' && entry.kind === 'array') {
    for (const [at, item] of entry.items.entries())
      Object.assign(found, controls(itemSlot(shape, at), item, [...steps, at]));
  }
  return found;
}

const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom('null', 'true', '4.0', '-0', '1E400', '9007199254740993', '"\\ud800"', '"a\\r\\n"'),
    fc.string({ unit: 'binary', maxLength: 5 }).map((text) => JSON.stringify(text)),
    fc.array(tie('json'), { maxLength: 3 }).map((items) => `[${items}]`),
    fc
      .array(fc.tuple(fc.constantFrom('', '__proto__', 'a/b', '2', '1', 'pet', 'tile', 'tags', 'span'), tie('json')), {
        maxLength: 4,
      })
      .map((members) => `{${members.map(([key, value]) => `"${key}":${value}`)}}`),
  ),
}));

describe('drafts', () => {
  test('JSON → form → storage → JSON → form loses nothing, and any value can be shown under any schema', () => {
    fc.assert(
      fc.property(json, fc.constantFrom(...CORPUS), (text, [, schema]) => {
        const { root } = JSON.parse(JSON.stringify(draftOf(text)));
        expect(argumentsOf({ root }).text).toBe(text);
        expect(withJson(undefined, editableText(root)).root).toEqual(root);
        expect(() => controls(slotOf(schema), root)).not.toThrow();
      }),
      { seed: 1, numRuns: 400 },
    );
  });

  test('a stored draft reads as it was written', () => {
    const stored = `{"root":{"kind":"object","picks":[1],"others":[{"kind":"object","picks":[0],"members":[]}],
      "hidden":[{"key":"h","value":{"kind":"number","text":"1"}}],"members":[
      {"key":"a","value":{"kind":"array","items":[{"kind":"number","text":"4.0"},{"kind":"literal","text":"null"}]}},
      {"key":"b","value":{"kind":"unset"}},{"key":"c","added":true,"value":{"kind":"json","text":"[ 1 ]"}},
      {"key":"d","value":{"kind":"string","text":" x"}}]}}`;
    expect(argumentsOf(JSON.parse(stored)).text).toBe('{"a":[4.0,null],"c":[1],"d":" x"}');
  });

  test.each([
    [{ kind: 'number', text: '-' }, '/a'],
    [{ kind: 'number', text: '1,"b":2' }, '/a'],
    [{ kind: 'json', text: '{"w":' }, '/a'],
    [{ kind: 'array', items: [UNSET, string('x')] }, '/a/0'],
  ])('%j is kept and blocks sending', (value, pointer) => {
    const { text, faults } = argumentsOf({ root: { kind: 'object', members: [{ key: 'a', value }] } });
    expect([text, faults.map((fault) => fault.pointer)]).toEqual([undefined, [pointer]]);
  });

  test('invalid JSON keeps the last valid form but sends nothing', () => {
    const draft = withJson(draftOf('{"a":1}'), '{"a":');
    expect([argumentsOf(draft).text, write(draft.root).text]).toEqual([undefined, '{"a":1}']);
  });

  test('under a changed schema every value still has a field', () => {
    const { root } = draftOf('{"gone":1,"retyped":"x"}');
    const slot = slotOf({ properties: { retyped: { type: 'integer' } }, additionalProperties: false });
    expect(controls(slot, root)).toEqual({ '': 'object', gone: 'json', retyped: 'json' });
  });
});

describe('untouched forms', () => {
  test('prefill sends optional defaults, and only then', () => {
    const schema = '{"properties":{"a":{"type":"number","default":1.0},"b":{"type":"string"}}}';
    expect([startOf(schema), startOf(schema, true)]).toEqual(['{}', '{"a":1.0}']);
  });

  test('a default that meets a condition brings only that branch', () => {
    const branch = (key) => `{"properties":{"${key}":{"type":"boolean"}},"required":["${key}"]}`;
    const schema = `{"properties":{"a":{"default":2}},"required":["a"],
      "if":{"properties":{"a":{"const":1}}},"then":${branch('yes')},"else":${branch('no')}}`;
    expect(startOf(schema)).toBe('{"a":2,"no":false}');
  });

  test('a required string starts empty only where that is allowed', () => {
    const properties = {
      a: { type: 'string' },
      b: { type: 'string', minLength: 1 },
      c: { anyOf: [{ type: 'string', format: 'date' }, { type: 'null' }] },
    };
    expect(startOf({ properties, required: ['a', 'b', 'c'] })).toBe('{"a":""}');
  });

  test.each([
    undefined,
    '',
    '{',
    'null',
    '[]',
    'true',
    'false',
    '{"type":"string"}',
    '{"properties":7,"required":true}',
  ])('the schema %j still gives a form that sends {}', (schema) =>
    expect(argumentsOf({ root: openedOf(rootSlot(schema), undefined, false) }).text).toBe('{}'),
  );
});

describe('controls', () => {
  test('pydantic types get their own controls', () => {
    const schema = named('pydantic Nested');
    expect(controls(slotOf(schema), draftOf(exampleOf(schema)).root)).toMatchObject({
      'pet.kind': 'select',
      'pet.lives': 'number',
      'maybe.lives': 'number',
      'pair.1': 'text',
      grid: 'array',
      keyed: 'object',
      mixed: 'select',
      'expr.op': 'select',
    });
  });

  test('a schema that allows nothing is neither a field nor an option', () => {
    const slot = slotOf({ properties: { a: { anyOf: [{ not: {} }, { type: 'string' }] }, b: { not: {} }, c: false } });
    expect(controls(slot, draftOf('{}').root)).toEqual({ '': 'object', a: 'text' });
  });

  test('a loaded value finds its option', () => {
    const slot = slotOf(named('openapi-pet'));
    expect(controls(slot, draftOf('{"pet":{"kind":"dog"}}').root)).toHaveProperty(['pet.tricks'], 'number');
  });

  test('a choice between "null" and null, or big integers, stays exact', () => {
    const ids = (text) =>
      allOf(optionsOf(shapeOf({ schemas: slotOf(text).schemas.slice(0, 1) }, UNSET))).map(({ id }) => id);
    expect(ids('{"enum":["null",null]}')).toEqual(['"null"', 'null']);
    expect(ids('{"enum":[9007199254740992,9007199254740993]}')).toEqual(['9007199254740992', '9007199254740993']);
  });

  test('a condition with a pattern offers both branches', () => {
    const schema = `{"if":{"properties":{"a":{"pattern":"^(a+)+$"}}},
      "then":{"properties":{"b":{"type":"number"}}},"else":{"properties":{"c":{"type":"number"}}}}`;
    expect(controls(slotOf(schema), draftOf(`{"a":"${'a'.repeat(99)}!"}`).root)).toMatchObject({
      b: 'number',
      c: 'number',
    });
  });
});

describe('edits', () => {
  test("a condition's values are unsent while it does not apply, and then come back", () => {
    const slot = slotOf(named('if-then'));
    const posted = draftOf('{"handover":"post","street":"Mill"}').root;
    const collected = withProperty(slot, posted, 'handover', string('collect'), false);
    expect(write(collected).text).toBe('{"handover":"collect"}');
    expect(write(withProperty(slot, collected, 'handover', string('post'), false)).text).toBe(write(posted).text);
  });

  test("an option's values are unsent under another, and then come back", () => {
    const slot = slotOf(named('root-union'));
    const desk = withPick(slot, draftOf('{"via":1,"badge":"b"}').root, 0, 1, false);
    expect(write(desk).text).toBe('{"via":2,"desk":""}');
    expect(write(withPick(slot, desk, 0, 0, false)).text).toBe('{"via":1,"badge":"b"}');
  });
});

describe('schemas that would never end', () => {
  const chain = (link) => {
    const $defs = Object.fromEntries(Array.from({ length: 60 }, (_, n) => [n, link({ $ref: `#/$defs/${n + 1}` })]));
    return { $defs: { ...$defs, 60: { type: 'string' } }, properties: { a: { $ref: '#/$defs/0' } }, required: ['a'] };
  };
  test.each([
    ['allOf', chain((next) => ({ allOf: [next, next] }))],
    ['anyOf', chain((next) => ({ anyOf: [next, next] }))],
    ['required', chain((next) => ({ type: 'object', properties: { a: next, b: next }, required: ['a', 'b'] }))],
    ['tuples', chain((next) => ({ prefixItems: [next, next] }))],
    ['$ref cycle', { properties: { a: { $ref: '#/properties/a' } }, required: ['a'] }],
    ['required cycle', { properties: { a: { $ref: '#' } }, required: ['a'] }],
  ])('%s opens as a form of bounded size', (_name, schema) => {
    const slot = slotOf(schema);
    expect(Object.keys(controls(slot, openedOf(slot, undefined, false))).length).toBeLessThan(1200);
    expect(controls(slot, draftOf('{"a":1}').root)).toHaveProperty('a', 'json');
  });
});

test('an edit as JSON keeps the selected option and what was typed under the others, unless it means another', () => {
  const option = (key) => ({ type: 'object', properties: { id: { type: 'string' }, [key]: { type: 'string' } } });
  const slot = slotOf({ anyOf: [option('email'), option('phone')] });
  const picked = ({ root }) => shapeOf(slot, root).choices[0].picked;
  const byEmail = withProperty(slot, openedOf(slot, [0], false), 'email', string('a@b.c'), false);
  const draft = { root: withPick(slot, { ...byEmail, picks: [0] }, 0, 1, false) };
  const edited = withJson(withJson(draft, '{"id":"1"}'), '{"id":"12"}');
  expect(picked(edited)).toBe(1);
  expect(write(withPick(slot, edited.root, 0, 0, false)).text).toContain('a@b.c');
  expect(picked(withJson(edited, '{"email":"x"}'))).toBe(0);
});
