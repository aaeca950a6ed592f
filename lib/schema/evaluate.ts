import type { JsonNode } from '@/lib/base/json/node';
import { pointerOf } from '@/lib/base/json/path';
import { type Attempt, type Evaluated, type Failure, type FormatTest, MAX_VIOLATIONS, type Run } from './check';
import { compile } from './compile';
import { type Resource, resourceOf, rootOf } from './ref';
import { readValue } from './value';

export interface Violation {
  /** Where in the value, as a JSON Pointer. For a missing property, where it belongs. */
  pointer: string;
  message: string;
}

export interface Verdict {
  /** Each violation is certain, whatever the unchecked parts of the schema would have said. */
  violations: Violation[];
  /** Why some or all of the value was not checked. */
  unchecked?: string;
  /** Set if the list of violations reached its limit, so that there may be more. */
  hasMore?: true;
}

/** The validation of one value against a schema. */
class Evaluation implements Run {
  readonly steps: (string | number)[] = [];
  failures: Failure[] = [];
  unchecked?: string;
  /** How often a part of the schema could not be used. */
  private skips = 0;
  /** The value that each target of a reference is being applied to. */
  private readonly following = new Map<JsonNode, unknown>();

  constructor(
    readonly scope: Resource[],
    readonly fitsFormat?: FormatTest,
  ) {}

  get isFull(): boolean {
    return this.failures.length >= MAX_VIOLATIONS;
  }

  apply(schema: JsonNode, value: unknown, outer: Evaluated): void {
    const { checks, lastChecks, resource, isNullable, fault } = compile(schema);
    if (isNullable && value === null) return;
    const { skips, scope } = this;
    if (fault) this.skip(fault);
    const enters = resource !== scope[scope.length - 1];
    if (enters) scope.push(resource);
    const evaluated: Evaluated = lastChecks.length > 0 ? new Set() : outer;
    for (const check of checks) check(value, this, evaluated);
    // A part that was skipped might have evaluated any member or item.
    if (this.skips === skips) for (const check of lastChecks) check(value, this, evaluated);
    if (outer && evaluated && evaluated !== outer) for (const step of evaluated) outer.add(step);
    if (enters) scope.pop();
  }

  follow(target: JsonNode, value: unknown, evaluated: Evaluated): void {
    const before = this.following.get(target);
    // No JSON value contains itself, so meeting the same value again means that nothing was consumed.
    if (before === value) this.skip('The schema refers to itself without end.');
    else {
      this.following.set(target, value);
      this.apply(target, value, evaluated);
      this.following.set(target, before);
    }
  }

  descend(schema: JsonNode, value: unknown, step: string | number): void {
    this.steps.push(step);
    this.apply(schema, value, undefined);
    this.steps.pop();
  }

  attempt(schema: JsonNode, value: unknown, outer?: Evaluated): Attempt {
    const { failures: kept, skips } = this;
    const failures: Failure[] = [];
    const evaluated: Evaluated = outer && new Set();
    this.failures = failures;
    this.apply(schema, value, evaluated);
    this.failures = kept;
    return { failures, evaluated, isUndecided: failures.length === 0 && this.skips > skips };
  }

  fail(message: string, step?: string | number): void {
    this.report([{ steps: step === undefined ? [...this.steps] : [...this.steps, step], message }]);
  }

  report(failures: Failure[]): void {
    for (const failure of failures) if (!this.isFull) this.failures.push(failure);
  }

  private skip(reason: string): void {
    this.skips++;
    this.unchecked ??= reason;
  }
}

/**
 * Checks a value against a schema, or against a subschema within its document. `unchecked` tells only of faults that
 * this value ran into. `format` is an annotation unless `fitsFormat` is given.
 */
export function evaluate(schema: JsonNode, valueText: string, fitsFormat?: FormatTest): Verdict {
  const evaluation = new Evaluation([resourceOf(rootOf(schema))], fitsFormat);
  try {
    evaluation.apply(schema, readValue(valueText), undefined);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return {
      violations: [],
      unchecked: "The value or its schema is nested more deeply than Loupe's validator can follow.",
    };
  }
  const all = evaluation.failures.map(({ steps, message }) => ({ pointer: pointerOf(steps), message }));
  const distinct = new Map(all.map((violation) => [`${violation.pointer}\n${violation.message}`, violation]));
  return {
    violations: [...distinct.values()],
    unchecked: evaluation.unchecked,
    ...(evaluation.isFull && { hasMore: true }),
  };
}
