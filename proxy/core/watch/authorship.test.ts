import { expect, test } from 'vitest';
import { type Activity, Authorship, type Change } from './authorship';

type Step = [when: Activity | `after ${Activity}` | 'rest' | 'down', change?: Partial<Change>];

/** The verdicts on changes to one file, a minute apart. */
function verdicts(role: Change['role'], ...steps: Step[]): string {
  const authorship = new Authorship();
  const judged = steps.map(([when, change], index) => {
    const from = index * 60_000;
    if (when === 'down') authorship.down(from);
    else if (when !== 'rest') authorship.begin(when.replace('after ', '') as Activity, from)(from + 1000);
    const at = from + (when.startsWith('after') ? 1500 : 500);
    return authorship.judge({
      path: 'a',
      kind: 'changed',
      role,
      looksBuilt: false,
      isNamed: false,
      writer: 'hidden',
      at,
      ...change,
    });
  });
  return judged.join(' ');
}

const OUTSIDE = { writer: 'outside' } as const;
const times = (count: number, step: Step): Step[] => Array.from({ length: count }, () => step);

test('data never restarts a running server, and does restart one that is down', () => {
  expect(verdicts('data', ['call'], ['after call'], ['rest', OUTSIDE], ['down'], ['down', OUTSIDE])).toBe(
    'data data data unsure author',
  );
});

test("with evidence, a save is the author's whenever it comes, and without it never", () => {
  const moments = ['call', 'after call', 'start', 'build', 'rest', 'down'] as const;
  for (const role of ['script', 'code', 'chosen'] as const) {
    expect(verdicts(role, ...moments.map((when): Step => [when, OUTSIDE]))).toMatch(/^(author ?)+$/);
    for (const writer of ['hidden', 'possibly-server'] as const)
      expect(verdicts(role, ['rest', OUTSIDE], ...moments.map((when): Step => [when, { writer }]))).toMatch(
        /^author( unsure| own)+$/,
      );
  }
});

test('with nothing to go by, the script restarts however often it is saved during a start or a call', () => {
  expect(verdicts('script', ...times(20, ['start']), ['call'])).toMatch(/^(unsure ?)+$/);
});

test('a script that rewrites itself at each start does not restart for ever', () => {
  expect(verdicts('script', ...times(5, ['start', { writer: 'possibly-server' }]))).toBe(
    'unsure unsure unsure own own',
  );
});

test.each(['start', 'after start'] as const)('nor does a file of the author that is written at each %s', (when) => {
  expect(verdicts('code', ['rest', OUTSIDE], ...times(5, [when, { writer: 'possibly-server' }]))).toBe(
    'author unsure unsure unsure own own',
  );
});

test('no call is repeated for a file that a call may have written', () => {
  expect(verdicts('code', ['call'], ['call'], ['after call'])).toBe('unsure own own');
  expect(verdicts('code', ['call', { kind: 'added' }], ['rest'])).toBe('own unsure');
  expect(verdicts('code', ['rest', OUTSIDE], ['call'], ['after call', { isNamed: true }])).toBe('author unsure unsure');
  expect(verdicts('chosen', ['rest', OUTSIDE], ['call'], ['after call'])).toBe('author own own');
  expect(verdicts('script', ['call', { isNamed: true }])).toBe('unsure');
});

test("a build's output restarts nothing, and a file that it rewrites does so once", () => {
  expect(verdicts('script', ['build', { looksBuilt: true }])).toBe('own');
  expect(verdicts('code', ...times(3, ['build']))).toBe('unsure own own');
});

test("a file that was taken for the server's is still watched", () => {
  expect(verdicts('code', ...times(4, ['after start']), ['rest'], ['rest', OUTSIDE])).toBe(
    'unsure unsure unsure own unsure author',
  );
});

test('a file that the author has saved before restarts a build under way', () => {
  expect(verdicts('code', ['rest', OUTSIDE], ...times(4, ['build']))).toBe('author unsure unsure unsure unsure');
});

test('a file that changes after the same wait each time is written by a timer, and stops restarting', () => {
  const afterWaits = (role: Change['role'], ...waits: number[]): string => {
    const authorship = new Authorship();
    const judged = waits.map((wait, index) => {
      const from = index * 60_000;
      authorship.begin('call', from)(from);
      return authorship.judge({
        path: 'a',
        kind: 'changed',
        role,
        looksBuilt: false,
        isNamed: false,
        writer: 'hidden',
        at: from + wait,
      });
    });
    return judged.join(' ');
  };
  expect(afterWaits('chosen', 5000, 5040, 4990, 5010, 5000, 9000)).toBe('unsure unsure unsure unsure own unsure');
  expect(afterWaits('code', 5000, 7000, 4000, 9000, 3000)).toBe('unsure unsure unsure unsure unsure');
  expect(afterWaits('script', 5000, 5000, 5000, 5000, 5000)).toBe('unsure unsure unsure unsure unsure');
});

test.each(['code', 'chosen'] as const)('a view that polls does not hide saves of a %s file', (role) => {
  const authorship = new Authorship();
  const judged = new Set<string>();
  for (let from = 0; from < 120_000; from += 1000) {
    authorship.begin('call', from, 'poll')(from + 20);
    const save = {
      path: 'a',
      kind: 'changed',
      role,
      looksBuilt: false,
      isNamed: false,
      writer: 'hidden',
      at: from + 50,
    } as const;
    if (from % 6000 === 5000) judged.add(authorship.judge(save));
  }
  expect([...judged]).toEqual(['unsure']);
});

test('a file that every poll writes is still taken to be written by the server', () => {
  const authorship = new Authorship();
  const judged = Array.from({ length: 5 }, (_, index) => {
    const from = index * 1000;
    authorship.begin('call', from, 'poll')(from + 20);
    return authorship.judge({
      path: 'a',
      kind: 'changed',
      role: 'code',
      looksBuilt: false,
      isNamed: false,
      writer: 'hidden',
      at: from + 10,
    });
  });
  expect(judged.join(' ')).toBe('unsure own own own own');
});
