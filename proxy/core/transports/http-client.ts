import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import http, { type ClientRequest, type IncomingMessage, type RequestOptions } from 'node:http';
import https from 'node:https';
import type { LookupFunction } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import { MAX_MESSAGE_BYTES, TOO_LARGE } from '@/lib/base/limits';
import { mediaTypeOf } from '@/lib/base/media';
import { type Problem, ProblemError } from '@/lib/base/problem';
import type { ServerConfig } from '@/lib/config/server';
import { type Headers, mergeHeaders } from '@/lib/protocol/headers';
import type { Direction } from '@/lib/recording/frame';
import { writeHead } from '@/lib/recording/http-head';
import type { SecretList } from '@/lib/secrets/mask';
import { maskHeaders } from '@/lib/secrets/storage-mask';
import { version } from '@/package.json';
import { GrowingBytes } from '@/proxy/core/threads/growing-bytes';
import { hostOf, isPrivateAddress, isSecure } from './address';
import { type BodyOptions, decodedBody, refuseUndeclared } from './content-coding';
import { Cookies } from './cookies';
import { networkProblem } from './network-problem';
import { provenExchange } from './proven-exchange';
import { describeProxy, proxyFor } from './proxies';
import { fixTo, isRedirect, MAX_REDIRECTS, targetOf, tooManyRedirects } from './redirect';
import type { Refusal } from './refusal';
import { neededHeader, renamedHeaders } from './renamed-headers';
import { Routes } from './routes';
import { credentialNames, credentialSlip } from './stated-cause';
import { statusProblem } from './status-problem';
import type { Wire } from './transport';

export interface HttpRequest {
  method: 'GET' | 'POST' | 'DELETE';
  url: URL;
  headers: Headers;
  body?: Uint8Array;
  cause?: number;
  signal?: AbortSignal;
}

export interface HttpResponse {
  url: URL;
  status: number;
  /** The media type, without parameters. */
  type: string;
  message: IncomingMessage;
  /** The request's Accept-Encoding. */
  accepted?: string;
  /** The address that answered. */
  peer?: string;
  /** Not set for OAuth, whose bodies are never kept in a form that masks cannot reach. */
  isMcp?: boolean;
  /** The sequence number of the frame that this response's head and body are recorded under. */
  cause: number;
}

export type HttpWire = Pick<Wire, 'record' | 'event' | 'pressure' | 'credentials'>;

export const USER_AGENT = { 'User-Agent': `mcp-loupe/${version}` };
/** A plain body is the one that can be recorded exactly, and that no compressing proxy holds back. */
const PLAIN = { 'Accept-Encoding': 'identity' };
/** The only headers that are sent on after a redirect to another origin. They say nothing that the body does not. */
const PORTABLE_HEADER = /^(accept|content-type|mcp-(protocol-version|method|name|param-.+))$/i;
/** These also go to the origin that issued the session. */
const SESSION_HEADER = /^(mcp-session-id|last-event-id)$/i;

const headerIn = (headers: Headers, name: string): string | undefined =>
  Object.entries(headers).find(([key]) => key.toLowerCase() === name)?.[1];

export const pairsOf = (raw: string[]): [string, string][] =>
  raw.flatMap((name, index): [string, string][] => (index % 2 ? [] : [[name, raw[index + 1] ?? '']]));

/** The bytes to record for an HTTP head, with credentials masked. */
export function headFrame(
  line: string,
  given: [string, string][],
): { bytes: Buffer; masked?: true; hidden?: SecretList } {
  const { headers, hidden } = maskHeaders(given);
  return { bytes: Buffer.from(writeHead(line, headers), 'latin1'), masked: hidden && true, hidden };
}

/** HTTP for one server. Every header is set here, so the recorded head is the one that was sent. */
export class HttpClient {
  readonly routes: Routes;
  readonly cookies = new Cookies();
  private readonly home: URL;
  /** The origins that have answered. */
  private readonly reached = new Set<string>();
  private readonly noted = new Set<string>();
  private readonly refusedTunnels = new WeakSet<object>();
  private sessionOrigin?: string;

