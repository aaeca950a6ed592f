import { useMutation } from '@tanstack/react-query';
import { FileText } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { Definition, useDefinition } from '@/components/catalog/Definition';
import { ItemAbout } from '@/components/catalog/ItemAbout';
import { Button } from '@/components/ui/Button';
import { Empty } from '@/components/ui/Empty';
import { Loading } from '@/components/ui/Loading';
import { Notice } from '@/components/ui/Notice';
import { FillButton } from '@/components/ui/Pane';
import { ReportLink } from '@/components/ui/ReportLink';
import { Revealed } from '@/components/ui/Revealed';
import { Split } from '@/components/ui/Split';
import { Tabs } from '@/components/ui/Tabs';
import { act } from '@/lib/browser/api';
import type { ItemPaneProps } from '@/lib/browser/feature';
import { useView } from '@/lib/browser/queries';
import { navigate, useRoute } from '@/lib/browser/route';
import { useConnected } from '@/lib/browser/scope';
import type { SkillFile } from '@/lib/skills/api';
import { FileList } from './FileList';
import { FilePane } from './FilePane';

declare module '@/lib/browser/route' {
  interface Route {
    /** The URI of the selected file of a skill. */
    file?: string;
  }
}

/** One skill: its entry and its files, and beside them the selected file. No file is read until it is asked for. */
export default function SkillPane({ recording, entry }: ItemPaneProps): ReactNode {
  const server = useConnected();
  const { key: uri, nth } = entry;
  const { data, error } = useView('skills/skill', { recording, uri, nth });
  const { definition } = useDefinition(recording, data?.place);
  const [part, setPart] = useState<'files' | 'entry'>('files');
  const selectedUri = useRoute('file');
  const picked = useRef<string>(undefined);
  const [, setPicks] = useState(0);
  const work = useMutation({
    mutationFn: (name: 'skills/verify' | 'skills/refresh') => act(name, { server: server ?? '', uri }),
  });
  if (!data || (data.place && !definition)) return <Loading error={error} />;
  const { place, files, failure, isDynamic, isListed, hasChanged } = data;
  const selected = files.find((file) => file.uri === selectedUri);
  function pick(file: SkillFile): void {
    // A file that has a verdict is only shown. Its Read again button reads it again.
    picked.current = file.verification ? undefined : file.uri;
    setPicks((count) => count + 1);
    navigate({ file: file.uri, run: undefined });
  }
  function takePick(): boolean {
    const isPicked = picked.current === selectedUri;
    if (isPicked) picked.current = undefined;
    return isPicked;
  }

  return (
    <Split
      id="skill"
      stacks
      panes={[
        { size: '45%', min: 220, name: 'skill' },
        { min: 220, name: 'result' },
      ]}
    >
      <section aria-label="Skill" className="flex min-h-0 flex-1 flex-col">
        <div className="toolbar pr-1 pl-3">
          <h2 title={uri} className="wire min-w-0 flex-1 truncate font-semibold text-[13px]">
            <Revealed text={uri} />
          </h2>
          <FillButton />
        </div>
        <div className="max-h-2/5 shrink-0 space-y-1.5 overflow-auto pb-2">
          {place && <ItemAbout entry={entry} definition={definition} />}
          {!isListed && <Notice className="mx-3 mt-2">This skill is not in the list, which may be partial.</Notice>}
          {hasChanged && (
            <Notice tone="warn" className="mx-3">
              skills/get gave another entry than the list has. Files are checked against the newer one.
            </Notice>
          )}
          {isDynamic && <Notice className="mx-3">Its entry is dynamic, so it lists no files and no digests.</Notice>}
          {[failure, work.error?.message].map(
            (message, index) =>
              message && (
                <Notice key={index} tone="bad" className="mx-3">
                  <p>
                    <Revealed text={message} />{' '}
                    {message === failure && <ReportLink recording={recording} frame={data.frame} />}
                  </p>
                </Notice>
              ),
          )}
        </div>
        <div className="toolbar border-t pr-1 pl-1">
          {place && (
            <Tabs
              label="Parts of the skill"
              tabs={[
                { id: 'files', label: 'Files' },
                { id: 'entry', label: 'Entry' },
              ]}
              value={part}
              onChange={setPart}
            />
          )}
          <span className="flex-1" />
          <Button
            disabled={!server || work.isPending}
            title="Get the entry with skills/get, and list its folders if the server can. No file is read."
            onClick={() => work.mutate('skills/refresh')}
          >
            {place ? 'Refresh' : 'Get its entry'}
          </Button>
          {place && (
            <Button
              disabled={!server || work.isPending}
              title="Refresh, then read every file and check it against the entry"
              onClick={() => work.mutate('skills/verify')}
            >
              {work.isPending && work.variables === 'skills/verify' ? 'Verifying…' : 'Verify all'}
            </Button>
          )}
        </div>
        {part === 'entry' && place && definition ? (
          <Definition place={place} definition={definition} />
        ) : (
          <div className="min-h-0 flex-1 overflow-auto">
            <FileList files={files} selected={selected} onPick={pick} />
          </div>
        )}
      </section>
      {selected ? (
        <FilePane key={selected.uri} recording={recording} file={selected} takePick={takePick} />
      ) : (
        <Empty icon={FileText} title="Pick a file">
          {server && 'It is read then, and checked against the entry.'}
        </Empty>
      )}
    </Split>
  );
}
