import { release } from 'node:os';
import { HOST_NAMES, type HostId } from '@/lib/config/host-ids';
import type { ServerConfig } from '@/lib/config/server';
import type { Report, ReportChoice } from '@/lib/report/api';
import { writeReport } from '@/lib/report/report';
import type { Finding } from '@/lib/rules/finding';
import { worstFirst } from '@/lib/rules/severity';
import type { MaskRules } from '@/lib/secrets/own-rules';
import type { Source } from '@/lib/views/source';
import type { OpenRecordings } from '@/proxy/core/reader/open-recordings';
import { isInherited as inheritsAlways, NETWORK_VARIABLE } from '@/proxy/core/transports/system/environment';

async function findingsOfHost(
  source: Source,
  host: HostId,
  serverName: string,
  { frame, position }: ReportChoice,
): Promise<Finding[]> {
  const { hostFindings } = await import('@/proxy/hosts/findings');
  const row = frame && source.timeline.root.get(frame);
  const { findings } = hostFindings(source, host, serverName, ({ seq, path }) =>
    position ? seq === frame && path.join() === position.join() : !row || source.timeline.root.get(seq) === row,
  );
  if (findings.length === 0)
    throw new Error(
      `${HOST_NAMES[host]} is not known to change anything ${frame ? `in frame ${frame}` : 'in the recording'}.`,
    );
  return worstFirst(findings);
}

/** `config` must have its configured secrets masked already. */
export async function maskedReport(
  recordings: OpenRecordings,
  own: Finding[],
  { config, ...choice }: ReportChoice & MaskRules & { config?: ServerConfig },
): Promise<Report> {
  const source = await recordings.whole(choice.recording);
  const serverName = choice.serverName?.trim() || source.info.name;
  const findings = choice.host ? await findingsOfHost(source, choice.host, serverName, choice) : own;
  const masking = recordings.redactor(choice);
  await masking.learn(source.id, JSON.stringify(config ?? {}));
  const platform = `Node ${process.versions.node}, ${process.platform} ${release()} ${process.arch}`;
  const isInherited = (name: string): boolean =>
    inheritsAlways(name) || (NETWORK_VARIABLE.test(name) && name in process.env);
  const mask = (text: string): string => masking.text(text);
  const markdown = writeReport(
    { source, info: source.info, findings, config, platform, isInherited, mask },
    { ...choice, serverName },
  );
  return { markdown, masked: masking.redactor.tally.list };
}
