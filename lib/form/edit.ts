import { type Entry, isSet, type Member, memberAt, memberOf } from './draft';
import { initialOf, openedOf, picksOf } from './initial';
import { type Slot, shapeOf } from './shape';
import { orderOf, type Property, propertiesOf } from './slots';

export type ObjectEntry = Extract<Entry, { kind: 'object' }>;

const MAX_ROUNDS = 5;

const propertiesIn = (slot: Slot, entry: Entry): Property[] => propertiesOf(shapeOf(slot, entry), entry);

/**
 * Sets members, which are given in the schema's order. A new one is inserted in that order, so that the order of typing
 * does not affect what is sent.
 */
function put(entry: ObjectEntry, properties: Property[], given: Member[]): ObjectEntry {
  const order = orderOf(properties);
  const members = [...entry.members];
  const isNew = ({ key }: Member): boolean => memberAt(entry, key) < 0;
  for (const member of given) if (!isNew(member)) members[memberAt(entry, member.key)] = member;
  for (const member of given.filter(isNew)) {
    const position = order.get(member.key) ?? properties.length;
    members.splice(members.findLastIndex(({ key }) => (order.get(key) ?? position) < position) + 1, 0, member);
  }
  return { ...entry, members };
}

/**
 * Sets a declared property. Fields whose condition stops applying move to `hidden`, and return when it applies again.
 */
export function withProperty(slot: Slot, entry: ObjectEntry, key: string, value: Entry, prefill: boolean): Entry {
  let before = propertiesIn(slot, entry);
  let next = put(entry, before, [{ key, value }]);
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const after = propertiesIn(slot, next);
    if (after === before) break;
    const had = orderOf(before);
    const has = orderOf(after);
    const held = new Set(next.members.map((member) => member.key));
    const fresh = after.filter((one) => !had.has(one.key) && !held.has(one.key));
    const leaves = (member: Member): boolean => member.key !== key && had.has(member.key) && !has.has(member.key);
    if (fresh.length === 0 && !next.members.some(leaves)) break;
    const hidden = [...(next.hidden ?? []), ...next.members.filter(leaves)];
    next = {
      ...next,
      members: next.members.filter((member) => !leaves(member)),
      hidden: hidden.filter((member) => !orderOf(fresh).has(member.key)),
    };
    const returning = new Map(hidden.map((member) => [member.key, member.value]));
    const added = fresh.map((one) => ({ key: one.key, value: returning.get(one.key) ?? initialOf(one, prefill) }));
    next = put(
      next,
      after,
      added.filter(({ value }) => isSet(value)),
    );
    before = after;
  }
  return next;
}

/** Selects another option in one of a slot's unions. The old option's values are kept in `others`, and not sent. */
export function withPick(slot: Slot, entry: Entry, choice: number, picked: number, prefill: boolean): Entry {
  const old = picksOf(shapeOf(slot, entry)) ?? [];
  const picks = [...old.slice(0, choice), picked];
  const { others = [], ...leaving } = entry;
  const returning = others.findLast((other) => picks.every((pick, at) => other.picks?.[at] === pick));
  let next = returning ?? openedOf(slot, picks, prefill);
  // A union of plain values in an optional field stays out of the arguments until something is typed.
  if (!returning && !slot.required && next.kind !== 'object') next = { kind: 'unset', picks: next.picks };
  if (next.kind === 'object' && entry.kind === 'object') {
    const before = propertiesIn(slot, entry);
    const after = propertiesIn(slot, next);
    const isCarried = ({ key, schemas, tag }: Property): boolean =>
      !tag &&
      memberAt(entry, key) >= 0 &&
      schemas[0] !== undefined &&
      before[orderOf(before).get(key) ?? -1]?.schemas[0] === schemas[0] &&
      shapeOf({ schemas, required: false }, memberOf(next, key)).constants.length !== 1;
    const carried = after.filter(isCarried).map(({ key }) => ({ key, value: memberOf(entry, key) }));
    next = put(next, after, carried);
  }
  return { ...next, others: [...others.filter((other) => other !== returning), { ...leaving, picks: old }] };
}
