import { type RefObject, useEffect, useMemo, useRef, useState } from 'react';
import type { JsonNode } from '@/lib/base/json/node';
import { rootSlot } from '@/lib/form/control';
import { argumentsOf, type Draft, draftOf, dropsTyped } from '@/lib/form/draft';
import { openedOf } from '@/lib/form/initial';
import type { Paging } from '@/lib/form/paging';
import type { Slot } from '@/lib/form/shape';
import type { Violation } from '@/lib/schema/validate';
import { askWorker, type Reply } from './schemaWorker';

export type Suggest = (pointer: string, typed: string, argumentsText: string | undefined) => Promise<string[]>;

export interface SchemaFormOptions {
  /** The schema as JSON text. It may be invalid. */
  schema: string | undefined;
  /** The same, if it has been parsed already. */
  parsedSchema?: JsonNode;
  draft: Draft | undefined;
  onDraftChange(draft: Draft | undefined): void;
  /** For a caller that keeps what an example or a reset replaces, and so has its own undo. */
  history?: { replace(draft: Draft | undefined): void; undo?: () => void };
  /** Optional fields start at their defaults and are sent, as elicitation asks. */
  prefill?: boolean;
  suggest?: Suggest;
}

export interface SchemaForm {
  /** The exact arguments that would be sent. Undefined while any typed value is not valid JSON. */
  text: string | undefined;
  fillExample(): void;
  reset(): void;
  /** Brings back what an example, a reset or a removal replaced, until the next edit. */
  undo?: () => void;
  /** Validates the arguments, and returns them if they are valid. Otherwise starts showing the errors. */
  check(): Promise<string | undefined>;
  /** Whether a check has found errors that are still being shown. */
  refused: boolean;
  /** How many checks have found errors. */
  refusals: number;
  errors: Violation[];
  /** Whether the validator stopped at its limit, so that `errors` may be only the first ones. */
  hasMoreErrors: boolean;
  /** Values that are not of their `format`. They are sent all the same. */
  hints: Violation[];
  /** What is wrong with the schema, or why validation could not run. */
  warning: string | undefined;
  schema: string | undefined;
  slot: Slot;
  draft: Draft;
  setDraft(draft: Draft): void;
  prefill: boolean;
  suggest?: Suggest;
  /** Where the user was in a long form, and how many refusals it had shown. It outlasts a switch to another view. */
  lastPlace: RefObject<{ paging: Paging; refusals: number } | undefined>;
}

/** Hints wait for a pause in typing, so that a half-typed date is not flagged. */
const HINT_DELAY_MS = 600;

/** After this pause in typing the arguments are validated unseen, so that Run need not wait for it. */
const AHEAD_DELAY_MS = 200;

const violationsOf = ({ verdict, failure }: Reply): Violation[] =>
  failure ? [{ pointer: '', message: failure }] : (verdict?.violations ?? []);

