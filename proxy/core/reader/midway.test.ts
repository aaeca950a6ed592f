import { expect, test } from 'vitest';
import { reviewed } from '@/lib/findings/fixtures/script';
import { connecting, flat, legacy, notifies, says, sends } from '@/lib/recording/fixtures/frames';
import { isMidway } from './midway';

const logs = (count) => Array(count).fill(notifies('message', { level: 'info', data: 'ready' }));
const ping = [sends({ id: 9, method: 'ping' }), says({ id: 9, result: {} })];
const page = (result) => [sends({ id: 1, method: 'tools/list' }), says({ id: 1, result: { tools: [], ...result } })];

test.each([
  ['a flood', logs(20), true],
  ['a page that has a next one', page({ nextCursor: 'more' }), true],
  ['a few logs', logs(2), false],
  ['an answer in a flood', [...logs(20), ...ping, ...logs(20)], false],
  ['a last page', page({}), false],
  ['a call after a list that was never finished', [...logs(20), ...page({ nextCursor: 'more' }), ...ping], false],
])('%s', (_, script, expected) => {
  expect(isMidway(reviewed([legacy(), script]).timeline, flat(legacy()).length)).toBe(expected);
});

test('a handshake is midway until it is done and no list is awaited', () => {
  const scripts = [[connecting('stdio')], [legacy(), page({})[0]], [legacy()], [legacy(), page({})]];
  expect(scripts.map((script) => isMidway(reviewed(script).timeline, 0))).toEqual([true, true, false, false]);
});
