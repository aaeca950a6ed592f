import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { base64Of } from '@/lib/base/json/base64';
import { drawFromStart, hex, jwt, mixed, privateKey } from './fixtures/made-up';
import { hashesOf, recogniserOf } from './known';
import { Redactor } from './redactor';
import { describeMasked } from './tally';

drawFromStart();
const TOKEN = mixed(24);

function shared(texts, redactor = new Redactor()) {
  const all = texts.map((text) => (typeof text === 'string' ? text : JSON.stringify(text)));
  for (const text of all) redactor.learn(text);
  return all.map((text) => redactor.redact(text));
}

test.each([
  [{ access_token: TOKEN }],
  [{ session: { refreshToken: TOKEN } }],
  [{ text: JSON.stringify({ nested: JSON.stringify({ apiKey: TOKEN }) }) }],
  [{ env: [{ name: 'GITHUB_PAT', value: TOKEN }] }],
  [{ headers: { 'set-cookie': [`sid=${TOKEN}; Path=/`] } }],
  [{ text: `Signed in: {"access_token": "${TOKEN}", "user` }],
  [{ url: `https://files.example/a?key=${TOKEN}&b=1` }],
  [{ webhook_url: `https://notify.example/t/${TOKEN}` }],
  [`POST /mcp HTTP/1.1\r\nMcp-Param-Token: ${TOKEN}\r\n\r\n`],
  [`{'client_secret': '${TOKEN}'}`],
  [`curl --api-key ${TOKEN}`],
  [`curl -u admin:${TOKEN} https://shop.example`],
  [`mysql -h db -uroot -p${TOKEN} shop`],
  [{ command: `docker exec db mariadb-dump -p"${TOKEN}" shop` }],
  [`mysql -uroot -p'$a [b] "${TOKEN}' shop`],
  [`mysql -uroot -pa$b[${TOKEN} shop`],
  [{ command: `curl -u "admin:it's a ${TOKEN}" https://shop.example` }],
  [`curl -u 'admin:$$;${TOKEN}' https://shop.example`],
  [`2FA_SECRET=${TOKEN}`],
  [{ api_keys: [TOKEN] }],
  [{ SecretString: TOKEN }],
  [{ recovery_codes: [TOKEN] }],
  [`<user><password>${TOKEN}</password></user>`],
  [`**Password:** ${TOKEN}`],
  [`Your new API key is: ${TOKEN}`],
  [`Server=db;User Id=app;Password=${TOKEN};`],
  [`connecting to postgres://app:${TOKEN}@db.example/shop`],
  [`found ghp_${TOKEN}${mixed(12)} in the file`],
])('a secret is found by its name or its shape (%#)', (text) => {
  expect(shared([text])[0]).not.toContain(TOKEN);
});

test.each([
  [{ nextCursor: TOKEN, nextPageToken: TOKEN, continuation_token: TOKEN, _meta: { progressToken: TOKEN } }],
  [{ key: TOKEN, sortKey: TOKEN, partition_key: TOKEN, fileKey: TOKEN, idempotencyKey: TOKEN, sha: hex(40) }],
  [{ usage: { input_tokens: 123456789, maxTokens: 4096, token: 17 }, token_type: 'Bearer', token: 'ETH' }],
  [{ properties: { password: { type: 'string', description: 'token: the one to use' } }, required: ['password'] }],
  [{ token_endpoint: 'https://login.example/token', credentials: '/srv/key.json', secret: true, password: null }],
  ['docker run --name mysql -p3306:3306 mysql; find / -name mysql -print; mysql -uroot -p shop; mysql -p$PASS'],
  [`mysql -p"$PASS" shop; curl -u "admin:$PASSWORD" a; curl -u 'admin:<password>' a; mysql -p'\${PASS}'`],
  [{ password: 'Must have 8 characters or more.' }],
  ['Invalid token: expired. const token = readToken(request); password: string'],
  ['Authorization: Bearer [masked:Authorization]\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n'],
])('ordinary data is left as it is (%#)', (text) => {
  const redactor = new Redactor();
  expect(shared([text], redactor)).toEqual([typeof text === 'string' ? text : JSON.stringify(text)]);
  expect(redactor.tally.list).toEqual([]);
});

test('every copy of a secret is masked, also one that came before the place that gives it away', () => {
  const secret = `${TOKEN}/+é"`;
  const copies = [
    `debug ${secret}`,
    { id: 1, result: { text: JSON.stringify([secret]) } },
    `GET /?s=${encodeURIComponent(secret)} HTTP/1.1`,
    `Mcp-Param-Session: =?base64?${base64Of(`x ${secret}`)}?=`,
    { [secret]: 1 },
  ];
  expect(shared([...copies, { access_token: secret }])).toEqual([
    'debug [masked:access_token]',
    '{"id":1,"result":{"text":"[\\"[masked:access_token]\\"]"}}',
    'GET /?s=[masked:access_token] HTTP/1.1',
    'Mcp-Param-Session: [masked:access_token]',
    '{"[masked:access_token]":1}',
    '{"access_token":"[masked:access_token]"}',
  ]);
});

test('a password that is a word is masked where it stands alone, and never in what makes a message', () => {
  const message = { method: 'tools/call', params: { call: 'call me, recall', type: 'call' } };
  expect(JSON.parse(shared([message], new Redactor().know([['DB_PASS', 'call']]))[0])).toEqual({
    ...message,
    params: { ...message.params, call: '[masked:DB_PASS] me, recall' },
  });
});

