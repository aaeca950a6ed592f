import type { JsonNode } from '@/lib/base/json/node';
import { canonical, compareNumbers, isWhole } from '@/lib/schema/decimal';
import { resolveRef } from '@/lib/schema/ref';
import { bareConstantsOf, type Constant, enumOf } from './constants';
import { oncePer } from './once';

/** Undefined means that only the full validator could tell. */
type Answer = boolean | undefined;
type Ask = (schema: JsonNode | undefined, value: JsonNode) => Answer;
type Rule = (rule: JsonNode, value: JsonNode, ask: Ask) => Answer;

const MAX_STEPS = 400;

const all = (answers: Answer[]): Answer => (answers.includes(false) ? false : answers.every(Boolean) || undefined);
const any = (answers: Answer[]): Answer => answers.includes(true) || (answers.includes(undefined) ? undefined : false);
const not = (answer: Answer): Answer => (answer === undefined ? undefined : !answer);

export const typesOf = (type: JsonNode): string[] =>
  (type.type === 'array' ? type.items : [type]).flatMap((name) => name.string ?? []);

const bound =
  (holds: (order: number) => boolean): Rule =>
  (rule, value) =>
    value.type !== 'number' || rule.type !== 'number' || holds(compareNumbers(value.text, rule.text));
const unknownFor =
  (type: string): Rule =>
  (_rule, value) =>
    value.type !== type || undefined;
const plainsOf = oncePer((constants: Constant[]) => constants.map(({ plain }) => plain));

function isAmong(constants: Constant[], value: JsonNode): boolean {
  // Only numbers and containers need more than their plain value.
  if (value.type !== 'number' && !value.isContainer) return plainsOf(constants).includes(JSON.parse(value.text));
  const key = canonical(value);
  const { number } = value;
  return constants.some((one) => (number === undefined || one.plain === number) && canonical(one.value) === key);
}

const someOption: Rule = (rule, value, ask) => {
  const constants = bareConstantsOf(rule);
  if (constants && constants.length > MAX_STEPS) return isAmong(constants, value);
  // Options past MAX_STEPS would not be looked at.
  return any(rule.items.slice(0, MAX_STEPS + 1).map((option) => ask(option, value)));
};

const RULES = new Map<string, Rule>(
  Object.entries<Rule>({
    type: (rule, value) =>
      typesOf(rule).some(
        (t) => t === value.type || (t === 'integer' && value.type === 'number' && isWhole(value.text)),
      ),
    const: (rule, value) => canonical(rule) === canonical(value),
    enum: (rule, value) => isAmong(enumOf(rule), value),
    required: (rule, value) => value.type !== 'object' || rule.items.every((key) => value.get(key.string ?? '')),
    properties: (rule, value, ask) => all(value.members.map((member) => ask(rule.get(member.key ?? ''), member))),
    items: (rule, value, ask) =>
      rule.type === 'array' || rule.parent?.get('prefixItems')
        ? value.items.length === 0 || undefined
        : all(value.items.map((item) => ask(rule, item))),
    contains: (rule, value, ask) => value.type !== 'array' || any(value.items.map((item) => ask(rule, item))),
    allOf: (rule, value, ask) => all(rule.items.map((part) => ask(part, value))),
    anyOf: someOption,
    oneOf: someOption,
    not: (rule, value, ask) => not(ask(rule, value)),
    minimum: bound((order) => order >= 0),
    maximum: bound((order) => order <= 0),
    exclusiveMinimum: bound((order) => order > 0),
    exclusiveMaximum: bound((order) => order < 0),
    minLength: (rule, value) => value.type !== 'string' || [...(value.string ?? '')].length >= (rule.number ?? 0),
    maxLength: (rule, value) => value.type !== 'string' || [...(value.string ?? '')].length <= (rule.number ?? 0),
    minItems: (rule, value) => value.type !== 'array' || value.items.length >= (rule.number ?? 0),
    maxItems: (rule, value) => value.type !== 'array' || value.items.length <= (rule.number ?? 0),
    pattern: unknownFor('string'),
    format: unknownFor('string'),
    multipleOf: unknownFor('number'),
    patternProperties: unknownFor('object'),
    if: unknownFor('object'),
  }),
);

/**
 * A quick, partial check of a value against schemas, used only to decide what the form shows. It runs no pattern and
 * gives up after a fixed number of steps, so unlike the validator it is safe on the page's main thread.
 */
export function fits(schemas: JsonNode[], value: JsonNode): Answer {
  let steps = MAX_STEPS;
  const ask: Ask = (schema, held) => {
    if (schema?.type !== 'object') return schema?.type !== 'boolean' || schema.isTrue;
    if (steps-- <= 0) return undefined;
    if (held.type === 'null' && schema.get('nullable')?.isTrue) return true;
    const answers: Answer[] = [];
    for (const rule of schema.members) {
      const check = RULES.get(rule.key ?? '');
      if (check) answers.push(check(rule, held, ask));
      if (answers.at(-1) === false) return false;
    }
    const target = resolveRef(schema);
    if (target) answers.push(typeof target === 'string' ? undefined : ask(target, held));
    return all(answers);
  };
  return all(schemas.map((schema) => ask(schema, value)));
}
