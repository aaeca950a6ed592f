import type { ActionInput, ActionName, ActionOutput } from '@/lib/api/actions';
import type { SocketAnswer } from '@/lib/api/socket';
import type { BatchedAnswer, BatchedViews, ViewInput, ViewName, ViewOutputs } from '@/lib/api/views';
import type { BodyRef } from '@/lib/recording/call';
import { joinParts } from '@/lib/views/catalog-parts';
import { holdPressed } from './click-guard';
import { askOnSocket } from './socket-asks';

const TOKEN_KEY = 'mcp-loupe.token';

/**
 * Moves the token from the URL's fragment, which is never sent to a server, into localStorage. Returns whether there
 * was one.
 */
export function takeToken(): boolean {
  const given = new URLSearchParams(location.hash.slice(1)).get('token');
  if (!given) return false;
  localStorage.setItem(TOKEN_KEY, given);
  history.replaceState(null, '', location.pathname + location.search);
  return true;
}

export const token = (): string => localStorage.getItem(TOKEN_KEY) ?? '';

export class ApiError extends Error {
  /** `status` is 0 when the proxy could not be reached. */
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

const unreachable = (): ApiError => new ApiError('The Loupe proxy cannot be reached.', 0);

async function responseTo(path: string, body: BodyInit, init?: RequestInit): Promise<Response> {
  const headers = { Authorization: `Bearer ${token()}` };
  const response = await fetch(`/api/${path}`, { method: 'POST', headers, body, ...init }).catch(() => {
    throw unreachable();
  });
  if (!response.ok) throw new ApiError((await response.json()).error, response.status);
  return response;
}

export const post = async <Output>(path: string, body: BodyInit, init?: RequestInit): Promise<Output> =>
  (await responseTo(path, body, init)).json();

/** The exact bytes of a JSON value in a recording. */
export const fetchJson = async (body: BodyRef): Promise<Uint8Array> =>
  new Uint8Array(await (await responseTo('json', JSON.stringify(body))).arrayBuffer());

/** Actions that go on the news socket when they can, since an HTTP request costs more than a quick call does. */
const ON_SOCKET = new Set<ActionName>(['calls/start', 'calls/resend']);

function outputOf<Output>(answer: SocketAnswer | undefined): Output {
  if (!answer) throw unreachable();
  if ('error' in answer) throw new ApiError(answer.error, 400);
  return answer.value as Output;
}

export function act<Name extends ActionName>(
  name: Name,
  input: ActionInput<Name>,
  init?: RequestInit,
): Promise<ActionOutput<Name>> {
  const asked = ON_SOCKET.has(name) ? askOnSocket(name, input) : undefined;
  const request =
    asked?.then(outputOf<ActionOutput<Name>>) ?? post<ActionOutput<Name>>(name, JSON.stringify(input), init);
  holdPressed(request);
  return request;
}

/** Cheap views that are refreshed together. They share one request, since a request costs more than they do. */
const BATCHED = new Set<ViewName>(['summary', 'runs', 'findings', 'marks', 'recordings', 'listed']);

let batch: { asks: BatchedViews; answers: Promise<BatchedAnswer[]> } | undefined;

export async function fetchView<Name extends ViewName>(name: Name, input: ViewInput<Name>): Promise<ViewOutputs[Name]> {
  if (name === 'catalog')
    return (await joinParts((part) => post('views/catalog', JSON.stringify({ ...input, part })))) as ViewOutputs[Name];
  if (!BATCHED.has(name)) return post(`views/${name}`, JSON.stringify(input));
  if (!batch) {
    const asks: BatchedViews = [];
    const answers = Promise.resolve().then(() => {
      batch = undefined;
      return post<BatchedAnswer[]>('views', JSON.stringify(asks));
    });
    batch = { asks, answers };
  }
  const index = batch.asks.push({ name, input }) - 1;
  const answer = (await batch.answers)[index] as BatchedAnswer;
  if ('error' in answer) throw new ApiError(answer.error, 400);
  return answer.view as ViewOutputs[Name];
}

/** Makes the browser download a body or an export, through a ticket URL. */
export async function download(ticket: ActionInput<'tickets'>): Promise<void> {
  const { url } = await act('tickets', ticket);
  Object.assign(document.createElement('a'), { href: url, download: '' }).click();
}
