import { LRUCache } from 'lru-cache';
import { JsonNode, parseJson } from '@/lib/base/json/node';
import { decode, encode } from '@/lib/base/json/utf8';
import { Column, type Numbers, numbersKindOf } from './column';

// Turns objects into typed arrays and back, with their classes, cycles and shared references. It knows no member by
// name, so a member that is added to a class is saved too. What it cannot restore exactly, such as a function or a
// WeakMap, it refuses.

/** Its constructor is called with no arguments on loading. The members named in `unsaved` keep what that gives them. */
export type SavedClass = (new (...args: never[]) => object) & { unsaved?: readonly string[] };

// Each value is a tag, and then what the tag needs.
const UNDEFINED = 0;
const NULL = 1;
const TRUE = 2;
const FALSE = 3;
const NUMBER = 4;
const STRING = 5;
const SEEN = 6;
const OBJECT = 7;
const ARRAY = 8;
const INTEGERS = 9;
const MAP = 10;
const SET = 11;
const CACHE = 12;
const COLUMN = 13;
const BYTES = 14;
const NODE = 15;

/** An array of this many integers becomes a typed array. */
const LONG_ARRAY = 1000;

/** The index of a class, or -1 for a plain object, and the names of the members. */
type Shape = [kind: number, keys: string[]];
type Members = Record<string, unknown>;

function integersIn(array: unknown[]): Uint32Array | undefined {
  if (array.length < LONG_ARRAY || typeof array[0] !== 'number') return undefined;
  const integers = new Uint32Array(array.length);
  for (let index = 0; index < array.length; index++) {
    const value = array[index];
    if (typeof value !== 'number' || value >>> 0 !== value) return undefined;
    integers[index] = value;
  }
  return integers;
}

class GraphWriter {
  readonly tokens = new Column(Float64Array);
  readonly arrays: Numbers[] = [];
  readonly strings = new Map<string, number>();
  readonly shapes: Shape[] = [];
  private length = 0;
  private readonly shapeNumbers = new Map<string, number>();
  private readonly seen = new Map<object, number>();

  constructor(private readonly classes: readonly SavedClass[]) {}

  write(value: unknown): void {
    if (value === undefined) this.put(UNDEFINED);
    else if (value === null) this.put(NULL);
    else if (typeof value === 'boolean') this.put(value ? TRUE : FALSE);
    else if (typeof value === 'number') this.put(NUMBER, value);
    else if (typeof value === 'string') this.string(value);
    else if (typeof value !== 'object') throw new Error(`A ${typeof value} cannot be saved: ${String(value)}`);
    else if (this.seen.has(value)) this.put(SEEN, this.seen.get(value));
    else this.object(value);
  }

  private put(tag: number, argument?: number): void {
    this.tokens.set(this.length++, tag);
    if (argument !== undefined) this.tokens.set(this.length++, argument);
  }

  private string(text: string): void {
    const number = this.strings.get(text) ?? this.strings.size;
    if (number === this.strings.size) this.strings.set(text, number);
    this.put(STRING, number);
  }

  private object(value: object): void {
    this.seen.set(value, this.seen.size);
    const prototype = Object.getPrototypeOf(value);
    if (prototype === Object.prototype) this.members(value, -1);
    else if (prototype === Array.prototype) this.array(value as unknown[]);
    else if (prototype === Set.prototype) this.list(SET, [...(value as Set<unknown>)]);
    else if (prototype === Map.prototype) this.entries(MAP, value as Map<unknown, unknown>);
    else if (value instanceof LRUCache) this.entries(CACHE, new Map(value.rentries() as Iterable<[unknown, unknown]>));
    else if (value instanceof Column) this.put(COLUMN, this.arrays.push(value.values) - 1);
    else if (value instanceof Uint8Array) this.put(BYTES, this.arrays.push(value) - 1);
    else if (value instanceof JsonNode && !value.parent) {
      this.put(NODE);
      this.string(value.text);
    } else {
      const kind = this.classes.indexOf(prototype?.constructor);
      if (kind < 0) throw new Error(`A ${prototype?.constructor.name} cannot be saved, as its class is not listed.`);
      this.members(value, kind);
    }
  }

  private array(array: unknown[]): void {
    const integers = integersIn(array);
    if (integers) this.put(INTEGERS, this.arrays.push(integers) - 1);
    else this.list(ARRAY, array);
  }

