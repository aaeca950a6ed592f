import { type JsonNode, parseJson } from '@/lib/base/json/node';
import { resolveRef } from '@/lib/schema/ref';
import { type Constant, constantOf } from './constants';
import { type Entry, isSet, memberOf, tryJson, write } from './draft';
import { fits } from './fits';
import { oncePer } from './once';
import { constantsIn, every, partsOf, typesIn } from './parts';
import { holds, likeliestOption, unionOf } from './union';

/** A place for a value, and every schema that applies there. */
export interface Slot {
  schemas: JsonNode[];
  required: boolean;
  /** The value that the chosen option of a union gives this property. */
  tag?: JsonNode;
}

interface Choice {
  options: { label: string }[];
  picked: number;
}

type ShapeType = 'string' | 'number' | 'integer' | 'boolean' | 'object' | 'array' | 'enum' | 'any';

/** A slot's schemas, resolved for its current value. It is one level deep, so recursive schemas cost nothing extra. */
export interface Shape {
  type: ShapeType;
  /** The schemas that apply, with those of chosen options and met conditions. */
  parts: JsonNode[];
  /** Both branches of conditions that only the validator can decide. Their fields are offered, not required. */
  undecided: JsonNode[];
  choices: Choice[];
  constants: Constant[];
  tags: Map<string, JsonNode>;
  nullable: boolean;
  /** What is wrong with an unresolvable `$ref`, worded to follow "The schema for NAME". */
  broken?: string;
}

const NULL_VALUE = parseJson('null');

/** The entry's value for testing conditions, without the members that are not valid JSON yet. */
const validPartOf = oncePer((entry: Entry): JsonNode | undefined => {
  const isValid = (value: Entry): boolean => write(value).text !== undefined;
  const valid: Entry =
    entry.kind === 'object' && !isValid(entry)
      ? { kind: 'object', members: entry.members.filter(({ value }) => isValid(value)) }
      : entry;
  const { text } = write(valid);
  const node = text === undefined ? undefined : tryJson(text);
  return node instanceof Error ? undefined : node;
});

const DEPENDENCY_KEYWORDS = ['dependencies', 'dependentSchemas', 'dependentRequired'];

/** The entries of those keywords whose property is set. */
export function dependentsOf(parts: JsonNode[], entry: Entry): JsonNode[] {
  if (entry.kind !== 'object') return [];
  return DEPENDENCY_KEYWORDS.flatMap((keyword) => every(parts, keyword)).flatMap((rules) =>
    rules.members.filter(({ key }) => isSet(memberOf(entry, key ?? ''))),
  );
}

export function shapeOf({ schemas, tag }: Slot, entry: Entry): Shape {
  const seen = new Set<JsonNode>();
  const parts = partsOf(schemas, seen);
  const undecided: JsonNode[] = [];
  const choices: Choice[] = [];
  const lists: Constant[][] = tag ? [[constantOf(tag)]] : [];
  const tags = new Map<string, JsonNode>();
  const add = (schema: JsonNode | undefined): void => {
    for (const part of partsOf(schema ? [schema] : [], seen)) parts.push(part);
  };
  const choose = (options: { label: string; types: string[] }[], guess: () => number): number => {
    if (options.length < 2) return 0;
    const kept = entry.picks?.[choices.length] ?? -1;
    const picked = options[kept] && holds(options[kept].types, entry) ? kept : guess();
    choices.push({ options, picked });
    return picked;
  };

  // The loop also visits the parts that it adds.
  for (const part of parts) {
    for (const list of [part.get('oneOf'), part.get('anyOf')]) {
      const union = list && unionOf(list);
      if (!union) continue;
      if ('constants' in union) lists.push(union.constants);
      else {
        const option =
          union.options[
            choose(union.options, () =>
              likeliestOption(union.options, entry, validPartOf(entry), entry.formerPicks?.[choices.length]),
            )
          ];
        if (option?.tag) tags.set(option.tag.key, option.tag.value);
        add(option?.schema);
      }
    }
    const test = part.get('if');
    const held = test && validPartOf(entry);
    if (held) {
      const met = fits([test], held);
      if (met === undefined) undecided.push(...every([part], 'then'), ...every([part], 'else'));
      else add(part.get(met ? 'then' : 'else'));
    }
    for (const rule of dependentsOf([part], entry)) if (rule.type === 'object') add(rule);
  }

  const constants = constantsIn(parts, lists);
  const types = constants ? ['enum'] : typesIn(parts).filter((name) => name !== 'null');
  const byType = types.map((label) => ({ label, types: [label] }));
  const fitting = (): number =>
    Math.max(
      0,
      types.findIndex((name) => holds([name], entry)),
    );
  const type = (types[choose(byType, fitting)] ?? 'any') as ShapeType;
  const broken = parts.map(resolveRef).find((target) => typeof target === 'string');
  const nullable = !tag && type !== 'any' && fits(schemas, NULL_VALUE) === true && constrainsType(parts);
  return {
    type,
    parts,
    undecided: partsOf(undecided, seen),
    choices,
    constants: constants ?? [],
    tags,
    nullable,
    broken,
  };
}

/**
 * A schema that only lists properties technically allows null, but its author did not mean that, so null is not
 * offered.
 */
const constrainsType = (parts: JsonNode[]): boolean =>
  ['type', 'nullable', 'enum', 'const'].some((keyword) => every(parts, keyword).length > 0);
