import { formatDuration } from '@/lib/base/format';
import { type JsonNode, parseJson } from '@/lib/base/json/node';
import { messageOf, ProblemError } from '@/lib/base/problem';
import { CARD_TYPE, CATALOG_TYPE } from '@/lib/cards/address';
import type { Serving } from '@/lib/cards/check';
import type { ServerConfig } from '@/lib/config/server';
import { HttpClient, type HttpResponse, type HttpWire } from '@/proxy/core/transports/http-client';
import { networkProblem } from '@/proxy/core/transports/network-problem';

export interface Fetched extends Serving {
  /** Missing if the body is not JSON. */
  node?: JsonNode;
  /** Where and why it is not. */
  syntaxError?: string;
  /** The frame that its request and answer have as their cause, if they were recorded. */
  frame?: number;
}

export interface DocumentOptions {
  /** Gives the certificates, the allowed origins and the timeout. Its headers and its login are not sent. */
  config: ServerConfig;
  /** Where the requests are recorded, and a function that records the frame that one document's go under. */
  recorded?: { wire: HttpWire; begin(): number };
  seconds?: number;
  isPrivate?(address: string): boolean;
}

const MAX_BYTES = 1_000_000;
const MAX_TOTAL_BYTES = 5_000_000;
const DEFAULT_SECONDS = 15;
const UNRECORDED: HttpWire = { record: () => 0, event() {}, pressure: undefined };

export function refuse(code: string, message: string): never {
  throw new ProblemError({ code, fault: 'server', message });
}

function jsonIn(body: Buffer): Pick<Fetched, 'node' | 'syntaxError'> {
  try {
    // This decoder drops a byte order mark, as a browser's does.
    return { node: parseJson(new TextDecoder().decode(body)) };
  } catch (error) {
    return { syntaxError: messageOf(error) };
  }
}

/** Fetches cards and catalogs, all within one time limit. They are public, so no request has a credential. */
export class Documents {
  private bytes = 0;
  private readonly ms: number;
  private readonly signal: AbortSignal;

  constructor(private readonly options: DocumentOptions) {
    this.ms = Math.ceil((options.seconds ?? options.config.timeout ?? DEFAULT_SECONDS) * 1000);
    this.signal = AbortSignal.timeout(Math.min(this.ms, 2 ** 31 - 1));
  }

  get isOutOfTime(): boolean {
    return this.signal.aborted;
  }

  /** `namedBy` is the catalog that gave the URL. Throws a ProblemError unless the answer is a 200. */
  async get(url: URL, namedBy?: Fetched): Promise<Fetched> {
    if (!/^https?:$/.test(url.protocol)) refuse('url', 'It is not an http(s) URL.');
    const { config, recorded, isPrivate } = this.options;
    const { signal } = this;
    const frame = recorded?.begin();
    const wire: HttpWire = recorded
      ? {
          record: recorded.wire.record.bind(recorded.wire),
          event: recorded.wire.event.bind(recorded.wire),
          pressure: undefined,
        }
      : UNRECORDED;
    // Each document has a client of its own, so no cookie passes between them.
    const client = new HttpClient({ ...config, url: new URL(config.url ?? url).origin, headers: {} }, wire, isPrivate);
    try {
      const headers = { Accept: `${CARD_TYPE}, ${CATALOG_TYPE}, application/json;q=0.9` };
      const request = { method: 'GET', url, headers, signal, cause: frame } as const;
      const response = await client.send(request, namedBy?.isPublic ? 'A public catalog leads' : undefined);
      const { status, type, message, peer, cause } = response;
      if (type === 'text/event-stream') refuse('not-a-card', 'It is an event stream, such as an MCP endpoint gives.');
      const body = await this.bodyOf(client, response);
      if (body.length > 0) wire.record('http', 'in', body, { cause });
      if (status !== 200) refuse('not-a-card', `It answered HTTP ${status}.`);
      return {
        url: response.url,
        type,
        frame,
        header: (name) => message.headers[name]?.toString(),
        isPublic: await client.wasPublic(response.url, peer),
        ...jsonIn(body),
      };
    } catch (error) {
      if (signal.aborted) refuse('timeout', `No whole answer came within ${formatDuration(this.ms)}.`);
      throw error instanceof ProblemError ? error : new ProblemError(networkProblem(error, url));
    } finally {
      client.close();
    }
  }

  private async bodyOf(client: HttpClient, response: HttpResponse): Promise<Buffer> {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of client.bodyOf(response)) {
      size += chunk.length;
      if (size > MAX_BYTES) refuse('not-a-card', "It is larger than Loupe's limit of 1 MB for a card or a catalog.");
      this.bytes += chunk.length;
      if (this.bytes > MAX_TOTAL_BYTES)
        refuse('not-a-card', "The catalog's cards together pass Loupe's limit of 5 MB.");
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  }
}
