import { setImmediate as nextTurn } from 'node:timers/promises';
import { redirectAdvice } from '@/lib/auth/addresses';
import type { JsonNode } from '@/lib/base/json/node';
import { type Problem, ProblemError } from '@/lib/base/problem';
import type { ServerConfig } from '@/lib/config/server';
import { allSecretsOf } from '@/lib/secrets/configured';
import { CANCELLED } from '@/proxy/core/client/call';
import type { Connection } from '@/proxy/core/client/connection';
import { openServer } from '@/proxy/core/servers/open-server';
import { openHome } from '@/proxy/core/store/home';
import { mutedRules } from '@/proxy/core/store/mutes';
import { Store } from '@/proxy/core/store/store';
import { AnswerFindings } from './answer-findings';
import { answerOnTerminal } from './ask';
import type { TalkOptions } from './options';
import { requiredTarget } from './target';
import { describeProblem, EXIT, Exit, onSignal, printable, stderrRedactor, warn } from './terminal';

export function exitFor(problem: Problem, otherwise: number): Exit {
  const isOurs = problem.fault === 'loupe' || ['ca-file', 'header', 'mask'].includes(problem.code);
  if (isOurs) return new Exit(EXIT.usage, describeProblem(problem));
  if (problem.code === 'sign-in') return new Exit(EXIT.signIn, describeProblem(problem));
  const code = ['refused', 'unreachable'].includes(problem.code) ? EXIT.unreachable : otherwise;
  return new Exit(code, describeProblem(problem));
}

export function printSignInLink(url: string): void {
  const advice = redirectAdvice(new URL(url).searchParams.get('redirect_uri') ?? '');
  // The link holds no secret, and a mask over a client id that looks like one would break it.
  process.stderr.write(printable(`To sign in, open this in a browser:\n${url}\n${advice}\n`));
}

function showNotification(method: string, params: JsonNode | undefined, options: TalkOptions): void {
  const part = (key: string): string => params?.get(key)?.string ?? params?.get(key)?.text ?? '';
  if (method === 'notifications/message' && options.logLevel) warn(`[${part('level')}] ${part('data')}`);
  if (method === 'notifications/progress' && process.stderr.isTTY)
    warn(`… ${[part('progress'), part('total')].filter(Boolean).join('/')} ${part('message')}`);
}

/** A command's work on a connection. The calls that it adds to `findings` are checked by the rules afterwards. */
export type Work = (
  connection: Connection,
  findings: AnswerFindings,
  reconnect: () => Promise<Connection>,
) => Promise<void>;

interface Into {
  home: string;
  opened(recording: string): void;
  /** Takes over on Ctrl-C. The process exits once it resolves. */
  interrupted?(close: () => Promise<void>): Promise<void>;
}

/** The stores by data folder, shared by the servers that one command connects to. */
const stores = new Map<string, Store>();
let interrupt: (() => Promise<void>) | undefined;

/** Connects to the command line's target, does the work, and leaves no process behind and no frame unrecorded. */
export async function talk(options: TalkOptions, work: Work, into?: Into): Promise<void> {
  await talkTo(requiredTarget(options), options, work, into).catch((error: unknown) => {
    throw error instanceof ProblemError ? exitFor(error.problem, EXIT.unreachable) : error;
  });
}

/** Runs the work on a connection to the given server. Throws a ProblemError if the server cannot be reached. */
export async function talkTo(config: ServerConfig, options: TalkOptions, work: Work, into?: Into): Promise<void> {
  stderrRedactor.know(allSecretsOf(config));
  const home = into?.home ?? openHome();
  const store = options.record ? (stores.get(home) ?? new Store(home)) : undefined;
  if (store) stores.set(home, store);
  const findings = new AnswerFindings();
  const server = await openServer(config, {
    home: openHome(),
    store,
    source: 'command',
    startsAtOnce: !into,
    observe: options.reviewsAnswers ? (recording) => findings.observe(recording) : undefined,
  });
  const { client, recorder } = server;
  if (recorder) into?.opened(recorder.id);
  client.onCaveat = warn;
  const { auth } = client.context;
  stderrRedactor.follow(auth.log.secrets);
  auth.prompt = options.prompt ?? (process.stdin.isTTY && process.stderr.isTTY ? printSignInLink : undefined);
  // Nobody can free space during a command, so a full store ends it. Ending the recording reports why.
  store?.once('trouble', () => {
    client.connection?.stop({ code: 'store', fault: 'loupe', message: store.trouble ?? '' });
    void client.close();
  });
  if (!interrupt)
    onSignal(
      async () => interrupt?.(),
      (signal) => 128 + signal,
    );
  const close = async (): Promise<void> => {
    // Cancel the calls first, or a remote server, and above all a task, would carry on.
    client.connection?.stop(CANCELLED);
    await nextTurn();
    await server.close();
  };
  interrupt = () => into?.interrupted?.(close) ?? close();
  answerOnTerminal(client.context.inputs);
  async function connect(): Promise<Connection> {
    const connection = await server.connect().finally(() => stderrRedactor.know(allSecretsOf(client.context.config)));
    connection.onNotification = (method, params) => showNotification(method, params, options);
    if (options.logLevel) await connection.setLogLevel(options.logLevel);
    return connection;
  }
  try {
    const connection = await connect();
    if (options.reviewsAnswers) await findings.ready;
    await work(connection, findings, () => client.close().then(connect));
  } finally {
    const muted = (): string[] => mutedRules(openHome(), { ...server.identity, id: recorder?.id ?? '', target: '' });
    // The rules run while the server shuts down.
    const told = findings.tell(muted);
    await server.close().finally(() => told);
  }
}
