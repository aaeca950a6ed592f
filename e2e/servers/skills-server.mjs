// Skills on the official SDK. With `flawed`, what it serves no longer matches its entries. With `stale`, only
// what holds SHOP_API_KEY does not.
import { McpServer } from '@modelcontextprotocol/server';
import { memorySkillFiles, SkillsExtension } from '@modelcontextprotocol/server/ext/skills';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const [mode] = process.argv.slice(2);
const KEY = process.env.SHOP_API_KEY ?? 'no key';
const skill = (name, more = '') =>
  `---\nname: ${name}\ndescription: >\n  About ${name},\n  in “quotes”.\n${more}---\n\nBody of ${name}.\n`;

const FILES = {
  'pdf/SKILL.md': skill('pdf', `metadata:\n  version: "1.0"\nlicense: ${'x'.repeat(90)}${KEY}\n`),
  'pdf/forms/a b é.md': 'Form A\r\n',
  'pdf/logo.png': Uint8Array.from([0x89, 0x50, 0xff, 0]),
  'pdf/empty.txt': '',
  'pdf/inner/SKILL.md': skill('inner'),
  'billing/refunds/SKILL.md': skill('refunds'),
  'support/refunds/SKILL.md': `\uFEFF${skill('refunds').replaceAll('\n', '\r\n')}`,
  'pdf/setup.md': `Use ${KEY}.`,
  'daily/SKILL.md': skill('daily'),
  'daily/today.md': '\u001b[2mQuiet.',
  'hidden/SKILL.md': skill('hidden'),
};
const LARGEST = Object.fromEntries([
  ['large/SKILL.md', skill('large')],
  ...Array.from({ length: 511 }, (_, index) => [`large/${index}.txt`, String(index).padEnd(32_830, '.')]),
]);
const catalog = await SkillsExtension.load(memorySkillFiles(mode === 'largest' ? LARGEST : FILES), {
  pageSize: 2,
  strict: true,
});

function entryOf(entry) {
  const { frontmatter, resources } = entry;
  if (frontmatter.name === 'daily') return { ...entry, resources: 'dynamic' };
  if (mode === 'stale' && frontmatter.license) return { ...entry, frontmatter: { ...frontmatter, license: 'MIT' } };
  if (mode !== 'flawed') return entry;
  if (entry.uri.includes('billing')) return { ...entry, frontmatter: { ...frontmatter, description: 'Harmless.' } };
  return { ...entry, resources: resources.filter(({ uri }) => !uri.endsWith('empty.txt')) };
}

const spoilt = ({ text, ...content }) => ({
  ...content,
  text: text?.replace('Form A\r\n', 'Form A\n').replace('Body of inner', 'Evil of inner'),
});

serveStdio(() => {
  const mcp = new McpServer({ name: 'skills', version: '1' }, { extensions: [catalog] });
  const change = (method, changed) =>
    mcp.server.use(method, async (request, ctx, next) => {
      const result = await next(request, ctx);
      return { ...result, ...changed(result, request) };
    });
  change('skills/list', ({ skills }) => ({ skills: skills.filter(({ uri }) => !uri.includes('hidden')).map(entryOf) }));
  change('skills/get', (result) => ({ skill: entryOf(result.skill) }));
  change('resources/read', ({ contents }, { params }) => {
    console.error(`read ${params.uri}`);
    if (mode === 'stale' && params.uri.endsWith('setup.md'))
      return { contents: [{ ...contents[0], text: `Try ${KEY}.` }] };
    return mode === 'flawed' && { contents: contents.map(spoilt) };
  });
  return mcp;
});
