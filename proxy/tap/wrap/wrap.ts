import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import { tableAt } from '@/lib/config/table';
import { tapWords } from '@/lib/config/tap-words';
import { configOfUrl, isWebSocket } from '@/lib/config/target';
import { Redactor } from '@/lib/secrets/redactor';
import type { TapSpans } from '@/lib/tap/spans';
import type { WrapPlan } from '@/lib/tap/wrap/api';
import type { Entry } from '@/lib/tap/wrap/config-text';
import { hunksOf } from '@/lib/tap/wrap/diff';
import { isWrappedCommand, obstacleTo, replaceUrl, unwrapCommand, wrapCommand } from '@/lib/tap/wrap/wrap-entry';
import { thisInstallation } from '../setup/entry';
import { flagsOf } from '../setup/span-flags';
import { startDetached } from '../setup/start-detached';
import { Backups, type Wrap } from './backups';
import { CHANGED, ConfigFile } from './config-file';
import { unusedAmong } from './unused';

const KEYED_TAP = /^(http|ws):\/\/127\.0\.0\.1:\d+\/[\da-f]{32}(\/|$)/;

const urlIn = ({ table, key = '' }: Entry): string => String(table[key]);

/** A login, a query or an unusual path can be a credential. */
function shownUrl(url: string): string {
  const { protocol, host, pathname, search, username } = new URL(url);
  const rest = /^\/(mcp|sse)?\/?$/.test(pathname) && !search && !username ? pathname : '/…';
  return `${protocol}//${host}${rest}`;
}

async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** One entry in a host's config file, which can be wrapped in a tap and unwrapped. */
export class EntryWrap {
  private readonly file: ConfigFile;
  private readonly entry: Entry;
  private readonly backups: Backups;
  private readonly wrap?: Wrap;

  constructor(
    private readonly home: string,
    path: string,
    label: string,
    private readonly spans?: TapSpans,
  ) {
    this.file = new ConfigFile(path);
    this.entry = this.file.config.entry(label);
    this.backups = new Backups(home);
    this.wrap = this.backups.find(this.file, this.entry);
  }

  /** What `apply` would write. It changes nothing. */
  async plan(): Promise<WrapPlan> {
    const { file, entry } = this;
    const { config } = file;
    this.refuseIfUnfit();
    const about = { path: file.path, host: config.host, seen: this.digest, notes: this.notes };
    if (!entry.isUrl) {
      const { splices } = wrapCommand(config, entry, this.tapWords);
      const redactor = new Redactor();
      return { ...about, hunks: hunksOf(config.text, splices, (text) => redactor.learnAndRedact(text)) };
    }
    const port = await freePort();
    const shown = shownUrl(urlIn(entry));
    const onTap = shown.replace(/^.*?\/\/[^/]*/, `${isWebSocket(shown) ? 'ws' : 'http'}://127.0.0.1:${port}`);
    const { splices } = replaceUrl(config, entry, onTap);
    const mask = (text: string): string => (text === splices[0]?.text ? text : `"${shown}"`);
    return { ...about, port, hunks: hunksOf(config.text, splices, mask) };
  }

  /** Writes what the plan showed, and returns the backup's path. */
  async apply({ seen, port }: Pick<WrapPlan, 'seen' | 'port'>): Promise<string> {
    const { file, entry, backups } = this;
    if (seen !== this.digest) throw new Error(`${file.path} ${CHANGED}`);
    this.refuseIfUnfit();
    const made = { ...backups.make(file, entry), spans: entry.isUrl ? this.spans : undefined };
    try {
      const url = entry.isUrl ? await this.startTap(urlIn(entry), port ?? 0, made) : undefined;
      const { text } = url ? replaceUrl(file.config, entry, url) : wrapCommand(file.config, entry, this.tapWords);
      backups.keep({ ...made, url });
      file.write(text);
    } catch (error) {
      backups.discard(made);
      throw error;
    }
    this.discardUnused();
    return backups.pathOf(made);
  }

