import { Router } from '@/lib/api/router';
import type { TargetOptions } from './core/cli/options';
import { adjusted, listedServers, namedTarget } from './core/cli/target';
import { onSignal, print, warn } from './core/cli/terminal';
import { listen } from './core/http/listen';
import { closeServices, servicesIn, warmUpWhenIdle } from './core/http/services';
import { openHome, tokenIn } from './core/store/home';
import { FEATURES } from './features';

export interface StartOptions extends TargetOptions {
  port?: number;
  open: boolean;
}

export async function start(options: StartOptions): Promise<void> {
  const target = namedTarget(options);
  const listed = !target && options.config ? listedServers(options).map((config) => adjusted(config, options)) : [];
  const home = openHome();
  const token = tokenIn(home);
  const services = servicesIn(home);
  const actions = new Router(
    FEATURES.flatMap((feature) => feature.actions ?? []),
    services,
  );
  await Promise.all([services.store.writer.call('ready'), actions.start()]);
  const { registry } = services;
  for (const config of listed) registry.name(config);
  services.opening = target && registry.name(target);
  const url = `http://127.0.0.1:${await listen(services, actions, token, options.port)}/#token=${token}`;
  onSignal(
    () => closeServices(services),
    () => 0,
  );
  if (services.opening) registry.connect(services.opening);
  else warmUpWhenIdle(services);
  print(url);
  await Promise.all(FEATURES.map((feature) => feature.onServing?.(services)));
  if (!options.open) return;
  const cannotOpen = (): void => warn('No browser could be opened. Open the URL above in one.');
  const { default: open } = await import('open');
  await open(url).then((child) => child.on('error', cannotOpen), cannotOpen);
}
