import { swallow } from './click-guard';

const FIELD = 'input:not([type=checkbox], [type=radio]), textarea, select, .monaco-editor';
const MOVES = /^(Arrow|Page|Home|End|Tab)/;
/** A character that follows another within this time is part of a text. */
const TYPING_MS = 1000;
/** How long a shortcut that changes something waits for a second character, which would make it the start of a word. */
const LONE_MS = 400;

/** The last character, while the user is typing. `isAlone` is true if it came first and went to no field. */
let typed: { key: string; at: number; isAlone: boolean } | undefined;
/** The press that began the key that is being held. */
let firstPress: KeyboardEvent | undefined;
let waitingShortcut: ReturnType<typeof setTimeout> | undefined;
let undoShortcut: (() => void) | undefined;

function mayRepeat(event: KeyboardEvent, field: Element | null): boolean {
  if (MOVES.test(event.key)) return true;
  if (!field || event.key === 'Escape' || event.target !== firstPress?.target) return false;
  if (event.key !== 'Enter') return true;
  if (event.ctrlKey || event.metaKey) return false;
  // Enter repeats only where it adds a line.
  return field.matches('.monaco-editor') || (field.matches('textarea') && !firstPress.defaultPrevented);
}

/**
 * Makes a held key count once, and keeps text away from shortcuts and buttons: typed with the caret in no field, its
 * letters, spaces and closing Enter do nothing.
 */
export function guardKey(event: KeyboardEvent): void {
  // Autofill sends key events that have no key.
  if (!event.key || event.key === 'Shift') return;
  const field = event.target instanceof Element ? event.target.closest(FIELD) : null;
  if (event.repeat && !mayRepeat(event, field)) {
    swallow(event);
    return;
  }
  if (!event.repeat) firstPress = event;
  clearTimeout(waitingShortcut);
  const { key, timeStamp: at } = event;
  const before = typed && at - typed.at < TYPING_MS ? typed : undefined;
  const isCommand = event.ctrlKey || event.metaKey;
  const isText = !isCommand && (key.length === 1 || key === 'Backspace');
  const isPressedAgain = before?.isAlone === true && before.key === key;
  const continuesText = before !== undefined && !isPressedAgain && (isText || (key === 'Enter' && !isCommand));
  // A question does not take the caret, but the user may think that it has.
  const beginsReply = isText && /\p{L}/u.test(key) && !field && document.querySelector('[data-question]') !== null;
  const isStray = !field && (continuesText || beginsReply);
  if (isStray) {
    swallow(event);
    undoShortcut?.();
  }
  undoShortcut = undefined;
  // Space on a button starts no text.
  const startsText = isText && (key !== ' ' || field !== null);
  typed = isStray || startsText ? { key, at, isAlone: !field && !isStray } : undefined;
}

const isIn = (target: EventTarget | null, selector: string): boolean =>
  target instanceof Element && target.closest(selector) !== null;

/** Ends the typing when the user goes elsewhere on purpose. A dialog or a question may take the focus unasked. */
export function noteMove({ type, target, relatedTarget }: FocusEvent | PointerEvent): void {
  const isUnasked =
    isIn(target, 'dialog, [data-question], [data-type-ahead]') || isIn(relatedTarget, '[data-type-ahead]');
  if (type === 'focusin' && isUnasked) return;
  typed = undefined;
}

/** Runs a one-letter shortcut that changes something, unless the letter turns out to begin a word. */
export function unlessTyping(shortcut: () => void): void {
  waitingShortcut = setTimeout(shortcut, LONE_MS);
}

/** Runs a one-letter shortcut that only changes the view, and takes it back if the letter turns out to begin a word. */
export function toggleUnlessTyping(toggle: () => void): void {
  toggle();
  undoShortcut = toggle;
}
