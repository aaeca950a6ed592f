import { describe, expect, test } from 'vitest';
import { META } from '@/lib/protocol/meta';
import { CACHED, envelope, event, exchange, flat, says, sends } from '@/lib/recording/fixtures/frames';
import { sdkFor } from '@/proxy/core/reader/sdk-schemas';
import { tapped } from './fixtures/host';
import { play } from './fixtures/script';
import { asks, ENTRY, file, lists, opening, ROOT, TEXT } from './fixtures/skills';

const rulesIn = async (script) => (await play(script, sdkFor)).findings.map(({ rule }) => rule);

describe('prefetching', () => {
  const textOf = (uri: string) => (uri.endsWith('SKILL.md') ? TEXT.replace('refunds', uri.split('/')[2]) : 'a');
  const entryOf = (name: string, others: number) => ({
    uri: `skill://${name}/SKILL.md`,
    frontmatter: { ...ENTRY.frontmatter, name },
    resources: ['SKILL.md', ...Array(others).keys()]
      .map((path) => `skill://${name}/${path}`)
      .map((uri) => ({ ...file('', textOf(uri)), uri })),
  });
  /** Each word is `list`, a pause, or files that are asked for at once, with `+` between. `a` is SKILL.md of a. */
  function host(skills: Record<string, number>, words: string, name = 'host') {
    const params = envelope({ [META.clientInfo]: { name, version: '1' } });
    const entries = Object.entries(skills).map(([skill, others]) => entryOf(skill, others));
    let id = 0;
    let mono = 1000;
    const steps = words.split(' ').flatMap((word) => {
      if (word === '…') mono += 900;
      if (word === '…') return [];
      const exchanges = word.split('+').map((path) => {
        const uri = `skill://${path.includes('/') ? path : `${path}/SKILL.md`}`;
        return path === 'list'
          ? exchange('skills/list', params, { ...CACHED, skills: entries }, ++id)
          : exchange('resources/read', { uri, ...params }, { ...CACHED, contents: [{ uri, text: textOf(uri) }] }, ++id);
      });
      // The server is slow, which is no pause of the host's.
      mono += 2005;
      return [mono - 2000, mono].flatMap((at, side) => exchanges.map((each) => ({ ...each[side], mono: at })));
    });
    return [opening(), steps];
  }
  const NINE = Object.fromEntries([...'abcdefghi'].map((name) => [name, 0]));

  test.each([
    [{ a: 0, b: 0 }, 'list a b'],
    [NINE, 'list a+b+c+d+e+f'],
    [{ a: 1 }, 'list a+a/0'],
    [{ a: 2, b: 0 }, 'list … a a/0 a/1'],
    [{ a: 9 }, 'list … a a/0 a/1 a/2 a/3 a/4 a/5'],
  ])('is found in %j: %s', async (skills, words) => {
    expect(await rulesIn(tapped(host(skills, words)))).toEqual(['host-skill-prefetch']);
    expect(await rulesIn(host(skills, words))).toEqual([]);
    expect(await rulesIn(tapped(host(skills, words, 'mcp-loupe')))).toEqual([]);
  });

  test.each([
    [{ a: 1 }, 'list a a/0'],
    [{ a: 3, b: 0 }, 'list a a/0 a/1'],
    [{ a: 0, b: 0 }, 'list … a+b'],
    [{ a: 0, b: 0 }, 'list a … list b'],
    [NINE, 'list a+b'],
    [{ a: 2 }, 'list a … a/0+a/1'],
    [{ a: 2 }, 'list a … a+a/0+a/1'],
    [{ a: 2 }, 'list a/0+a/1'],
  ])('is not found in %j: %s', async (skills, words) => {
    expect(await rulesIn(tapped(host(skills, words)))).toEqual([]);
  });
});

test.each([
  [
    'a file that is served as a folder',
    asks('resources/directory/read', ENTRY.uri, { resources: [] }),
    'skill-missing-code',
  ],
  ['another code for a URI that is no skill', asks('skills/get', ROOT, -32600), 'skill-missing-code'],
  ['a cursor from skills/get', asks('skills/get', ENTRY.uri, { skill: ENTRY, nextCursor: 'a' }), 'skill-get-result'],
  ['an entry without a name', lists({ frontmatter: { description: 'A.' } }), 'invalid-shape'],
  [
    'an entry in two parts',
    [opening(), exchange('skills/list', envelope(), { ...CACHED, skills: [ENTRY, ENTRY] })],
    'duplicate-name',
  ],
  ['no cache hint', asks('skills/get', ENTRY.uri, { skill: ENTRY, ttlMs: undefined }), 'invalid-cache-hint'],
  [
    'a result that is not complete',
    asks('skills/get', ENTRY.uri, { resultType: 'input_required', requestState: 'a', skill: ENTRY }),
    'invalid-input-required',
  ],
  [
    'a declaration that is no object',
    opening({ resources: {}, extensions: { 'io.modelcontextprotocol/skills': true } }),
    'invalid-shape',
  ],
  ...['skills/get', 'resources/directory/read'].map((method) => [
    `${method} from a host, undeclared`,
    tapped(
      opening({ resources: {}, extensions: {} }),
      sends({ id: 1, method, params: { uri: ENTRY.uri, ...envelope() } }),
    ),
    'host-undeclared-capability',
  ]),
])('a rule finds %s', async (_, script, rule) => {
  expect(await rulesIn(script)).toEqual([rule]);
});

describe('a file that is stored with a mask', () => {
  const uri = `${ROOT}/forms/a.md`;
  const read = [
    sends({ id: 2, method: 'resources/read', params: { uri, ...envelope() } }),
    says({ id: 2, result: { ...CACHED, contents: [{ uri, text: '[masked:KEY]' }] } }, { masked: true }),
  ];
  async function judged(...script) {
    const { findings, review } = await play(script, sdkFor);
    return [findings.map(({ rule }) => rule).filter((rule) => rule !== 'secret-exposed'), review.unchecked.count];
  }

  test('is unchecked, unless a verdict was recorded', async () => {
    expect(await judged(lists(), read)).toEqual([[], 1]);
    expect(await judged(lists(), read, event('verified', {}, 2))).toEqual([[], 0]);
    expect(await judged(lists(), read, event('verified', { failed: 'size' }, 2))).toEqual([['skill-size-mismatch'], 0]);
  });

  test('fails if it does for any of the skills around it', async () => {
    const verdicts = [event('verified', {}, 2), event('verified', { failed: 'digest' }, 2)];
    expect(await judged(lists(), read, ...verdicts)).toEqual([['skill-digest-mismatch'], 0]);
  });

  test("does not keep the rules from its skill's other files", async () => {
    const frontmatter = { ...ENTRY.frontmatter, description: '[masked:KEY]' };
    const script = asks('resources/read', uri, { contents: [{ uri, text: 'e' }] }, { frontmatter });
    expect(await judged(flat(script).map((step) => ({ ...step, masked: true })))).toEqual([['skill-size-mismatch'], 0]);
  });
});
