import { formatDuration } from '@/lib/base/format';
import { type Problem, ProblemError, problemOf } from '@/lib/base/problem';
import type { Identity } from '@/lib/config/identity';
import type { ServerConfig } from '@/lib/config/server';
import { DEFAULT_TIMEOUT_SECONDS } from '@/lib/config/server';
import type { TransportName } from '@/lib/config/transports';
import { transportTitle } from '@/lib/config/transports';
import { hasMethod } from '@/lib/protocol/methods';
import { type Era, NEWEST } from '@/lib/protocol/revisions';
import type { Lifecycle } from '@/lib/recording/lifecycle';
import { allSecretsOf, secretsOf } from '@/lib/secrets/configured';
import { AuthLog } from '@/proxy/core/auth/auth-log';
import { Authorizer } from '@/proxy/core/auth/authorizer';
import type { Recording } from '@/proxy/core/store/recorder';
import { recordEvent } from '@/proxy/core/store/recorder';
import { TRANSPORT_LOADERS } from '@/proxy/core/transports';
import { TIMED_OUT, within } from '@/proxy/core/transports/active-timer';
import { Connection } from './connection';
import { InputQueue } from './input-queue';
import { Negotiator } from './negotiate';
import { type Incoming, Peer } from './peer';
import { type ClientContext, Session } from './session';

export interface EraMemory {
  recall(config: ServerConfig): Era | undefined;
  keep(config: ServerConfig, era: Era | undefined): void;
}

const CLOSED: Problem = { code: 'closed', fault: 'user', message: 'The connection was closed before an answer came.' };
const MAX_EARLY_MESSAGES = 1000;
/** A server may wait for these before it finishes the handshake. Other requests need the user, and wait for its end. */
const ANSWERED_EARLY = new Set(['ping', 'roots/list']);

/** Explains a handshake that timed out while the server's own request was waiting for it. */
function withEarlyRequest(problem: Problem, request: Incoming | undefined): Problem {
  if (problem.code !== 'timeout' || !request) return problem;
  const isEcho = request.method === 'initialize' || request.method === 'server/discover';
  return {
    ...problem,
    frame: request.seq,
    message: isEcho
      ? "Loupe's own request came back, and no answer did."
      : `The server sent ${request.method.slice(0, 100)} before it finished the handshake, and then did not finish it.`,
    hint: isEcho
      ? 'Something echoes its input, as a terminal does. Leave out -t from docker or ssh, and check that the command is an MCP server.'
      : 'It seems to wait for the answer. A server should send only pings and logs until notifications/initialized.',
  };
}

/** One server's connections, one after another, in one recording. Calls to `connect` must not overlap. */
export class Client {
  connection?: Connection;
  /** Called when the connection ends without Loupe closing it. */
  onLost: (problem: Problem) => void = () => {};
  readonly context: ClientContext;
  private peer?: Peer;
  private connections = 0;
  private closing?: Promise<void>;
  private wanted = false;

  /** Told once what is not known of the host that this client acts as. */
  onCaveat?: (caveat: string) => void;

  /** Nothing is sent until this resolves. A process is started meanwhile, since that is what takes longest. */
  gate?: Promise<unknown>;

  constructor(
    config: ServerConfig,
    private readonly recording: Recording,
    private readonly eras: EraMemory,
    /** The data folder, which holds the tokens. */
    home: string,
    identity: Identity,
  ) {
    const auth = new Authorizer(home, identity, new AuthLog(recording, () => this.connections));
    this.context = { config, inputs: new InputQueue(), auth, lastId: 0 };
  }

  get pid(): number | undefined {
    return this.peer?.transport.pid;
  }

