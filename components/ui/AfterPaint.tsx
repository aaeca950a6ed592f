import { type ReactNode, useEffect, useState } from 'react';
import { painted } from '@/lib/browser/painted';

const LONGEST_WAIT_MS = 400;

interface AfterPaintProps {
  /** What the user waits for has yet to come. It is given a moment. */
  waits?: boolean;
  children: ReactNode;
}

/** Mounts its children once all around them is on screen, so that what the user waits for does not wait for them. */
export function AfterPaint({ waits = false, children }: AfterPaintProps): ReactNode {
  const [isPainted, setPainted] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setPainted(true), LONGEST_WAIT_MS);
    return () => clearTimeout(timer);
  }, []);
  useEffect(() => void (waits || painted().then(() => setPainted(true))), [waits]);
  return isPainted && children;
}
