import { type JsonNode, readJson } from '@/lib/base/json/node';
import { asUint8Array, type Scan, scanJson } from '@/lib/base/json/scan';
import { decode } from '@/lib/base/json/utf8';
import { TOO_DEEP } from '@/lib/base/limits';
import { foreignFramingOf } from './foreign-framing';
import { methodOf } from './methods';

/** A request id as JSON text, so that `1` and `"1"` differ and no digit is lost. */
export type RequestId = string;

export type Message =
  | { kind: 'request'; id: RequestId; method: string; node: JsonNode }
  | { kind: 'notification'; method: string; node: JsonNode }
  /** Only an error may lack its id. */
  | { kind: 'response'; id?: RequestId; node: JsonNode }
  /**
   * `answers` is the id of the request that it seems to answer. A message that `isTooDeep` was not read, and may be
   * valid.
   */
  | { kind: 'invalid'; reason: string; answers?: RequestId; isTooDeep?: true };

/** What one rpc frame holds: a message, or the several of a batch. */
export interface Reading {
  root?: JsonNode;
  messages: Message[];
}

export function idOf(node: JsonNode | undefined): RequestId | undefined {
  if (node?.type === 'string') return JSON.stringify(node.string);
  return node?.type === 'number' ? node.text.replace(/\.0+$/, '') : undefined;
}

function classify(node: JsonNode): Message {
  if (node.type !== 'object') return { kind: 'invalid', reason: `It is a JSON ${node.type}, not a JSON-RPC message.` };
  const id = idOf(node.get('id'));
  const method = node.get('method');
  const invalid = (reason: string): Message => ({ kind: 'invalid', reason, answers: method ? undefined : id });
  if (node.get('jsonrpc')?.string !== '2.0') return invalid('It lacks the member "jsonrpc": "2.0".');
  if (method) {
    const name = method.string;
    if (name === undefined) return invalid('Its method is not a string.');
    if (id !== undefined) return { kind: 'request', id, method: name, node };
    if (node.get('id')) return invalid('A request id must be a string or a number.');
    return { kind: 'notification', method: name, node };
  }
  const result = node.get('result');
  const error = node.get('error');
  if (result && error) return invalid('It has both a result and an error.');
  if (!result && !error) return invalid('It has no method, result or error.');
  if (result && id === undefined) return invalid('It is a result with no id, so it answers no request.');
  return { kind: 'response', id, node };
}

const EDGE_BYTES = 2048;

/** The id of the reply that damaged bytes seem to hold. Servers write it before or after the result. */
function salvageId(bytes: Uint8Array): RequestId | undefined {
  const head = decode(bytes.subarray(0, EDGE_BYTES));
  const body = /"(result|error)"\s*:/.exec(head);
  if (!body) return undefined;
  const found =
    /"id"\s*:\s*(\d+|"[^"\\]*")/.exec(head.slice(0, body.index)) ??
    /"id"\s*:\s*(\d+|"[^"\\]*")\s*(,\s*"jsonrpc"\s*:\s*"2.0"\s*)?}[^{}]*$/.exec(decode(bytes.subarray(-EDGE_BYTES)));
  return found?.[1];
}

/** An opening or closing bracket, a member, or an indented item with its comma. */
const INDENTED_LINE = /^\s*([[{]|[\]}]+,?)\s*$|^\s*"[^"]*"\s*:|^\s+(".*"|[-\d.]+|true|false|null|\{\}|\[\]),\s*$/;

function whyNotJson(bytes: Uint8Array, scan: Scan & { ok: false }): string {
  const line = decode(bytes.subarray(0, EDGE_BYTES));
  const head = line.trim();
  if (head === '') return 'It is an empty line.';
  const framing = foreignFramingOf(line);
  if (framing) return framing.message;
  if (line.startsWith('\ufeff')) return 'It starts with a byte order mark. Write UTF-8 without one.';
  if (INDENTED_LINE.test(line)) return 'It is one line of indented JSON. On stdio, a message must be on a single line.';
  if (/^(\{\s*("|$)|\[\s*[[{])/.test(head)) return `It is not valid JSON: at byte ${scan.offset}, ${scan.reason}.`;
  if (head.includes('"jsonrpc"')) return 'Other text is on the same line as the message.';
  return 'It is not JSON. On stdio, stdout is only for JSON-RPC and logs belong on stderr.';
}

/** Bounds the memory that a scan for the envelope takes. */
const MAX_ENVELOPE_SCAN_DEPTH = 1_000_000;

/**
 * Finds the ids of a message past the depth limit. That limit protects recursive code, and this scan does not recurse.
 */
function readTooDeep(bytes: Uint8Array): Message[] {
  const unread = (answers?: RequestId): Message => ({
    kind: 'invalid',
    reason: TOO_DEEP.message,
    answers,
    isTooDeep: true,
  });
  const scan = scanJson(bytes, MAX_ENVELOPE_SCAN_DEPTH);
  if (!scan.ok && scan.isTooDeep) return [unread(salvageId(bytes))];
  return readMessages(bytes, scan).messages.map((message) =>
    message.kind === 'invalid' ? message : unread(message.kind === 'response' ? message.id : undefined),
  );
}

export function readMessages(given: Uint8Array, scanned?: Scan): Reading {
  const bytes = asUint8Array(given);
  const scan = scanned ?? scanJson(bytes);
  if (!scan.ok && scan.isTooDeep) return { messages: readTooDeep(bytes) };
  if (!scan.ok) return { messages: [{ kind: 'invalid', reason: whyNotJson(bytes, scan), answers: salvageId(bytes) }] };
  const root = readJson(bytes, scan) as JsonNode;
  const isBatch = root.items[0]?.type === 'object';
  return { root, messages: isBatch ? root.items.map(classify) : [classify(root)] };
}

/** What a request is about: the tool, prompt, resource or task. For an unknown method it is a guess. */
export function subjectOf(request: JsonNode): string | undefined {
  const params = request.get('params');
  const member = methodOf(request.get('method')?.string ?? '')?.subject;
  if (member) return params?.get(member)?.string;
  return (params?.get('name') ?? params?.get('uri') ?? params?.get('taskId'))?.string;
}