test("a JWT's claims are masked, but for those that say what it is good for", () => {
  const claims = { sub: 'user-7', email: 'me@example.com', aud: 'shop', exp: 1900000000 };
  const masked = { ...claims, sub: '[masked:jwt-claims]', email: '[masked:jwt-claims]' };
  const few = { email: 'me@example.com' };
  expect(shared([{ user: claims }, { claims: JSON.stringify(claims) }, few, `t ${jwt(few)}`])).toEqual([
    JSON.stringify({ user: masked }),
    JSON.stringify({ claims: JSON.stringify(masked) }),
    '{"email":"[masked:jwt-claims]"}',
    't [masked:jwt]',
  ]);
});

test('a private key is masked whole, and a line at a time', () => {
  expect(shared([{ pem: privateKey() }])).toEqual(['{"pem":"[masked:private-key]"}']);
  expect(shared([...privateKey().split('\n'), hex(40)]).map((line) => line.slice(0, 8))).toEqual([
    ...Array(3).fill('[masked:'),
    '-----END',
    expect.stringMatching(/^[\da-f]+$/),
  ]);
});

test('it says what it masked, and each mask can be switched off', () => {
  const texts = [{ access_token: TOKEN, again: TOKEN, said: jwt() }];
  const redactor = new Redactor();
  shared(texts, redactor);
  expect(describeMasked(redactor.tally.list)).toBe(
    'Masked access_token (by its name, 2 times), jwt (by its shape, once).',
  );
  expect(JSON.parse(shared(texts, new Redactor({ unmask: ['ACCESS_TOKEN'] }))[0])).toEqual({
    ...texts[0],
    said: '[masked:jwt]',
  });
  expect(shared(texts, new Redactor({ unmask: ['all'] }))).toEqual([JSON.stringify(texts[0])]);
});

test.each([TOKEN, ...Array.from({ length: 8 }, () => mixed(24)), `7${mixed(23)}`])(
  'JSON stays JSON, and masking again changes nothing (%#)',
  (token) => {
    const piece = fc.constantFrom(
      'token',
      'password',
      '=',
      ': ',
      '"',
      '\\',
      ' ',
      '{',
      '}',
      'é',
      token,
      'Bearer ',
      '\n',
    );
    const text = fc.array(piece, { maxLength: 8 }).map((pieces) => pieces.join(''));
    const property = fc.property(fc.dictionary(text, fc.oneof(text, fc.nat(), fc.dictionary(text, text))), (json) => {
      const [masked] = shared([json]);
      expect(() => JSON.parse(masked)).not.toThrow();
      expect(masked).not.toMatch(/\[masked:[^\]]*\[masked/);
      expect(shared([masked])).toEqual([masked]);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  },
);

test('hashes hold no secret, and find it again in any spelling', () => {
  const digest = (text) => createHash('sha256').update(text).digest('hex');
  const hashes = hashesOf([['DB_PASS', 'post/gres']], digest);
  expect(JSON.stringify(hashes)).not.toContain('gres');
  expect(recogniserOf(hashes, digest)('postgres, post/gres, post%2Fgres')).toEqual([
    ['DB_PASS', 'post/gres'],
    ['DB_PASS', 'post%2Fgres'],
  ]);
});

describe("the user's own names and patterns", () => {
  const masked = (text) => new Redactor({ maskKeys: ['Email'], maskPatterns: ['hu+sh'] }).redact(text);

  test('are masked at any depth, and the rest of the JSON is unchanged', () => {
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 4 },
        fc.constantFrom(1, null, 'é"', 'a huush b'),
        fc.array(tie('value'), { maxLength: 3 }),
        fc.dictionary(fc.constantFrom('email', 'é', 'hush', ''), tie('value')),
      ),
    }));
    const property = fc.property(value, fc.nat(2), (json, indent) => {
      const text = JSON.stringify([json], null, indent);
      const expected = JSON.parse(text.replace(/hu+sh/g, '[masked:pattern]'), (key, held) =>
        key === 'email' ? '[masked:email]' : held,
      );
      expect(JSON.parse(masked(text))).toEqual(expected);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  test.each([
    ['{"n": 4.0, "email": 1}', '{"n": 4.0, "email": "[masked:email]"}'],
    ['["{\\"email\\":1}"]', '["{\\"email\\":\\"[masked:email]\\"}"]'],
    ['GET /?email=a&b=c\r\nEmail: a b\r\n', 'GET /?email=[masked:email]&b=c\r\nEmail: [masked:Email]\r\n'],
    ['{"emails": 1}', '{"emails": 1}'],
  ])('%j becomes %j', (text, expected) => expect(masked(text)).toBe(expected));
});

test("a page's code is left to run, and only its secrets are masked", () => {
  const code = `e.jwt=o=>e.check(o);i.credentials="same-origin";throw Error(\`unknown token: \${t}\`);e.password=n2;`;
  const page = (key, password) => `<!doctype html><script>${code}apiKey="${key}";password="${password}"</script>`;
  expect(shared([{ text: page(TOKEN, 'hunter2!') }])).toEqual([
    JSON.stringify({ text: page('[masked:apiKey]', '[masked:password]') }),
  ]);
});

test.each(['Unexpected token: X1', 'The password is required', '**Token:** expired', '<key>name</key>'])(
  '"%s" holds no secret',
  (text) => expect(shared([text])).toEqual([text]),
);
