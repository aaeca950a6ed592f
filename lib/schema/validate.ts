import { LRUCache } from 'lru-cache';
import { type JsonNode, JsonSyntaxError, parseJson } from '@/lib/base/json/node';
import { faultOf } from './compile';
import { evaluate, type Verdict, type Violation } from './evaluate';

export type { Verdict, Violation };

export class SchemaError extends Error {}

interface Document {
  root?: JsonNode;
  fault?: string;
}

function readDocument(schemaText: string): Document {
  try {
    const root = parseJson(schemaText);
    return { root, fault: faultOf(root) };
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
    return { fault: `The schema cannot be read. ${error.message}` };
  }
}

const documents = new LRUCache<string, Document>({ max: 32, memoMethod: readDocument });

/**
 * Checks as much as a faulty schema allows, and never passes a value against one. The schema decides how long this
 * takes: call it where it can be ended.
 */
export function examine(schemaText: string, valueText: string): Verdict {
  const { root, fault } = documents.memo(schemaText);
  const verdict = root && evaluate(root, valueText);
  return { violations: [], ...verdict, unchecked: verdict?.unchecked ?? fault };
}

/** The value's violations. Throws a SchemaError rather than pass a value that the schema's faults left unchecked. */
export function validate(schemaText: string, valueText: string): Violation[] {
  const { violations, unchecked } = examine(schemaText, valueText);
  if (unchecked && violations.length === 0) throw new SchemaError(unchecked);
  return violations;
}