  constructor(
    private readonly config: ServerConfig,
    private readonly wire: HttpWire,
    private readonly isPrivate: (address: string) => boolean = isPrivateAddress,
  ) {
    this.home = new URL(config.url ?? '');
    this.routes = new Routes(config);
  }

  /** The configured headers, plus Basic authorization if the URL has a user name or password. */
  get headers(): Headers {
    const { username, password } = this.home;
    const basic = Buffer.from(percentDecode(`${username}:${password}`)).toString('base64');
    return mergeHeaders(username || password ? { Authorization: `Basic ${basic}` } : {}, this.config.headers);
  }

  /**
   * Sends a request and follows redirects, recording each. Throws a ProblemError. `ledByPublic` is given if a public
   * server named the URL, and says how.
   */
  async send(first: HttpRequest, ledByPublic?: string): Promise<HttpResponse> {
    const { credentials } = this.wire;
    const renewal = first.method === 'DELETE' ? undefined : credentials?.renewal();
    if (renewal) await renewal;
    const token = first.url.origin === this.home.origin ? credentials?.token : undefined;
    const prover = credentials?.prover;
    const bearer = token ? { Authorization: `Bearer ${token}` } : undefined;
    let request = { ...first, headers: mergeHeaders(bearer, this.headers, first.headers) };
    let pinned = ledByPublic ? await this.resolvePublic(first.url, ledByPublic) : undefined;
    let isPublic = !!ledByPublic;
    for (let redirects = 0; ; redirects++) {
      const sent = request;
      const exchange = (headers: Headers, cause = sent.cause): Promise<HttpResponse> =>
        this.exchange({ ...sent, headers, cause }, pinned);
      // The token is gone from the headers if the caller gave its own, or after a redirect to another origin.
      const isBound = prover && token && sent.headers.Authorization === bearer?.Authorization;
      const response = await (isBound
        ? provenExchange(sent, token, prover, exchange, this.wire)
        : exchange(sent.headers));
      const { status, message: reply, peer } = response;
      if (credentials && redirects === 0) credentials.peer = peer;
      if (neededHeader(reply.headers, 'Mcp-Session-Id')) this.sessionOrigin ??= request.url.origin;
      if (!isRedirect(status, reply.headers)) return { ...response, isMcp: true };
      reply.resume();
      const url = targetOf(request.url, request.method, status, reply.headers);
      if (!(url instanceof URL)) throw new ProblemError(url);
      if (redirects === MAX_REDIRECTS) throw new ProblemError(tooManyRedirects(url));
      let lost: string[] = [];
      if (url.origin !== request.url.origin) {
        isPublic ||= await this.wasPublic(request.url, peer);
        pinned = isPublic ? await this.resolvePublic(url, 'A public server redirected') : undefined;
        const travels = (name: string): boolean =>
          PORTABLE_HEADER.test(name) || (SESSION_HEADER.test(name) && url.origin === this.sessionOrigin);
        const kept = Object.entries(first.headers).filter(([name]) => travels(name));
        lost = Object.keys(request.headers).filter((name) => !travels(name));
        request = { ...request, headers: Object.fromEntries(kept) };
      }
      const message = `Redirected (${status}) to ${url}.${lost.length ? ` Not sent to this other origin: ${lost.join(', ')}.` : ''}`;
      this.wire.event(
        { event: 'note', message, problem: { code: 'redirected', fault: 'settings', message, fix: fixTo(url) } },
        response.cause,
      );
      request = { ...request, url, cause: response.cause };
    }
  }

  /** The body as it arrives, decoded. A compressed one also leaves a note with its bytes as they came. */
  bodyOf(response: HttpResponse): AsyncIterable<Buffer> {
    return decodedBody(response.message, this.bodyOptions(response));
  }

