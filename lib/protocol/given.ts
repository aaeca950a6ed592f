import { Hasher } from '@/lib/base/json/diff-hash';
import { type JsonNode, parseJson } from '@/lib/base/json/node';

/** Larger arguments are told apart by their size alone, since a form is compared at each keystroke. */
const MAX_HASHED_BYTES = 500_000;

/** A hash of what a request's params give a tool, prompt or resource. Spacing and key order do not count. */
export function hashOfGiven(params: JsonNode | undefined): number {
  const given = params?.get('arguments') ?? params?.get('uri') ?? parseJson('{}');
  return given.size > MAX_HASHED_BYTES ? given.size : new Hasher().of(given);
}