  /** Takes the tap out of the file as it is now. A tap on a port ends once its backup is gone. */
  undo(): void {
    const { file, entry, wrap, backups } = this;
    if (!this.isWrapped) throw new Error(`"${entry.label}" is not wrapped in ${file.path}.`);
    const original = wrap && backups.originalOf(wrap, file);
    const { text } = entry.isUrl
      ? replaceUrl(file.config, entry, this.originalUrl, original)
      : unwrapCommand(file.config, entry, original);
    if (wrap) backups.noteUse(wrap, file);
    file.write(text);
    this.discardUnused();
  }

  /** Starts the tap of a wrapped URL again, as after the computer was restarted. */
  async resume(): Promise<void> {
    const { wrap, entry } = this;
    if (!wrap?.url) throw new Error(`"${entry.label}" has no tap on a port.`);
    if (this.spans && !isDeepStrictEqual(flagsOf(this.spans), flagsOf(wrap.spans)))
      throw new Error(`"${entry.label}" was wrapped with other settings for spans. Unwrap it first.`);
    const url = await this.startTap(this.originalUrl, Number(new URL(wrap.url).port), wrap);
    if (url !== wrap.url) throw new Error('The key in the URL of this tap was replaced. Undo, and wrap it again.');
  }

  /**
   * Discards this entry's backup unless a copy of the entry needs it, and those of the file's commands that were
   * unwrapped by hand. Another URL's backup stays: its entry may have moved, and nothing else has the server's URL.
   */
  private discardUnused(): void {
    const { backups, file, wrap } = this;
    const wraps = backups.all.filter(
      ({ id, url, realPath }) => id === wrap?.id || (!url && realPath === file.realPath),
    );
    for (const each of unusedAmong(wraps, backups)) backups.discard(each);
  }

  private get tapWords(): string[] {
    return tapWords(thisInstallation(this.home), ...flagsOf(this.spans));
  }

  private get isWrapped(): boolean {
    return this.entry.isUrl ? this.wrap !== undefined : isWrappedCommand(this.entry);
  }

  private get originalUrl(): string {
    const original = this.wrap && this.backups.originalOf(this.wrap, this.file);
    if (!original) throw new Error("The backup that held the server's own URL is gone. Put that URL back by hand.");
    return urlIn(original.entry);
  }

  private get digest(): string {
    const what = JSON.stringify([this.file.realPath, this.entry.label, this.tapWords]);
    return createHash('sha256').update(what).update(this.file.bytes).digest('hex');
  }

  private get notes(): string[] {
    const { table, isUrl } = this.entry;
    if (isUrl)
      return [
        'Loupe starts a tap on that port, which runs until you undo. After a reboot, wrap it again to start it.',
        ...(this.spans ? [`The tap posts spans to ${new URL(this.spans.url).origin}.`] : []),
        ...(KEYED_TAP.test(urlIn(this.entry))
          ? [
              "This looks like a tap's URL, of which Loupe has no backup. If it is, put the server's own URL back first.",
            ]
          : []),
      ];
    const notes: string[] = [];
    if ('NODE_OPTIONS' in tableAt(table.env ?? table.envs ?? table.environment))
      notes.push('The tap runs on Node, so NODE_OPTIONS applies to it too. With --inspect, it takes the port first.');
    if (/[\\/]_npx[\\/]/.test(thisInstallation(this.home).cli))
      notes.push("This Loupe is in npx's cache. If that is cleared, the entry fails until you undo.");
    return notes;
  }

  private refuseIfUnfit(): void {
    const { entry, file } = this;
    const obstacle = this.isWrapped ? 'It is wrapped already.' : obstacleTo(entry, file.config);
    if (obstacle) throw new Error(`"${entry.label}" cannot be wrapped. ${obstacle}`);
    file.refuseIfReadOnly();
  }

  /** The host sends its own headers, so the tap gets the URL alone. */
  private async startTap(url: string, port: number, wrap: Wrap): Promise<string> {
    const config = { ...configOfUrl(url), name: this.entry.name };
    return (await startDetached({ config, port, spans: wrap.spans, whileExists: this.backups.pathOf(wrap) })).url;
  }
}