  /** Reads the whole body. If it breaks off, the part that arrived is recorded. Throws a ProblemError. */
  async read(response: HttpResponse): Promise<Buffer> {
    const { url, cause } = response;
    const received = new GrowingBytes();
    try {
      for await (const chunk of this.bodyOf(response)) {
        if (received.size + chunk.length > MAX_MESSAGE_BYTES) throw new ProblemError(TOO_LARGE);
        received.add(chunk);
      }
    } catch (error) {
      const start = received.take();
      // The proxy's agent hangs up after the head of a refusal, however long its page is.
      if (this.refusedTunnels.has(response.message)) return start;
      if (start.length > 0 && !(error instanceof ProblemError)) {
        refuseUndeclared(start, this.bodyOptions(response));
        this.wire.record('http', 'in', start, { cause });
      }
      throw new ProblemError(networkProblem(error, url));
    }
    await this.wire.pressure;
    const body = received.take();
    refuseUndeclared(body, this.bodyOptions(response));
    return body;
  }

  /** Records a body that is no JSON-RPC message, and says what is wrong with the response. */
  refusal(response: HttpResponse, body: Buffer): Problem {
    const { url, message, cause } = response;
    const frame = body.length > 0 ? this.wire.record('http', 'in', body, { cause }) : undefined;
    const problem = { ...statusProblem(this.describe(url, message, body)), frame };
    if (problem.code !== 'sign-in') return problem;
    // No credential is sent to another origin, so signing in here would not help with a refusal from one.
    if (url.origin !== this.home.origin) {
      const text = `The server redirected to ${url.origin}, which wants credentials (HTTP ${response.status}), and Loupe sends none to another origin.`;
      return { ...problem, message: text, hint: `If you trust it, use its URL: ${url}`, fix: fixTo(url) };
    }
    const header = neededHeader(message.headers, 'WWW-Authenticate');
    return response.status === 401 || header ? { ...problem, challenge: { header, request: cause } } : problem;
  }

  /** All that is known of a response and of its way, for finding out why it is a refusal. */
  describe(url: URL, message: IncomingMessage, body: Buffer): Refusal {
    return {
      ...this.routes.wayTo(url),
      url,
      status: message.statusCode ?? 0,
      headers: message.headers,
      body,
      credentials: url.host === this.home.host ? credentialNames(this.config) : [],
      slip: url.host === this.home.host ? credentialSlip(this.config) : undefined,
      isTunnelRefused: this.refusedTunnels.has(message),
    };
  }

  /** Call it with each request. A proxy's refusal of a tunnel arrives like a response from the server. */
  watchTunnel(request: ClientRequest): ClientRequest {
    return request.once('proxyConnect', (answer?: { statusCode?: number }) => {
      if (answer?.statusCode !== 200) request.prependOnceListener('response', (each) => this.refusedTunnels.add(each));
    });
  }

  recordHead(direction: Direction, line: string, headers: [string, string][], cause?: number): number {
    const { bytes, ...masking } = headFrame(line, headers);
    return this.wire.record('http', direction, bytes, { cause, ...masking });
  }

  recordResponseHead({ httpVersion, statusCode, statusMessage, rawHeaders }: IncomingMessage, cause: number): void {
    this.recordHead('in', `HTTP/${httpVersion} ${statusCode} ${statusMessage}`, pairsOf(rawHeaders), cause);
  }

  explain(error: unknown, url: URL): Promise<Problem> {
    return this.routes.explain(error, url, this.reached.has(url.origin));
  }

  close(): void {
    this.routes.close();
  }

  /** Records the proxy that a URL is reached through, once. */
  noteRoute(url: URL, cause?: number): void {
    const proxy = proxyFor(url);
    if (proxy) this.noteOnce(`Requests to ${url.host} go through ${describeProxy(proxy)}.`, cause);
  }

  private noteOnce(message: string, cause?: number, problem?: Problem): void {
    if (!this.noted.has(message)) this.wire.event({ event: 'note', message, problem }, cause);
    this.noted.add(message);
  }

  private bodyOptions({ accepted, isMcp, cause }: HttpResponse): BodyOptions {
    return { accepted, isSecret: !isMcp, note: (event) => this.wire.event(event, cause) };
  }

