import { actionRoutes, type Routes } from '@/lib/api/router';
import type { ServerView } from '@/lib/api/server';
import { type Identity, isSameServer } from '@/lib/config/identity';
import { type ServerConfig, serverConfig } from '@/lib/config/server';
import { configOfUrl } from '@/lib/config/target';
import { maskConfig } from '@/lib/secrets/configured';
import { MASK } from '@/lib/secrets/mask';
import { tapInputs } from '@/lib/tap/api';
import { readView, type Services } from '@/proxy/core/http/services';
import { identify } from '@/proxy/core/store/identity';
import { ownVariables } from './identify';
import { entryFor } from './setup/entry';
import { checkedSpans } from './setup/span-flags';
import { startDetached } from './setup/start-detached';
import { TapControl } from './tap-control';
import { wrapActions } from './wrap/actions';

/** The variables that the host gave its server, as far as they can be told from those that Loupe has too. */
const givenIn = ({ env }: ServerConfig): ServerConfig['env'] =>
  Object.fromEntries(Object.entries(ownVariables(env)).filter(([name, value]) => process.env[name] !== value));

export async function tapActions(services: Services): Promise<Routes> {
  const { registry, reader, store, news } = services;
  const control = new TapControl({
    changed: () => news.tell({ actions: ['taps'] }),
    grew: (id) => void reader.call('grew', id).catch(() => {}),
  });
  news.onPages.add((count) => control.pagesOpen(count));
  await control.open(store.home);
  const idOf = (server: string): string => registry.identityOf(server)?.server ?? server;
  const listedAs = (wanted: Partial<Identity>): ServerView | undefined =>
    registry.list().find(({ identity }) => isSameServer(identity, wanted));
  const routes = actionRoutes(tapInputs, {
    taps: () => control.view,
    'taps/rules': ({ rules }) => control.setRules(rules),
    'taps/held': ({ held }) => ({ text: control.textOf(held) }),
    'taps/decide': ({ held, decision }) => control.decide(held, decision),
    'taps/start'({ server, port, usesSignIn, spans }) {
      const config = registry.configOf(server);
      if (!config.url) throw new Error('This server is on stdio, where its host launches the tap.');
      return startDetached({
        config: { ...config, savedAs: idOf(server) },
        port,
        usesSignIn,
        spans: checkedSpans(spans),
      });
    },
    'taps/stop': ({ pid }) => control.stop(pid),
    'taps/entry'({ server, spans }) {
      const config = registry.configOf(server);
      if (config.url) throw new Error('This server has a URL. Start a tap, and give the host its address.');
      return entryFor(maskConfig(config), store.home, idOf(server), checkedSpans(spans));
    },
    async 'taps/server'({ recording }) {
      const { name, target, spawned, ...identity } = await readView(reader, 'taps/server', { recording });
      const listed = listedAs(identity);
      if (listed) return listed;
      const live = control.configOf(recording);
      const known = live && serverConfig.parse({ ...live, name, env: givenIn(live) });
      if (known) return listedAs(identify(store.home, known)) ?? registry.add(known, []);
      if (target.match(MASK))
        throw new Error(
          `${target} held a secret that Loupe did not keep. Add the server, with the secret in its place.`,
        );
      return registry.add(
        spawned ? serverConfig.parse({ ...spawned, name, transport: 'stdio' }) : { ...configOfUrl(target), name },
        [],
      );
    },
  });
  return { ...routes, ...wrapActions(services) };
}