  /** Throws a ProblemError. */
  async connect(): Promise<Connection> {
    this.wanted = true;
    await this.closing;
    const acting = await this.actAsHost();
    const { config } = this.context;
    this.recording.protect(secretsOf(config), allSecretsOf(config));
    let attempt = 0;
    let early: Incoming[] = [];
    const { auth } = this.context;
    const reach = async (name: TransportName): Promise<Peer> => {
      const peer = await this.dial(name, ++attempt);
      if (attempt === 1) auth.use(config);
      if (attempt === 1 && acting) this.event({ event: 'note', message: acting });
      early = [];
      const provisional = new Connection(new Session(peer, NEWEST.legacy, this.context));
      peer.onIncoming = (message) => {
        if (message.kind !== 'request') return;
        if (ANSWERED_EARLY.has(message.method)) provisional.receive(message);
        else if (early.length < MAX_EARLY_MESSAGES) early.push(message);
      };
      await this.open(peer);
      return peer;
    };
    // Dialling can need OAuth too, since HTTP+SSE gets the challenge when it opens its stream.
    const dial = (name: TransportName): Promise<Peer> => auth.attempt(() => reach(name));
    try {
      // A host probes each time.
      const era = config.acting ? undefined : this.eras.recall(config);
      const session = await new Negotiator(this.context, dial, era).negotiate();
      const { peer, revision, traits } = session;
      const connection = new Connection(session);
      peer.onIncoming = (message) => connection.receive(message);
      peer.wantsLogs = () => !connection.ignoresLogs || connection.observers.size > 0;
      for (const message of early) connection.receive(message);
      if (hasMethod(revision, 'notifications/initialized'))
        await this.inTime(
          peer,
          session.post([['method', '"notifications/initialized"']]),
          'accept notifications/initialized',
        );
      if (peer.ended) throw new ProblemError(peer.ended);
      if (config.protocol === 'auto') this.eras.keep(config, traits.era);
      this.event({
        event: 'connected',
        revision,
        message: `Connected over ${transportTitle(peer.transport.name)}, speaking ${revision}.`,
      });
      if (traits.sessions) peer.transport.listen?.(session.headersFor());
      peer.onClosed = (problem) => void this.end(problem).then(() => this.wanted && !this.peer && this.onLost(problem));
      this.connection = connection;
      return connection;
    } catch (error) {
      let problem = this.wanted ? withEarlyRequest(problemOf(error), early[0]) : CLOSED;
      if (problem.code === 'timeout') {
        this.eras.keep(config, undefined);
        problem = { ...problem, ...(await this.peer?.transport.explainByClosing?.()) };
      }
      await this.end(problem);
      throw new ProblemError(problem);
    }
  }

  /** Also interrupts a `connect`. */
  async close(): Promise<void> {
    this.wanted = false;
    await Promise.all([this.context.auth.stop(), this.end(CLOSED)]);
  }

  /** Puts the settings in the way of the host that they name, if any. Returns a note on that for the recording. */
  private async actAsHost(): Promise<string | undefined> {
    const { config } = this.context;
    if (!config.host) return undefined;
    const { asHost, describeActing } = await import('@/proxy/core/hosts/as-host');
    if (!config.acting) this.context.config = asHost(config.host, config);
    const { caveat } = this.context.config.acting ?? {};
    if (caveat && !config.acting) this.onCaveat?.(caveat);
    // Whatever reports on this connection was told only of the settings' own secrets.
    const own = new Set([...allSecretsOf(config).values()]);
    for (const [name, value] of secretsOf(this.context.config))
      if (!own.has(value)) this.context.auth.log.protect(name, value);
    return describeActing(config.host, this.context.config);
  }

  private event(event: Lifecycle): void {
    recordEvent(this.recording, this.connections, event);
  }

  private async dial(name: TransportName, attempt: number): Promise<Peer> {
    const [Transport] = await Promise.all([TRANSPORT_LOADERS[name](), this.peer?.close(CLOSED)]);
    if (!this.wanted) throw new ProblemError(CLOSED);
    this.connections++;
    this.closing = undefined;
    const { config } = this.context;
    const place = name === 'stdio' ? '' : ` to ${config.url}`;
    this.event({
      event: 'connecting',
      transport: name,
      attempt,
      as: config.acting && { host: config.acting.host, isHandshakeOnly: config.host === undefined },
      message: `Connecting over ${transportTitle(name)}${place}.`,
    });
    this.peer = new Peer(this.recording, this.connections, (wire) => new Transport(config, wire), this.context.auth);
    return this.peer;
  }

  private async open(peer: Peer): Promise<void> {
    if (peer.transport.name !== 'stdio') await this.gate;
    await this.inTime(peer, peer.transport.open(), 'open the connection');
    await this.gate;
  }

  private async inTime(peer: Peer, step: Promise<void>, what: string): Promise<void> {
    const { connectTimeout, timeout } = this.context.config;
    const ms = (connectTimeout ?? timeout ?? DEFAULT_TIMEOUT_SECONDS) * 1000;
    if ((await within(ms, step, () => peer.isBehind)) !== TIMED_OUT) return;
    const message = `The server did not ${what} within the timeout of ${formatDuration(ms)}.`;
    throw new ProblemError({ code: 'timeout', fault: 'server', message, ...peer.transport.explainSilence?.() });
  }

  private end(problem: Problem): Promise<void> {
    const { peer, connection } = this;
    this.peer = undefined;
    this.connection = undefined;
    if (this.connections === 0) return Promise.resolve();
    this.closing ??= (async () => {
      const closed = peer?.close(problem);
      connection?.stop(problem);
      await closed;
      this.event(
        problem === CLOSED
          ? { event: 'closed', message: 'Disconnected.' }
          : { event: 'closed', message: problem.message, problem },
      );
    })();
    return this.closing;
  }
}
