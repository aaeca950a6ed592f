import { expect, test } from 'vitest';
import { encode } from '@/lib/base/json/utf8';
import { isPlainLog } from './plain-log';

const START = '{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"error","data":"x"}';

test.each([
  `${START}}`,
  '{"method":"notifications/message","params":{},"jsonrpc":"2.0"}',
  '{"jsonrpc": "2.0", "method": "notifications/message", "params": {}}',
])('%s need not be read', (line) => {
  expect(isPlainLog(encode(line))).toBe(true);
});

test.each([
  `${START},"id":1}`,
  `${START},"\\u0069d":1}`,
  `${START},"method":"notifications/tools/list_changed"}`,
  `${START}}{"jsonrpc":"2.0","id":1,"result":{}}`,
  `[${START}},{"jsonrpc":"2.0","error":{}}]`,
  '{"jsonrpc":"2.0","method":"notifications/progress","params":{}}',
])('%s must be read', (line) => {
  expect(isPlainLog(encode(line))).toBe(false);
});
