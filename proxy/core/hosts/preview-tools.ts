import { isDeepStrictEqual } from 'node:util';
import { formatCount } from '@/lib/base/format';
import { type Member, objectText } from '@/lib/base/json/write';
import { HOST_NAMES } from '@/lib/config/host-ids';
import type { Fact, Treatment } from '@/lib/hosts/fact';
import { withDeadline } from '@/proxy/core/threads/deadline';
import {
  type HostProfile,
  type ListedTool,
  type ModelTool,
  plainFact,
  type ServerNames,
  type Tool,
  type ToolRule,
  unknownAmong,
} from './profiles/profile';
import { membersIn, toText, toValue } from './profiles/value';

const DEADLINE_MS = 10_000;
const MAX_TOOLS = 10_000;

export interface ToolPreview extends Treatment {
  source: string;
  /** Unset if it is dropped. The last of `facts` then says why. */
  tool?: ModelTool;
}

interface Passage {
  tool: Tool;
  facts: Fact[];
  isDropped?: boolean;
}

function toolOf(listed: ListedTool): Tool {
  const { definition } = listed;
  const source = definition.get('name')?.string ?? '';
  const schema = definition.get('inputSchema');
  const description = definition.get('description')?.string;
  return { ...listed, source, name: source, description, inputSchema: membersIn(schema && toValue(schema)) };
}

function drop(passage: Passage, fact: Fact): void {
  passage.isDropped = true;
  passage.facts = [fact];
}

function dropAll(passages: Passage[], rule: ToolRule): void {
  const culprit = passages.find(({ tool }) => rule.dropsAll?.(tool));
  if (!culprit) return;
  const fact = {
    ...plainFact(rule),
    says: `${rule.says} Here that is ${JSON.stringify(culprit.tool.source.slice(0, 200))}.`,
  };
  for (const passage of passages) drop(passage, fact);
}

function groupByName(tools: Tool[]): Map<string, Tool[]> {
  const byName = new Map<string, Tool[]>();
  for (const tool of tools) {
    const namesakes = byName.get(tool.name) ?? [];
    namesakes.push(tool);
    byName.set(tool.name, namesakes);
  }
  return byName;
}

function apply(rule: ToolRule, passages: Passage[], server: ServerNames): void {
  dropAll(passages, rule);
  const before = passages.map(({ tool }) => tool);
  let byName: Map<string, Tool[]> | undefined;
  const namesakesOf = ({ name }: Tool): Tool[] => {
    byName ??= groupByName(before);
    return byName.get(name) ?? [];
  };
  for (const [index, passage] of passages.entries()) {
    const { tool } = passage;
    const context = { server, index, namesakes: () => namesakesOf(tool) };
    if (rule.drops?.(tool, context)) drop(passage, plainFact(rule));
    if (rule.concerns?.(tool, context)) passage.facts.push(plainFact(rule));
    const changes = rule.change?.(tool, context) || {};
    if (Object.entries(changes).every(([key, value]) => isDeepStrictEqual(tool[key as keyof Tool], value))) continue;
    passage.tool = { ...tool, ...changes };
    passage.facts.push(plainFact(rule));
  }
}

export function fateOf(facts: Fact[], unknown: Treatment['unknown']): Treatment['fate'] {
  if (facts.some(({ effect }) => effect)) return 'changed';
  return unknown.length > 0 ? 'unknown' : 'unchanged';
}

export function refuseTooMany({ length }: unknown[]): void {
  if (length > MAX_TOOLS)
    throw new Error(
      `Loupe previews up to ${formatCount(MAX_TOOLS)} tools, and the server lists ${formatCount(length)}.`,
    );
}

/** What a host's model gets of each tool, in the order of the list. */
export function previewTools(profile: HostProfile, listed: ListedTool[], server: ServerNames): ToolPreview[] {
  refuseTooMany(listed);
  const passages = listed.map((each): Passage => ({ tool: toolOf(each), facts: [] }));
  const kept = (): Passage[] => passages.filter(({ isDropped }) => !isDropped);
  const applyAll = (): void => {
    for (const rule of profile.tools) apply(rule, kept(), server);
  };
  withDeadline(
    applyAll,
    DEADLINE_MS,
    `The preview for ${HOST_NAMES[profile.id]} was stopped after 10 s. The tools are too many, or their schemas too large.`,
  );
  const unsettled = unknownAmong(profile, ['names', 'schemas', 'limits']);
  const byName = groupByName(kept().map(({ tool }) => tool));
  return passages.map(
    ({ tool: { source, definition, name, namespace, description, inputSchema }, facts, isDropped }) => {
      if (isDropped) return { source, fate: 'dropped', facts, unknown: [] };
      // No rule has dealt with these, and a host cannot pass them on as they are.
      const unknown = new Set(unsettled);
      if (!source || (byName.get(name)?.length ?? 0) > 1) unknown.add('names');
      if (definition.get('inputSchema')?.type !== 'object') unknown.add('schemas');
      return {
        source,
        fate: fateOf(facts, [...unknown]),
        facts,
        unknown: [...unknown],
        tool: { name, namespace, description, inputSchema },
      };
    },
  );
}

/** A tool as JSON text, after any other members. */
export const modelJson = ({ name, namespace, description, inputSchema }: ModelTool, before: Member[] = []): string =>
  objectText([
    ...before,
    ['name', JSON.stringify(name)],
    ['namespace', JSON.stringify(namespace)],
    ['description', JSON.stringify(description)],
    ['inputSchema', toText(inputSchema)],
  ]);
