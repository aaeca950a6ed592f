import { Head, Html, Main, NextScript } from 'next/document';
import type { ReactNode } from 'react';
import { ThemeScript } from '@/components/shell/ThemeScript';

export default function Document(): ReactNode {
  return (
    <Html lang="en">
      <Head>
        <title>MCP Loupe</title>
        <link rel="icon" href="/icon.svg" type="image/svg+xml" />
        <ThemeScript />
      </Head>
      <body>
        <Main />
        <NextScript />
      </body>
    </Html>
  );
}
