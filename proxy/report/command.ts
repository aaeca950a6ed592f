import type { HostId } from '@/lib/config/host-ids';
import { isSameServer } from '@/lib/config/identity';
import type { RecordingInfo } from '@/lib/recording/info';
import { maskConfig } from '@/lib/secrets/configured';
import { print, reportMasked } from '@/proxy/core/cli/terminal';
import { type GivenRecording, givenRecording } from '@/proxy/core/reader/given-recording';
import { OpenRecordings } from '@/proxy/core/reader/open-recordings';
import { reviewRecording } from '@/proxy/core/reader/review-recording';
import { Database } from '@/proxy/core/store/database';
import { settingsIn } from '@/proxy/core/store/documents';
import { openHome } from '@/proxy/core/store/home';
import { identityOfSaved, savedIn } from '@/proxy/core/store/identity';
import { findRecording } from '@/proxy/core/store/recordings';
import { writeFile } from '@/proxy/recordings/commands';
import { maskedReport } from './masked-report';

export interface ReportOptions {
  output?: string;
  frame?: number;
  rule?: string;
  host?: HostId;
  serverName?: string;
  unmask?: string[];
}

function newest(home: string): Pick<GivenRecording, 'store' | 'info'> {
  const info: RecordingInfo | undefined = findRecording(new Database(home), undefined);
  if (!info) throw new Error('There are no recordings yet.');
  return { store: home, info };
}

export async function report(
  given: string | undefined,
  { output, frame, rule, host, serverName, unmask = [] }: ReportOptions,
): Promise<void> {
  const home = openHome();
  const { store, info } = given === undefined ? newest(home) : await givenRecording(home, given);
  const { maskKeys, maskPatterns } = settingsIn(home).read();
  const saved = savedIn(home).servers.find((server) => isSameServer(identityOfSaved(home, server), info));
  const { findings } = (await reviewRecording(info.id, { home, store }))(Number.POSITIVE_INFINITY);
  const { markdown, masked } = await maskedReport(new OpenRecordings(new Database(store), () => {}), findings, {
    recording: info.id,
    frame,
    rule,
    host,
    serverName,
    shell: process.platform === 'win32' ? 'powershell' : 'posix',
    config: saved && maskConfig(saved.config),
    unmask,
    maskKeys,
    maskPatterns,
  });
  if (output) await writeFile(output, [markdown]);
  else print(markdown.trimEnd());
  reportMasked(masked);
}
