import { type ReactNode, useEffect, useState } from 'react';
import { painted } from '@/lib/browser/painted';

/** Mounts its children once all around them is on screen, so that what the user waits for does not wait for them. */
export function AfterPaint({ children }: { children: ReactNode }): ReactNode {
  const [isPainted, setPainted] = useState(false);
  useEffect(() => void painted().then(() => setPainted(true)), []);
  return isPainted && children;
}
