// The least that an inspector with a page must do: relay a request, parse its answer, and paint one screen of it.
// It records and checks nothing. Its page has the test ids of Loupe's, so the benchmark drives both alike.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';

const SCREEN = 30;
const { command, args } = JSON.parse(readFileSync(process.argv[3], 'utf8')).mcpServers.load;
let server;
let answered;

function request(method, params) {
  server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })}\n`);
  return new Promise((resolve) => (answered = resolve));
}

async function connect() {
  server = spawn(command, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  createInterface(server.stdout).on('line', (line) => answered(JSON.parse(line).result));
  await request('initialize', { protocolVersion: '2025-11-25', capabilities: {} });
  const names = [];
  let page = {};
  do {
    page = await request('tools/list', { cursor: page.nextCursor });
    names.push(...page.tools.map(({ name }) => name));
  } while (page.nextCursor);
  return names;
}

async function call(params) {
  const { content, structuredContent } = await request('tools/call', params);
  return content[0].text + JSON.stringify(structuredContent?.rows.slice(0, SCREEN) ?? '');
}

const PAGE = `<!doctype html>
<button data-testid=connect id=connect>Connect</button>
<input data-pointer=/text id=text><input data-pointer=/rows id=rows><button data-testid=run id=run>Run</button>
<p data-testid=result data-status=ok id=result></p><div data-testid=tool-list id=list></div>
<script>
  const post = async (path, value) => (await fetch(path, { method: 'POST', body: JSON.stringify(value) })).json();
  let picked;
  connect.onclick = async () => {
    const names = await post('/connect', {});
    list.dataset.count = names.length;
    for (const name of names.slice(0, ${SCREEN})) {
      const row = Object.assign(document.createElement('div'), { textContent: name, onclick: () => (picked = name) });
      Object.assign(list.appendChild(row).dataset, { testid: 'tool', name });
    }
  };
  run.onclick = async () => {
    result.textContent = await post('/call', { name: picked, arguments: { text: text.value, rows: +rows.value } });
  };
</script>`;

const listener = createServer(async (incoming, response) => {
  if (incoming.method === 'GET') return response.setHeader('Content-Type', 'text/html').end(PAGE);
  const body = await json(incoming);
  response.end(JSON.stringify(await (incoming.url === '/connect' ? connect() : call(body))));
}).listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${listener.address().port}/#token=none`));