  private list(tag: number, items: unknown[]): void {
    this.put(tag, items.length);
    for (const item of items) this.write(item);
  }

  private entries(tag: number, map: Map<unknown, unknown>): void {
    this.put(tag, map.size);
    for (const [key, value] of map) {
      this.write(key);
      this.write(value);
    }
  }

  private members(value: object, kind: number): void {
    const unsaved = this.classes[kind]?.unsaved;
    const keys = unsaved ? Object.keys(value).filter((key) => !unsaved.includes(key)) : Object.keys(value);
    if (keys.includes('__proto__')) throw new Error('A member named __proto__ cannot be saved.');
    const name = `${kind} ${JSON.stringify(keys)}`;
    const shape = this.shapeNumbers.get(name) ?? this.shapes.push([kind, keys]) - 1;
    this.shapeNumbers.set(name, shape);
    this.put(OBJECT, shape);
    for (const key of keys) this.write((value as Members)[key]);
  }
}

class GraphReader {
  private at = 0;
  private readonly seen: unknown[] = [];

  constructor(
    private readonly classes: readonly SavedClass[],
    private readonly tokens: Numbers,
    private readonly strings: string[],
    private readonly shapes: Shape[],
    private readonly arrays: Numbers[],
  ) {}

  /** `made` is what a constructor has put where the value goes. A cache gets its limits from there. */
  read(made?: unknown): unknown {
    const tag = this.next();
    switch (tag) {
      case UNDEFINED:
        return undefined;
      case NULL:
        return null;
      case TRUE:
      case FALSE:
        return tag === TRUE;
      case NUMBER:
        return this.next();
      case STRING:
        return this.strings[this.next()];
      case SEEN:
        return this.seen[this.next()];
      case OBJECT:
        return this.members(this.shapes[this.next()] as Shape);
      case ARRAY: {
        const array = this.keep<unknown[]>([]);
        for (let left = this.next(); left > 0; left--) array.push(this.read());
        return array;
      }
      case INTEGERS: {
        const integers = this.nextArray();
        const array = this.keep(new Array<number>(integers.length));
        for (let index = 0; index < integers.length; index++) array[index] = integers[index] as number;
        return array;
      }
      case SET: {
        const set = this.keep(new Set());
        for (let left = this.next(); left > 0; left--) set.add(this.read());
        return set;
      }
      case MAP:
      case CACHE: {
        const map = this.keep(tag === MAP ? new Map() : (made as Map<unknown, unknown>));
        for (let left = this.next(); left > 0; left--) map.set(this.read(), this.read());
        return map;
      }
      case COLUMN: {
        const values = this.nextArray();
        return this.keep(Object.assign(new Column(numbersKindOf(values.BYTES_PER_ELEMENT)), { values }));
      }
      case BYTES:
        return this.keep(this.nextArray());
      case NODE:
        return this.keep(parseJson(this.read() as string));
      default:
        throw new Error(`${tag} is not a tag.`);
    }
  }

  private next(): number {
    const token = this.tokens[this.at++] as number;
    // A small integer that is read as a float would take a box of its own in every member that holds it.
    return Object.is(token | 0, token) ? token | 0 : token;
  }

  private nextArray(): Numbers {
    return this.arrays[this.next()] as Numbers;
  }

  private keep<Value>(value: Value): Value {
    this.seen.push(value);
    return value;
  }

  private members([kind, keys]: Shape): object {
    const Class = kind < 0 ? undefined : this.classes[kind];
    const value = this.keep((Class ? new Class() : {}) as Members);
    for (const key of keys) value[key] = this.read(Class && value[key]);
    return value;
  }
}

/** The arrays of columns are not copied, so they must be stored before the objects change. */
export function graphToArrays(root: object, classes: readonly SavedClass[]): Numbers[] {
  const writer = new GraphWriter(classes);
  writer.write(root);
  const names = encode(JSON.stringify([[...writer.strings.keys()], writer.shapes]));
  return [writer.tokens.values, names, ...writer.arrays];
}

/** `classes` must be the list that the arrays were made with. The columns take the arrays over. */
export function graphFromArrays([tokens, names, ...arrays]: Numbers[], classes: readonly SavedClass[]): unknown {
  const [strings, shapes] = JSON.parse(decode(names as Uint8Array)) as [string[], Shape[]];
  return new GraphReader(classes, tokens as Numbers, strings, shapes, arrays).read();
}