  private headersFor({ url, headers: given, body }: HttpRequest): Headers {
    const length = body && { 'Content-Length': String(body.length) };
    const all = mergeHeaders({ Host: url.host, Connection: 'keep-alive' }, USER_AGENT, PLAIN, length, given);
    const cookie = this.cookies.headerFor(url, headerIn(all, 'cookie'));
    const others = Object.entries(all).filter(([name]) => name.toLowerCase() !== 'cookie');
    return Object.fromEntries(cookie ? [...others, ['Cookie', cookie]] : others);
  }

  /** One request, without the server's configured headers. Its head is recorded before this returns. */
  async exchange(outgoing: HttpRequest, pinned?: LookupAddress[]): Promise<HttpResponse> {
    const { method, url, body, cause, signal } = outgoing;
    const headers = this.headersFor(outgoing);
    const path = url.pathname + url.search;
    const head = this.recordHead('out', `${method} ${url.origin}${path} HTTP/1.1`, Object.entries(headers), cause);
    const pin: LookupFunction | undefined =
      pinned &&
      ((_, { all }, done) => (all ? done(null, pinned) : done(null, pinned[0]?.address ?? '', pinned[0]?.family)));
    try {
      this.noteRoute(url, cause ?? head);
      const options: RequestOptions = { method, headers, lookup: pin, ...this.routes.to(url) };
      const message = await new Promise<IncomingMessage>((resolve, reject) => {
        signal?.throwIfAborted();
        const request = (isSecure(url) ? https : http).request(url.origin + path, options, resolve).on('error', reject);
        // Node's own `signal` option can throw on a socket that is on its way back to the pool.
        const abort = (): void => void request.destroy();
        signal?.addEventListener('abort', abort);
        this.watchTunnel(request)
          .on('close', () => signal?.removeEventListener('abort', abort))
          .end(body);
      });
      this.recordResponseHead(message, cause ?? head);
      this.reached.add(url.origin);
      for (const problem of renamedHeaders(message.headers)) this.noteOnce(problem.message, cause ?? head, problem);
      const response = {
        url,
        status: message.statusCode ?? 0,
        type: mediaTypeOf(message.headers['content-type']),
        message,
        accepted: headerIn(headers, 'accept-encoding'),
        peer: message.socket.remoteAddress,
        cause: cause ?? head,
      };
      const cookies = message.headers['set-cookie'];
      if (cookies) await this.cookies.keep(url, cookies);
      return response;
    } catch (error) {
      if (signal?.aborted) throw new ProblemError(networkProblem(error, url));
      throw new ProblemError(await this.explain(error, url));
    }
  }

  /**
   * Whether a response came from a public address. Behind a proxy the socket's peer is the proxy, so the host name is
   * looked up instead. A name that does not resolve counts as public.
   */
  async wasPublic(url: URL, peer: string | undefined): Promise<boolean> {
    const address = !peer || proxyFor(url) ? (await lookup(hostOf(url)).catch(() => undefined))?.address : peer;
    return !address || !this.isPrivate(address);
  }

  /**
   * Throws if a URL that a public server pointed to is a private address. Returns its addresses, to be pinned so that a
   * second DNS look-up cannot give a different answer.
   */
  async resolvePublic(url: URL, how: string): Promise<LookupAddress[] | undefined> {
    if (this.config.allowedOrigins.includes(url.origin)) return undefined;
    const addresses = await lookup(hostOf(url), { all: true }).catch((error: unknown) => {
      if (proxyFor(url)) return undefined;
      throw new ProblemError(networkProblem(error, url));
    });
    if (!addresses?.some(({ address }) => this.isPrivate(address))) return addresses;
    throw new ProblemError({
      code: 'private-redirect',
      fault: 'server',
      message: `${how} to ${url.origin}, which is a private address. Loupe did not follow.`,
      hint: 'Allow it only if you expect this server to lead there (--allow-origin).',
      fix: { label: `Allow ${url.origin}`, change: { allowedOrigins: [...this.config.allowedOrigins, url.origin] } },
    });
  }
}
