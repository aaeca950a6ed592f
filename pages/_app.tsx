import type { AppProps } from 'next/app';
import type { ReactNode } from 'react';
import '@/components/globals.css';

/** The router comes as a prop, since importing `next/router` would send the browser a second copy of it. */
export default function Root({ Component, router }: AppProps): ReactNode {
  return <Component isReady={router.isReady} />;
}
