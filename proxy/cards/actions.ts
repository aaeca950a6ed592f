import { actionRoutes, type Routes } from '@/lib/api/router';
import { type CardReport, cardInputs } from '@/lib/cards/api';
import { configOfUrl } from '@/lib/config/target';
import { maskText, type Secrets } from '@/lib/secrets/mask';
import type { Services } from '@/proxy/core/http/services';
import { findCard, readAtOrNear, typedUrl } from './discover';
import { Documents } from './documents';
import { liveCard } from './live-card';

/** A report repeats the server's URL, which can hold a secret that the page is never given. */
const masked = (report: CardReport, secrets: Secrets): CardReport =>
  JSON.parse(JSON.stringify(report), (_, value) => (typeof value === 'string' ? maskText(value, secrets) : value));

export const cardActions = ({ registry }: Services): Routes =>
  actionRoutes(cardInputs, {
    'cards/read'(input) {
      const url = typedUrl(input.url);
      return readAtOrNear(new Documents({ config: configOfUrl(url.href) }), url);
    },
    async 'cards/of'({ server, url: typed }) {
      const url = typed ? typedUrl(typed) : undefined;
      const config = registry.configOf(server);
      if (!/^https?:/i.test(config.url ?? '')) throw new Error('Only a server at an http(s) URL has a card.');
      const live = registry.live(server);
      const secrets = registry.secretsOf(server);
      if (live.state.status === 'connected')
        return masked(await liveCard(live.connection, { url, namesFrames: true }), secrets);
      if (!registry.list().find(({ id }) => id === server)?.approved)
        throw new Error(`Look over the settings of "${config.name}" and agree to them before its card is fetched.`);
      return masked(await findCard(new Documents({ config }), config.url ?? '', url), secrets);
    },
  });
