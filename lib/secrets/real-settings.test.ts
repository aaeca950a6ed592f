import { describe, expect, test } from 'vitest';
import { allSecretsOf, maskConfig, secretsOf, unmaskConfig } from './configured';
import { hex, mixed } from './fixtures/made-up';
import { REAL_SETTINGS } from './fixtures/real-settings';
import { maskText } from './mask';
import { Redactor } from './redactor';

function configOf(setting) {
  const config = { args: [], env: {}, headers: {}, secrets: [] };
  const [, name, sign, value] = /^(\w[\w-]*)(=|: )(.*)$/s.exec(setting) ?? [];
  if (sign) return { ...config, [sign === '=' ? 'env' : 'headers']: { [name]: value } };
  return { ...config, args: /^(-[\w-]+) (.*)$/s.exec(setting)?.slice(1) ?? [setting] };
}

const rows = Object.entries(REAL_SETTINGS).flatMap(([repository, settings]) =>
  settings.map((row) => {
    const setting = row.replace(/[‹›«»]/g, '');
    const between = (pattern) => Array.from(row.matchAll(pattern), ([, value]) => value);
    const title = `${repository} ${/^[^=: ]+/.exec(setting)}`;
    return { title, setting, config: configOf(setting), sure: between(/‹(.*?)›/gs), weak: between(/«(.*?)»/gs) };
  }),
);

describe('a credential is masked before storage', () => {
  test.each(rows.filter(({ sure }) => sure.length > 0))('$title', ({ setting, config, sure }) => {
    const stored = maskText(`Starting with ${setting}`, secretsOf(config));
    expect(sure.filter((value) => stored.includes(value))).toEqual([]);
  });
});

describe('a secret that is an ordinary word is stored as it came', () => {
  test.each(rows.filter(({ weak }) => weak.length > 0))('$title', ({ config }) => {
    expect([...secretsOf(config)]).toEqual([]);
  });
});

describe('no secret is in a copied config or in what a server repeats, and an edit gets it back', () => {
  test.each(rows.filter(({ sure, weak }) => sure.length + weak.length > 0))(
    '$title',
    ({ setting, config, sure, weak }) => {
      const echo = new Redactor()
        .know(allSecretsOf(config))
        .learnAndRedact(JSON.stringify({ text: `Using ${setting}` }));
      const shared = JSON.stringify(maskConfig(config)) + echo;
      expect([...sure, ...weak].filter((value) => shared.includes(JSON.stringify(value).slice(1, -1)))).toEqual([]);
      expect(unmaskConfig(maskConfig(config), config)).toEqual(config);
    },
  );
});

describe('an ordinary setting is masked in neither step', () => {
  test.each(rows.filter(({ sure, weak }) => sure.length + weak.length === 0))('$title', ({ setting, config }) => {
    expect([...allSecretsOf(config)]).toEqual([]);
    for (const text of [setting, JSON.stringify(config)]) expect(new Redactor().learnAndRedact(text)).toBe(text);
  });
});

describe('settings in forms that the table lacks', () => {
  const secret = mixed(28);
  test.each([
    `MYSQL_DSN=root:${secret}@tcp(localhost:3306)/db`,
    `ORACLE_CONNECTION_STRING=scott/${secret}@localhost:1521/XE`,
    `ETH_RPC_URL=https://mainnet.node.example/v2/${secret}`,
    `OTEL_EXPORTER_OTLP_HEADERS=x-honeycomb-team=${secret}`,
    `DATABASE_URL=postgres://app:Xy7@ss#${secret}@localhost/db`,
    `x-vercel-protection-bypass: ${secret}`,
    `https://shop.example/api?code=${secret}==`,
  ])('%s is not shared', (setting) => {
    const config = configOf(setting);
    const echo = new Redactor().know(allSecretsOf(config)).learnAndRedact(`Using ${setting}`);
    expect(JSON.stringify(maskConfig(config)) + echo).not.toContain(secret);
    expect(unmaskConfig(maskConfig(config), config)).toEqual(config);
  });

  test.each([
    'TOKENIZER=cl100k_base',
    'S3_KEY=reports/2024/q1.csv',
    'REDIS_KEY=jobs:queue:v2',
    'DEFAULT_TOKEN=USDT',
    `USDC_TOKEN=0x${hex(40)}`,
    `FIGMA_FILE_KEY=${secret}`,
    `SPREADSHEET_KEY=${secret}`,
    `X-Tenant-Id: ${secret}`,
    `https://shop.example/mcp?project_ref=${secret}`,
  ])('%s is ordinary', (setting) => expect([...allSecretsOf(configOf(setting))]).toEqual([]));
});

describe('a password joined to -p', () => {
  const configWith = (...args) => ({ args, env: {}, headers: {}, secrets: [] });

  test.each([mixed(28), 'raspberry'])("is masked after MySQL's client (%#)", (secret) => {
    for (const config of [
      configWith('exec', '-i', 'db', '/usr/bin/mysql', '-uroot', `-p${secret}`, 'shop'),
      configWith('-c', `mysql -uroot -p${secret} shop < seed.sql && node server.js`),
    ]) {
      expect([...allSecretsOf(config).values()]).toEqual([secret]);
      expect(JSON.stringify(maskConfig(config))).not.toContain(secret);
      expect(unmaskConfig(maskConfig(config), config)).toEqual(config);
    }
  });

  test.each(['run --name mysql -p3306:3306 mysql', '-y server -prod', 'mysql -uroot -p shop'])(
    'is not seen in %s',
    (line) => expect([...allSecretsOf(configWith(...line.split(' ')))]).toEqual([]),
  );
});

test('the value after --mysql-password is read like that of any flag', () => {
  const secret = mixed(28);
  const config = configOf(`--mysql-password https://vault.example/read?token=${secret}`);
  expect([...allSecretsOf(config).values()]).toEqual([secret]);
  const short = configOf('--mysql-password https://vault.example/read?password=kiwi');
  expect([...allSecretsOf(short)]).toEqual([['password', 'kiwi']]);
  expect([...allSecretsOf(configOf('--mysql-password mysql://app:secret@db/shop')).values()]).toContain('app:secret');
});
