import type { JsonNode } from '@/lib/base/json/node';
import { oncePer } from './once';

/** One member of an enum. */
export interface Constant {
  readonly value: JsonNode;
  /** The value as JSON.parse reads it. A number may be rounded, so this is only for finding it quickly. */
  plain: unknown;
  title?: string;
}

export const constantOf = (value: JsonNode, title?: string): Constant => ({
  value,
  plain: JSON.parse(value.text),
  title,
});

/** A member of a list. JSON.parse reads a long list many times faster, so its node is found only when it is needed. */
class Listed implements Constant {
  constructor(
    private readonly list: JsonNode,
    private readonly index: number,
    readonly plain: unknown,
    readonly title: string | undefined,
  ) {}

  get value(): JsonNode {
    const item = this.list.items[this.index] as JsonNode;
    return this.list.key === 'enum' ? item : (item.get('const') as JsonNode);
  }
}

const plainItemsOf = (list: JsonNode | undefined): unknown[] => (list?.type === 'array' ? JSON.parse(list.text) : []);
const stringOf = (plain: unknown): string | undefined => (typeof plain === 'string' ? plain : undefined);

export const enumOf = oncePer((list: JsonNode): Constant[] => {
  const names = plainItemsOf(list.parent?.get('enumNames') ?? list.parent?.get('x-enumNames'));
  return plainItemsOf(list).map((plain, at) => new Listed(list, at, plain, stringOf(names[at])));
});

function isBare(option: unknown): option is { const: unknown; title?: unknown } {
  if (typeof option !== 'object' || option === null || !('const' in option)) return false;
  for (const key in option)
    if (key !== 'const' && key !== 'title' && key !== 'description' && key !== 'type') return false;
  return true;
}

/** The values of a union whose options are all a bare `const`, which is how a long list with titles is written. */
export const bareConstantsOf = oncePer((list: JsonNode): Constant[] | undefined => {
  const options = plainItemsOf(list);
  if (options.length === 0 || !options.every(isBare)) return undefined;
  return options.map((option, at) => new Listed(list, at, option.const, stringOf(option.title)));
});
