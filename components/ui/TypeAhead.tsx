import { type ReactNode, useEffect } from 'react';
import { collectTyping } from '@/lib/browser/type-ahead';

/** Stands in for a dialog whose code is loading, and keeps what is typed for the dialog's first field. */
export function TypeAhead({ onClose }: { onClose(): void }): ReactNode {
  // React runs this cleanup just before the effect in which the dialog takes the focus.
  useEffect(() => collectTyping(onClose), []);
  return null;
}
