import { agentFeature } from './agent/feature';
import { appsFeature } from './apps/feature';
import { authFeature } from './auth/feature';
import { callsFeature } from './calls/feature';
import { cardsFeature } from './cards/feature';
import { checkFeature } from './check/feature';
import type { Feature } from './core/feature';
import { demoFeature } from './demo/feature';
import { diffFeature } from './diff/feature';
import { draftsFeature } from './drafts/feature';
import { eventsFeature } from './events/feature';
import { exploreFeature } from './explore/feature';
import { hostsFeature } from './hosts/feature';
import { inspectorFeature } from './inspector/feature';
import { loadFeature } from './load/feature';
import { manualFeature } from './manual/feature';
import { mockFeature } from './mock/feature';
import { playgroundFeature } from './playground/feature';
import { recordingsFeature } from './recordings/feature';
import { reportFeature } from './report/feature';
import { searchFeature } from './search/feature';
import { serversFeature } from './servers/feature';
import { skillsFeature } from './skills/feature';
import { suiteFeature } from './suite/feature';
import { tapFeature } from './tap/feature';

/** Every feature of the proxy. `--help` lists their commands in this order. */
export const FEATURES: Feature[] = [
  callsFeature,
  draftsFeature,
  checkFeature,
  hostsFeature,
  skillsFeature,
  eventsFeature,
  cardsFeature,
  serversFeature,
  authFeature,
  recordingsFeature,
  searchFeature,
  reportFeature,
  demoFeature,
  suiteFeature,
  diffFeature,
  exploreFeature,
  loadFeature,
  tapFeature,
  mockFeature,
  playgroundFeature,
  agentFeature,
  appsFeature,
  inspectorFeature,
  manualFeature,
];
