import { queryClient } from './queries';

/** Keys that act on a list of matches. */
const LIST_KEYS = ['ArrowDown', 'ArrowUp', 'Enter'];

const nextFrame = (): Promise<number> => new Promise(requestAnimationFrame);
const isLoading = (): boolean => queryClient.isFetching({ predicate: ({ state }) => state.data === undefined }) > 0;

/** Types into the field that has the focus, and presses the keys once its matches are there. */
async function replay(text: string, keys: string[]): Promise<void> {
  const field = document.activeElement;
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return;
  // Unlike setting the value, this replaces the selection and tells React.
  if (text) document.execCommand('insertText', false, text);
  const { value } = field;
  for (const key of keys) {
    do await nextFrame();
    while (isLoading());
    if (document.activeElement !== field || field.value !== value) return;
    field.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true, cancelable: true }));
  }
}

/**
 * Collects what is typed in an unseen field, so that pasting and input methods work too. The function that it returns
 * ends this, and passes the text on to a field that takes the focus in the same task.
 */
export function collectTyping(onEscape: () => void): () => void {
  const opener = document.activeElement as HTMLElement | null;
  const input = document.createElement('input');
  let keys: string[] = [];
  input.className = 'sr-only top-0';
  input.ariaLabel = 'Loading';
  input.dataset.typeAhead = '';
  input.oninput = () => {
    keys = [];
  };
  input.onkeydown = (event) => {
    if (event.isComposing) return;
    if (event.key === 'Escape') onEscape();
    else if (event.key === 'Tab') event.preventDefault();
    else if (LIST_KEYS.includes(event.key)) keys.push(event.key);
  };
  document.body.append(input);
  input.focus();
  return () => {
    if (document.activeElement === input) opener?.focus();
    input.remove();
    const before = document.activeElement;
    queueMicrotask(() => document.activeElement !== before && void replay(input.value, keys));
  };
}
