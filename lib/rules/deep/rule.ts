import type { JsonNode } from '@/lib/base/json/node';
import type { Steps } from '@/lib/base/json/path';
import type { ListKind } from '@/lib/protocol/lists';
import type { Revision } from '@/lib/protocol/revisions';
import type { Schema } from '@/lib/protocol/tool-schemas';
import type { Hits, RuleInfo } from '../rule';

/** One issue that the SDK's Zod schemas report. */
export interface SdkIssue {
  code: string;
  path: Steps;
  message: string;
  expected?: string;
  values?: unknown[];
  keys?: string[];
  /** For a union, the issues of each alternative. */
  errors?: SdkIssue[][];
}

/** Checks a value against the official SDK's schema of that name, if it has one. */
export type SdkVerdict = (type: string, value: unknown) => SdkIssue[];

/** A valid JSON-RPC message from the server. */
export interface Examined {
  node: JsonNode;
  kind: 'request' | 'notification' | 'response';
  /** The message's method or, for a response, that of its request. */
  method: string;
  revision?: Revision;
  result?: JsonNode;
  /** Missing if the revision is unknown. */
  sdk?: SdkVerdict;
  /** What each extension's rules recall of earlier frames for this answer, by their title. */
  recalled?: Record<string, string>;
}

export interface Definition {
  kind: ListKind;
  node: JsonNode;
  revision?: Revision;
  /** A tool's inputSchema and outputSchema. */
  schemas: Schema[];
}

/** A string from the server that a model or a person will read. */
export interface Text {
  text: string;
  node?: JsonNode;
  role: 'definition' | 'result' | 'log';
  /** True if a mask in the text replaced one of the server's configured secrets. */
  hidesSecret: boolean;
}

/** A rule whose cost a server controls. It runs later, in a thread of its own and under a deadline. */
export interface DeepRule extends RuleInfo {
  message?(examined: Examined): Hits;
  definition?(definition: Definition): Hits;
  text?(text: Text): Hits;
}
