import type { Reported } from '@/lib/api/reported';
import { decode } from '@/lib/base/json/utf8';
import { cardUrlOf } from '@/lib/cards/address';
import { GET_SKILL } from '@/lib/protocol/extensions/skills';
import { listKindOf } from '@/lib/protocol/lists';
import { methodOf } from '@/lib/protocol/methods';
import { pathIn, rootOf } from '@/lib/protocol/skills/entry';
import { readHead } from '@/lib/recording/http-head';
import { readLifecycle } from '@/lib/recording/lifecycle';
import { isOpening } from '@/lib/recording/negotiation';
import { maskFor } from '@/lib/secrets/mask';
import type { Source } from '@/lib/views/source';
import type { Nearness } from './nearest-call';
import type { Subject } from './subject';

/** One command of a reproduction. `request` sends the subject's own request. `words` are followed by the server. */
export type Action = ({ request: true } | { words: string[]; isAlone?: true }) & { note?: string };

type OfFinding = Extract<Subject, { kind: 'finding' }>;

const REQUEST: Action = { request: true };
const DOUBTS: Record<Nearness, string | undefined> = {
  during: undefined,
  among: 'Several calls were running, and this is the newest.',
  after: 'It came after this call had ended, so the call may not be its cause, or the command may end too soon.',
};
const EXPORT = 'loupe-report.jsonl';

function suiteAction({ file, environment, variables = [], failOn, ...run }: NonNullable<Reported['suite']>): Action {
  const words = [
    ...['test', file],
    ...(environment ? ['--environment', environment] : []),
    ...variables.flatMap((name) => ['--var', `${name}=${maskFor(name)}`]),
    ...(run.eachRevision ? ['--each-revision'] : []),
    ...(run.restartBetweenSteps ? ['--restart-between-steps'] : []),
    ...(failOn ? ['--fail-on', failOn] : []),
  ];
  return { words, note: "It needs the suite's file, so attach that." };
}

/** `check` calls no tool, so a result is checked in the recording of its call. */
function hostActions({ finding }: OfFinding, { serverName = '' }: Reported): Action[] {
  const words = ['check', '--host', finding.host ?? '', '--server-name', serverName];
  if (finding.rule !== 'host-changes-result') return [{ words }];
  return [
    REQUEST,
    { words: ['export', '-o', EXPORT], isAlone: true },
    { words: [...words, '--recording', EXPORT], isAlone: true },
  ];
}

/** A file is judged only against its entry, which `read` does not get. `check` gets those of the listed skills. */
function skillAction({ timeline }: Source, { call }: OfFinding): Action {
  const asked = call?.subject ?? '';
  const isAround = (uri: string): boolean => [asked, `${asked}/a`].some((each) => pathIn(rootOf(uri) ?? '', each));
  const isListed = timeline.catalog.listings.skills?.items.some(({ key }) => isAround(key));
  const uri =
    call?.origin === 'loupe' || isListed ? undefined : [...(timeline.runs.get(GET_SKILL)?.keys() ?? [])].find(isAround);
  return { words: uri ? ['skill', uri, '--verify'] : ['check'] };
}

/** `check` looks for a card only in the usual places. */
function cardAction(source: Source, { seq }: OfFinding, endpoint: string): Action {
  const { timeline } = source;
  const head = timeline.children.get(timeline.root.get(seq))?.find((each) => timeline.kindOf(each) === 'http');
  const url = head && readHead(decode(source.frame(head).bytes))?.request?.url;
  return { words: url && URL.canParse(endpoint) && url !== cardUrlOf(endpoint) ? ['card', '--at', url] : ['check'] };
}

/** Whether `check` brings about the traffic that a finding is in. It subscribes to nothing, and repeats no user's call. */
function isFoundByCheck({ finding, call }: OfFinding): boolean {
  if (finding.item) return true;
  if (!call) return !finding.rule.startsWith('event-');
  const { method, origin } = call;
  if (isOpening(method) || listKindOf(method)) return true;
  return origin === 'loupe' && !methodOf(method)?.staysOpen && methodOf(method)?.argumentsOf !== 'events';
}

function findingActions(source: Source, subject: OfFinding, choice: Reported, given: Given): Action[] {
  const { finding, call, seq, nearness } = subject;
  if (finding.host) return hostActions(subject, choice);
  if (finding.rule.startsWith('host-skill-')) return [];
  if (finding.rule.startsWith('skill-')) return [skillAction(source, subject)];
  const { channel, bytes } = source.frame(seq);
  const event = channel === 'lifecycle' ? readLifecycle(bytes).event : undefined;
  if (event === 'flaw') return [cardAction(source, subject, given.endpoint)];
  if (event === 'view') return [{ words: [], note: 'This opens the page. Run the tool there, and use its view.' }];
  if (nearness && isFoundByCheck(subject)) return [{ words: ['check'] }];
  if (given.isSendable && call?.origin !== 'loupe' && !finding.item)
    return [{ request: true, note: nearness && DOUBTS[nearness] }];
  return isFoundByCheck(subject) ? [{ words: ['check'] }] : [];
}

interface Given {
  /** Whether a command can send the subject's request. */
  isSendable: boolean;
  endpoint: string;
  /** The server's build command, if its config is known. */
  build?: string;
}

/** The commands that bring the subject about again, in order. None if no way is known. */
export function actionsFor(source: Source, subject: Subject, choice: Reported, given: Given): Action[] {
  if (choice.suite) return [suiteAction(choice.suite)];
  const connects = { words: ['list', 'tools'] };
  switch (subject.kind) {
    case 'finding':
      return findingActions(source, subject, choice, given);
    case 'call': {
      const { method, subject: uri } = subject.call;
      if (method === GET_SKILL && uri?.includes(':') && !uri.startsWith('-'))
        return [{ words: ['skill', uri, '--files'] }];
      if (!given.isSendable)
        return [{ ...connects, note: 'No command sends this request. This one only connects and lists the tools.' }];
      return [
        subject.failure?.kind === 'accepted' ? { request: true, note: 'It succeeds, and should be refused.' } : REQUEST,
      ];
    }
    case 'connection':
      if (!subject.isBuild) return [connects];
      return given.build ? [{ words: ['--build', given.build], note: 'This opens the page, and runs the build.' }] : [];
    case 'arrival':
    case 'nothing':
      return [];
  }
}
