import { expect, test } from 'vitest';
import { reviewed } from '@/lib/findings/fixtures/script';
import { connecting, flat, legacy, notifies, says, sends } from '@/lib/recording/fixtures/frames';
import { midwayOf } from './midway';

const logs = (count) => Array(count).fill(notifies('message', { level: 'info', data: 'ready' }));
const ping = [sends({ id: 9, method: 'ping' }), says({ id: 9, result: {} })];
const page = (result) => [sends({ id: 1, method: 'tools/list' }), says({ id: 1, result: { tools: [], ...result } })];

test.each([
  ['a flood', logs(20), 'flood'],
  ['a page that has a next one', page({ nextCursor: 'more' }), 'opening'],
  ['a few logs', logs(2), undefined],
  ['an answer in a flood', [...logs(20), ...ping, ...logs(20)], undefined],
  ['a last page', page({}), undefined],
  ['a call after a list that was never finished', [...logs(20), ...page({ nextCursor: 'more' }), ...ping], undefined],
])('%s', (_, script, expected) => {
  expect(midwayOf(reviewed([legacy(), script]).timeline, flat(legacy()).length)).toBe(expected);
});

test('a handshake is midway until it is done and no list is awaited', () => {
  const scripts = [[connecting('stdio')], [legacy(), page({})[0]], [legacy()], [legacy(), page({})]];
  expect(scripts.map((script) => midwayOf(reviewed(script).timeline, 0))).toEqual([
    'opening',
    'opening',
    undefined,
    undefined,
  ]);
});
