import { type JsonNode, parseJson } from '@/lib/base/json/node';
import { compact, type Member, objectText } from '@/lib/base/json/write';
import type { TemplateValues } from '@/lib/base/uri-match';
import { LISTS, type ListKind } from '@/lib/protocol/lists';
import { methodOf } from '@/lib/protocol/methods';
import { traitsOf } from '@/lib/protocol/revisions';
import { expand, variablesOf } from './uri-template';

/** How to call one tool, prompt, resource or template: the schema of its form, and the request to send. */
export interface Exercise {
  method: string;
  verb: string;
  /** Whether the user has anything to fill in. */
  takesArguments: boolean;
  /** JSON text of the form's schema. */
  schema: string | undefined;
  /** The same, if it has been parsed already. */
  parsedSchema?: JsonNode;
  /** What its runs are found by: the name or URI in its calls, or the template that their URIs fit. */
  subject: string[];
  template?: string;
  params(argumentsText: string): Member[];
  /** JSON text of its reference for `completion/complete`. */
  completionRef?: string;
}

const STRING = { type: 'string' };

function objectSchema(fields: { name: string; required: boolean; schema: object }[]): string {
  return objectText([
    ['type', '"object"'],
    ['properties', objectText(fields.map(({ name, schema }) => [name, JSON.stringify(schema)]))],
    ['required', JSON.stringify(fields.filter((field) => field.required).map((field) => field.name))],
    ['additionalProperties', 'false'],
  ]);
}

function promptSchema(prompt: JsonNode): string {
  return objectSchema(
    (prompt.get('arguments')?.items ?? []).map((argument) => ({
      name: argument.get('name')?.string ?? '',
      required: argument.get('required')?.isTrue ?? false,
      schema: { ...STRING, title: argument.get('title')?.string, description: argument.get('description')?.string },
    })),
  );
}

function templateSchema(template: string): string {
  const composite = {
    anyOf: [STRING, { type: 'array', items: STRING }, { type: 'object', additionalProperties: STRING }],
  };
  return objectSchema(
    variablesOf(template).map(({ name, optional, exploded }) => ({
      name,
      required: !optional,
      schema: exploded ? composite : STRING,
    })),
  );
}

const scalar = (node: JsonNode): string => (node.string ?? node.text).toWellFormed();

function templateValue(node: JsonNode): TemplateValues[string] {
  if (node.type === 'array') return node.items.map(scalar);
  return node.type === 'object'
    ? Object.fromEntries(node.members.map((member) => [member.key, scalar(member)]))
    : scalar(node);
}

export function uriFrom(template: string, argumentsText: string): string {
  const given = parseJson(argumentsText).members.filter((member) => member.type !== 'null');
  return expand(
    template.toWellFormed(),
    Object.fromEntries(given.map((member) => [member.key, templateValue(member)])),
  );
}

/** For a kind that has a `use`. Without a definition, the item is one that the server does not list. */
export function exerciseOf(kind: ListKind, key: string, definition: JsonNode | undefined): Exercise {
  const { use: method = '' } = LISTS[kind];
  const base = { method, subject: [key], takesArguments: true };
  const named = (text: string): Member[] => [
    ['name', JSON.stringify(key)],
    ['arguments', compact(parseJson(text))],
  ];
  switch (kind) {
    case 'tools': {
      const parsedSchema = definition?.get('inputSchema');
      return { ...base, verb: 'Run', schema: parsedSchema?.text, parsedSchema, params: named };
    }
    case 'prompts':
      return {
        ...base,
        verb: 'Render',
        schema: definition && promptSchema(definition),
        params: named,
        completionRef: JSON.stringify({ type: 'ref/prompt', name: key }),
      };
    case 'templates':
      return {
        ...base,
        verb: 'Read',
        schema: templateSchema(key),
        template: key,
        params: (text) => [['uri', JSON.stringify(uriFrom(key, text))]],
        completionRef: JSON.stringify({ type: 'ref/resource', uri: key }),
      };
    default:
      return {
        ...base,
        verb: 'Read',
        takesArguments: false,
        schema: objectSchema([]),
        params: () => [[methodOf(method)?.subject ?? LISTS[kind].key, JSON.stringify(key)]],
      };
  }
}

/** The params of `completion/complete`. Where the revision allows it, the other arguments go along as context. */
export function completionParams(
  ref: string,
  name: string,
  value: string,
  argumentsText: string | undefined,
  revision: string,
): string {
  const others = parseJson(argumentsText ?? '{}').members.filter((member) => member.key !== name && member.string);
  const context = objectText([['arguments', objectText(others.map((member) => [member.key ?? '', member.text]))]]);
  return objectText([
    ['ref', ref],
    ['argument', JSON.stringify({ name, value })],
    ['context', others.length > 0 && traitsOf(revision).completionContext ? context : undefined],
  ]);
}

/** What was typed for `_meta`, as JSON text to send, or why it cannot be sent. */
export function metaFrom(typed = ''): { json?: string; error?: string } {
  if (typed.trim() === '') return {};
  try {
    const node = parseJson(typed);
    return node.type === 'object'
      ? { json: node.members.length > 0 ? compact(node) : undefined }
      : { error: '_meta must be a JSON object.' };
  } catch (error) {
    return { error: `_meta: ${(error as Error).message}` };
  }
}
