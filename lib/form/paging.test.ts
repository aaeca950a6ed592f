import { expect, test } from 'vitest';
import { rootSlot } from './control';
import { argumentsOf, draftOf, UNSET } from './draft';
import { choiceOfItems, optionsOf, searchOptions, selectedIn } from './options';
import { outlineOf } from './outline';
import { FIRST_PAGE, keeping, PAGE_ROWS, pageOf, revealing, rowsAt } from './paging';
import { shapeOf } from './shape';

const times = (length, make) => Array.from({ length }, (_, at) => make(at));
const object = (properties, required) => ({ type: 'object', properties, required });
const strings = (count) => Object.fromEntries(times(count, (at) => [`f${at}`, { type: 'string' }]));
const SLOT = rootSlot(
  JSON.stringify(
    object(
      {
        ...strings(200),
        'a/b': { type: 'string', title: 'Harbour', description: 'Where it (first) docks.' },
        inner: object(strings(100), ['f99']),
        list: { type: 'array', items: { type: 'integer' } },
        free: {},
      },
      ['f150'],
    ),
  ),
);
const { root } = draftOf('{"f3":"tide","inner":{"f70":"x"},"list":[1,2],"free":{"a":[1]},"odd":1,"odd":2}');
const ROWS = outlineOf(SLOT, root);
const NONE = new Set();
const listed = (paging, problems = NONE) =>
  pageOf(ROWS, { ...FIRST_PAGE, ...paging }, problems).listed.map(({ id }) => id);

test('every field is on exactly one page, within the objects around it', () => {
  const pages = times(Math.ceil(ROWS.length / PAGE_ROWS), (at) =>
    pageOf(ROWS, { ...FIRST_PAGE, start: at * PAGE_ROWS }, NONE),
  );
  expect(new Set(pages.flatMap(({ own }) => own)).size).toBe(200 + 1 + 101 + 3 + 1 + 2);
  expect([...pages[6].drawn].filter((id) => !pages[6].own.includes(id))).toEqual(['/inner']);
});

test('every value that is sent is listed as such, repeated keys too', () => {
  expect(listed({ only: 'sent' })).toEqual(['/f3', '/inner/f70', '/list/0', '/list/1', '/free', '/~k4', '/~k5']);
  const empty = outlineOf(SLOT, draftOf('{"inner":{},"list":[]}').root);
  expect(pageOf(empty, { ...FIRST_PAGE, only: 'sent' }, NONE).own).toEqual(['/inner', '/list']);
  expect(listed({ only: 'required' })).toEqual(['/f150', '/inner/f99']);
});

test.each([
  ['INNER.f70', '/inner/f70'],
  ['a/b', '/a~1b'],
  ['harbour (first)', '/a~1b'],
  ['tide', '/f3'],
])('a search for %s finds its field', (search, id) => expect(listed({ search })).toEqual([id]));

test('a search finds the fields of objects that are not filled in, and ends in a recursive one', () => {
  const node = object({ label: { type: 'string' }, next: { $ref: '#/$defs/node' } });
  const maybe = { anyOf: [{ $ref: '#/$defs/node' }, { type: 'null' }] };
  const slot = rootSlot(JSON.stringify({ ...object({ tree: { $ref: '#/$defs/node' }, maybe }), $defs: { node } }));
  const rows = outlineOf(slot, draftOf('{"maybe":null}').root);
  const found = (search) => pageOf(rows, { ...FIRST_PAGE, search }, NONE).own;
  expect(found('label')).toEqual(['/tree/label', '/tree/next/label', '/maybe/label', '/maybe/next/label']);
  expect(found('')).toEqual(['/tree', '/maybe']);
});

test('an error is found at its field, or at the value that it is within', () => {
  const problems = rowsAt(ROWS, ['', '/inner/f99', '/free/a/0', '/list', '/odd']);
  expect(listed({ only: 'problems' }, problems)).toEqual(['/inner/f99', '/list', '/free', '/~k4', '/~k5']);
});

test('a field that no longer matches stays if it is kept, and a new row gets a page', () => {
  expect(listed(keeping({ ...FIRST_PAGE, search: 'tide' }, ['/f9']))).toEqual(['/f3', '/f9']);
  for (const search of ['', 'tide'])
    expect(pageOf(ROWS, revealing(ROWS, { ...FIRST_PAGE, search }, NONE, '/list/1'), NONE).drawn).toContain('/list/1');
  expect(revealing(ROWS, FIRST_PAGE, NONE, '/f5').start).toBe(0);
});

test('values that together are nested too deeply are not sent', () => {
  const value = { kind: 'json', text: '['.repeat(1000) + ']'.repeat(1000) };
  expect(argumentsOf({ root: { kind: 'object', members: [{ key: 'a', value }] } }).text).toBeUndefined();
});

const shapeFor = (text) => shapeOf({ schemas: rootSlot(text).schemas.slice(0, 1), required: false }, UNSET);

test.each([
  ['enum', (values) => `{"enum":[${values}]}`],
  ['oneOf', (values) => `{"oneOf":[${values.map((value) => `{"const":${value}}`)}]}`],
])('a long %s keeps digits, and tells apart what a float or a label would not', (_, schemaOf) => {
  const odd = ['9007199254740992', '9007199254740993', '4.0', '"4.0"', 'null', '"null"', '{"a":1}'];
  const shape = shapeFor(schemaOf([...odd, ...times(1500, (at) => `"v${at}"`)]));
  const options = optionsOf(shape);
  expect(options.length).toBe(1507);
  expect(odd.map((_, at) => options.at(at).label)).toEqual(odd);
  expect([...odd, '4', '5'].map((text) => selectedIn(shape, draftOf(text).root))).toEqual([0, 1, 2, 3, 4, 5, 6, 2, -1]);
  expect(searchOptions(options, '740993')).toEqual([1]);
});

test('options are found by title or value, and an exact match comes first', () => {
  const items = { oneOf: ['ab', 'b', 'c'].map((value, at) => ({ const: value, title: `Title ${at}` })) };
  const options = optionsOf(choiceOfItems(shapeFor(JSON.stringify({ type: 'array', items }))));
  expect(['b', 'title 2', '.'].map((search) => searchOptions(options, search))).toEqual([[1, 0], [2], []]);
});
