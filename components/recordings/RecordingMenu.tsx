import { type ReactNode, useState } from 'react';
import { Menu } from '@/components/ui/Menu';
import type { RecordingInfo } from '@/lib/recording/info';
import { CHANGES, type RecordingChange } from './changes';

export function RecordingMenu({ info }: { info: RecordingInfo }): ReactNode {
  const [change, setChange] = useState<RecordingChange>();
  return (
    <>
      <Menu
        label="More for this recording"
        items={CHANGES.map((each) => ({ label: each.label, icon: each.icon, onSelect: () => setChange(each) }))}
      />
      {change && <change.Dialog info={info} onClose={() => setChange(undefined)} />}
    </>
  );
}
