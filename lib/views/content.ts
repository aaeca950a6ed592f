import type { JsonNode } from '@/lib/base/json/node';
import { decode } from '@/lib/base/json/utf8';
import type { BodyRef } from '@/lib/recording/call';
import { longTextOf } from './long-text';
import { rowsOf } from './table';
import { hexView } from './text';

/** A JSON value to show as a tree, and its rows if it also makes a table. */
export interface Structure {
  body: BodyRef;
  rows?: BodyRef;
  /** True if the value holds nothing but the rows. */
  onlyRows: boolean;
}

export type Content = {
  role?: string;
  /** The tool, prompt or resource that it came from. */
  source?: string;
  uri?: string;
  mimeType?: string;
  body: BodyRef;
} /** `text` is left out when it is long. The page then reads it in windows. */ & (
  | { type: 'text'; size: number; text?: string; json?: Structure }
  /** `hex` is missing when the data is not Base64. */
  | { type: 'binary'; size: number; hex?: string[] }
  | { type: 'link'; name?: string; description?: string }
  | { type: 'unknown'; kind?: string }
);

export interface Contents {
  items: Content[];
  /** How many blocks were left out of `items`. */
  more: number;
}

const INLINE_BYTES = 20_000;
const MAX_ITEMS = 100;

type Refer = (node: JsonNode) => BodyRef;

export function structureOf(node: JsonNode, refer: Refer): Structure {
  const rows = rowsOf(node);
  return { body: refer(node), rows: rows && refer(rows), onlyRows: rows === node || node.children.length === 1 };
}

const BACKSLASH = 0x5c;

const isEscaped = ({ bytes }: JsonNode): boolean => bytes.includes(BACKSLASH);

function binaryOf(data: JsonNode): { size: number; hex?: string[] } {
  const { bytes } = data;
  // Some encoders break Base64 into lines, or escape its slashes.
  const digits = isEscaped(data)
    ? (data.string ?? '').replace(/[\s=]/g, '').length
    : data.size - 2 - (decode(bytes.subarray(-3, -1)).split('=').length - 1);
  const size = Math.floor((digits * 3) / 4);
  try {
    const start = decode(bytes.subarray(1, Math.min(401, data.size - 1)))
      .replace(/\\[nr]|\\/g, '')
      .slice(0, 128);
    return {
      size,
      hex: hexView(
        Uint8Array.from(atob(start), (char) => char.charCodeAt(0)),
        { offset: 0, limit: 6 },
      ).rows,
    };
  } catch {
    return { size };
  }
}

function contentOf(block: JsonNode, refer: Refer): Content {
  const type = block.get('type')?.string;
  const holder = (type === 'resource' && block.get('resource')) || block;
  const short = (key: string): string | undefined => holder.get(key)?.string?.slice(0, 4000);
  const about = { uri: short('uri'), mimeType: short('mimeType') };
  const text = holder.get('text');
  const data = holder.get('blob') ?? holder.get('data');
  if (type === 'resource_link' && about.uri) {
    return {
      ...about,
      type: 'link',
      body: refer(block),
      name: short('title') ?? short('name'),
      description: short('description'),
    };
  }
  if (text?.type === 'string') {
    const inline = text.size <= INLINE_BYTES ? text.string : undefined;
    return {
      ...about,
      type: 'text',
      body: refer(text),
      size: inline === undefined || isEscaped(text) ? longTextOf(text).size : text.size - 2,
      text: inline,
      json: text.inner && structureOf(text.inner, refer),
    };
  }
  if (data?.type === 'string') return { ...about, type: 'binary', body: refer(data), ...binaryOf(data) };
  return { type: 'unknown', body: refer(block), kind: type?.slice(0, 100) };
}

/** The content of a tool result, a resource, a prompt or a sampling request. */
export function contentsOf(holder: JsonNode, refer: Refer, source?: string): Contents {
  const fromMessages = (holder.get('messages')?.items ?? []).flatMap((message) => {
    const content = message.get('content') ?? message;
    return (content.type === 'array' ? content.items : [content]).map((block) => ({
      block,
      role: message.get('role')?.string?.slice(0, 40) ?? '?',
    }));
  });
  const plain = ((holder.get('content') ?? holder.get('contents'))?.items ?? []).map((block) => ({
    block,
    role: undefined,
  }));
  const all = [...fromMessages, ...plain];
  return {
    items: all.slice(0, MAX_ITEMS).map(({ block, role }) => ({ ...contentOf(block, refer), role, source })),
    more: Math.max(0, all.length - MAX_ITEMS),
  };
}