export function useSchemaForm(options: SchemaFormOptions): SchemaForm {
  const { schema, onDraftChange, prefill = false, suggest } = options;
  const slot = useMemo(() => rootSlot(options.parsedSchema ?? schema), [schema]);
  const untouched = useMemo((): Draft => ({ root: openedOf(slot, undefined, prefill) }), [slot, prefill]);
  const draft = options.draft ?? untouched;
  const { text, faults } = useMemo(() => argumentsOf(draft), [draft]);
  // Each state records the slot that it was set for, and is ignored once the schema changes.
  const [shown, setShown] = useState<{ slot: Slot; text?: string; reply: Reply }>();
  const [warned, setWarned] = useState<{ slot: Slot; warning?: string }>();
  const [hinted, setHinted] = useState<{ slot: Slot; hints?: Violation[] }>();
  const [replaced, setReplaced] = useState<{ slot: Slot; draft: Draft }>();
  const [refusals, setRefusals] = useState(0);
  const lastPlace: SchemaForm['lastPlace'] = useRef(undefined);
  const latest = useRef({ slot, text });
  useEffect(() => {
    latest.current = { slot, text };
  }, [slot, text]);
  const current = shown?.slot === slot ? shown : undefined;
  const warning = warned?.slot === slot ? warned.warning : undefined;

  // Loads the validator and compiles the schema before Run needs them.
  useEffect(() => {
    if (schema === undefined) return;
    const stale = new AbortController();
    void askWorker({ kind: 'examine', schema, text: '{}' }, stale.signal).then(({ verdict }) => {
      if (!stale.signal.aborted && verdict?.unchecked) setWarned({ slot, warning: verdict.unchecked });
    });
    return () => stale.abort();
  }, [schema, slot]);

  const outdated = current !== undefined && current.text !== text;
  useEffect(() => {
    if (!outdated || schema === undefined || text === undefined) return;
    const stale = new AbortController();
    void askWorker({ kind: 'examine', schema, text }, stale.signal).then((reply) => {
      if (!stale.signal.aborted) setShown({ slot, text, reply });
    });
    return () => stale.abort();
  }, [outdated, schema, slot, text]);

  const hasFormats = useMemo(() => schema?.includes('"format"'), [schema]);
  useEffect(() => {
    if (!hasFormats || schema === undefined || text === undefined) return;
    const stale = new AbortController();
    const timer = setTimeout(async () => {
      const { hints } = await askWorker({ kind: 'hints', schema, text }, stale.signal);
      if (!stale.signal.aborted) setHinted({ slot, hints });
    }, HINT_DELAY_MS);
    return () => {
      clearTimeout(timer);
      stale.abort();
    };
  }, [hasFormats, schema, slot, text]);

  const ahead = useRef<{ slot: Slot; text: string; reply: Reply }>(undefined);
  useEffect(() => {
    if (schema === undefined || text === undefined) return;
    const stale = new AbortController();
    const timer = setTimeout(async () => {
      const reply = await askWorker({ kind: 'examine', schema, text }, stale.signal);
      if (reply.verdict) ahead.current = { slot, text, reply };
    }, AHEAD_DELAY_MS);
    return () => {
      clearTimeout(timer);
      stale.abort();
    };
  }, [schema, slot, text]);

  function examine(): Reply | Promise<Reply> {
    if (schema === undefined || text === undefined) return {};
    const known = ahead.current;
    return known?.slot === slot && known.text === text ? known.reply : askWorker({ kind: 'examine', schema, text });
  }

  async function check(): Promise<string | undefined> {
    const reply = await examine();
    const passed = text !== undefined && violationsOf(reply).length === 0;
    if (reply.verdict && reply.verdict.unchecked !== warning) setWarned({ slot, warning: reply.verdict.unchecked });
    setShown(passed ? undefined : { slot, text, reply });
    if (!passed) setRefusals((count) => count + 1);
    return passed ? text : undefined;
  }

  function setDraft(next: Draft): void {
    if (options.draft && dropsTyped(draft, next)) replace(next);
    else edit(next);
  }

  function edit(next: Draft): void {
    setReplaced(undefined);
    onDraftChange(next);
  }

  function replace(next: Draft | undefined): void {
    if (!options.history && options.draft && replaced?.slot !== slot) setReplaced({ slot, draft });
    (options.history?.replace ?? onDraftChange)(next);
  }

  async function fillExample(): Promise<void> {
    const { example, failure } = await askWorker({ kind: 'example', schema: schema ?? '{}' });
    if (latest.current.slot !== slot || latest.current.text !== text) return;
    if (example === undefined) return setWarned({ slot, warning: `No example was made. ${failure}` });
    replace(draftOf(example));
    // Trigger validation, so that an example that does not fit the schema shows its errors.
    setShown({ slot, reply: {} });
  }

  const errors = text === undefined ? faults : violationsOf(current?.reply ?? {});
  return {
    text,
    fillExample: () => void fillExample(),
    reset: () => {
      setShown(undefined);
      replace(undefined);
    },
    undo: replaced?.slot === slot ? () => edit(replaced.draft) : options.history?.undo,
    check,
    refused: current !== undefined && errors.length > 0,
    refusals,
    errors,
    hasMoreErrors: text !== undefined && current?.reply.verdict?.hasMore === true,
    hints: (hinted?.slot === slot && hinted.hints) || [],
    warning,
    schema,
    slot,
    draft,
    setDraft,
    prefill,
    suggest,
    lastPlace,
  };
}
