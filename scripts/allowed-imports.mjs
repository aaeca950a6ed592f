// What each folder may import, besides itself and its subfolders. An entry covers subfolders too, and imports of types
// count. A folder that is not listed is a feature: it gets the `*` entry of its side.

const RECORDING = ['lib/base', 'lib/secrets', 'lib/schema', 'lib/protocol', 'lib/config', 'lib/auth', 'lib/recording'];
const LIB_CORE = [...RECORDING, 'lib/filter', 'lib/rules', 'lib/findings', 'lib/views', 'lib/api'];
const FORMS = ['lib/form', 'lib/catalog'];

/** @param {string[]} names */
const core = (...names) => [...LIB_CORE, ...names.map((name) => `proxy/core/${name}`)];
const PROXY_CORE = [...LIB_CORE, 'proxy/core'];

/** @param {string[]} names */
const page = (...names) => [...LIB_CORE, ...FORMS, 'lib/browser', ...names.map((name) => `components/${name}`)];
const PAGE_CORE = page('ui', 'status', 'viewer', 'editor', 'form', 'result');

/** `{feature}` is replaced by the importing folder's own name. */
export const ALLOWED_IMPORTS = {
  'lib/base': [],
  'lib/secrets': ['lib/base'],
  'lib/schema': ['lib/base'],
  'lib/protocol': ['lib/base', 'lib/schema'],
  'lib/config': ['lib/base', 'lib/secrets', 'lib/protocol'],
  'lib/auth': ['lib/base', 'lib/config'],
  'lib/recording': RECORDING,
  'lib/filter': RECORDING,
  'lib/rules': RECORDING,
  'lib/findings': [...RECORDING, 'lib/rules'],
  'lib/views': [...RECORDING, 'lib/filter', 'lib/rules', 'lib/findings'],
  'lib/browser': [...LIB_CORE, ...FORMS, 'lib/suite'],
  'lib/diff': [...LIB_CORE, 'lib/suite'],
  'lib/report': [...LIB_CORE, 'lib/traffic', 'lib/cards'],
  'lib/*': [...LIB_CORE, ...FORMS],

  'proxy/core/threads': core(),
  'proxy/core/config': core(),
  'proxy/core/transports': core('threads', 'config'),
  'proxy/core/store': core('threads', 'config', 'transports'),
  'proxy/core/auth': core('transports', 'store'),
  'proxy/core/watch': core('transports', 'store'),
  'proxy/core/hosts': [...core('threads', 'transports'), 'lib/hosts'],
  'proxy/core/client': core('threads', 'transports', 'store', 'auth', 'hosts'),
  'proxy/core/reader': core('threads', 'store'),
  'proxy/core/servers': core('threads', 'config', 'transports', 'store', 'auth', 'client', 'watch'),
  'proxy/core/http': core('threads', 'store', 'reader', 'servers'),
  'proxy/core/cli': core('threads', 'config', 'transports', 'store', 'client', 'reader', 'servers'),
  'proxy/core': LIB_CORE,
  'proxy/agent': [...PROXY_CORE, 'lib/diff', 'lib/suite', 'proxy/diff', 'proxy/hosts', 'proxy/suite'],
  'proxy/check': [...PROXY_CORE, 'lib/hosts', 'proxy/hosts'],
  'proxy/drafts': [...PROXY_CORE, 'proxy/playground'],
  'proxy/suite': [...PROXY_CORE, 'lib/suite', 'proxy/recordings', 'proxy/events'],
  'proxy/report': [...PROXY_CORE, 'lib/report', 'proxy/hosts', 'proxy/recordings'],
  'proxy/recordings': [...PROXY_CORE, 'lib/search', 'proxy/search'],
  'proxy/load': [...PROXY_CORE, 'lib/explore', 'proxy/explore', 'proxy/calls'],
  'proxy/tap': [...PROXY_CORE, 'lib/tap', 'lib/traffic', 'proxy/recordings'],
  'proxy/*': [...PROXY_CORE, 'lib/{feature}'],
  proxy: LIB_CORE,

  'components/ui': page(),
  'components/editor': page('ui'),
  'components/status': page('ui'),
  'components/viewer': page('ui'),
  'components/form': page('ui', 'editor'),
  'components/findings': page('ui', 'viewer'),
  'components/auth': page('ui', 'status', 'viewer'),
  'components/result': page('ui', 'status', 'viewer', 'findings', 'auth'),
  'components/servers': [...PAGE_CORE, 'components/auth'],
  'components/catalog': [...PAGE_CORE, 'components/findings', 'components/explore'],
  'components/inputs': [...PAGE_CORE, 'lib/playground', 'components/playground'],
  'components/recordings': [...PAGE_CORE, 'lib/traffic', 'lib/search'],
  'components/traffic': [...PAGE_CORE, 'lib/traffic', 'components/findings', 'components/servers'],
  'components/playground': [
    ...PAGE_CORE,
    'lib/playground',
    'components/findings',
    'components/servers',
    'components/traffic',
  ],
  'components/suites': [...PAGE_CORE, 'lib/suite', 'components/servers', 'components/traffic'],
  'components/diff': [...PAGE_CORE, 'lib/diff', 'components/servers', 'components/recordings'],
  'components/tap': [...PAGE_CORE, 'lib/tap', 'components/recordings'],
  'components/shell': [...PAGE_CORE, 'components/features.ts', 'components/servers', 'components/traffic'],
  'components/*': [...PAGE_CORE, 'components/catalog', 'components/servers', 'lib/{feature}'],
  components: page(),
  pages: ['components', 'components/shell'],
};
