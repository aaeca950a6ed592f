import { objectText } from '@/lib/base/json/write';
import { rootSlot } from '@/lib/form/control';
import { argumentsOf, type Draft } from '@/lib/form/draft';
import { openedOf } from '@/lib/form/initial';
import { type Exercise, metaFrom } from './exercise';

/** The arguments that an item's form would send. Undefined while they are not valid JSON. */
export const formArguments = ({ schema, parsedSchema }: Exercise, draft: Draft | undefined): string | undefined =>
  argumentsOf(draft ?? { root: openedOf(rootSlot(parsedSchema ?? schema), undefined, false) }).text;

/** The whole params that an item's form would send. Undefined while the arguments or `_meta` are invalid. */
export function formParams(exercise: Exercise, draft: { arguments?: Draft; meta?: string }): string | undefined {
  const text = formArguments(exercise, draft.arguments);
  const meta = metaFrom(draft.meta);
  return text === undefined || meta.error ? undefined : objectText([...exercise.params(text), ['_meta', meta.json]]);
}
