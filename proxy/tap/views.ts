import { type Routes, viewRoutes } from '@/lib/api/router';
import { tapViewInputs } from '@/lib/tap/api';
import { compareSides } from '@/lib/tap/compare/rows';
import { actingIn, type Side, sideOf } from '@/lib/tap/compare/side';
import { tappedServerOf } from '@/lib/tap/tapped-server';
import type { OpenRecordings } from '@/proxy/core/reader/open-recordings';
import { recordingInfo } from '@/proxy/core/store/recordings';
import { storedCandidatesFor } from './candidates';

export const tapViews = (recordings: OpenRecordings): Routes =>
  viewRoutes(tapViewInputs, {
    'taps/server'({ recording: id }) {
      const recording = recordings.open(id);
      const { target, server, reach } = recording.info;
      return { ...tappedServerOf(recording), target, server, reach };
    },
    'taps/compare'({ recordings: [tapped = '', own] }) {
      const read = (id: string): Side => sideOf(recordings.open(id), recordings.open(id).info.target);
      const acting = own === undefined ? undefined : actingIn(recordings.open(own));
      return { rows: compareSides(read(tapped), own === undefined ? undefined : read(own)), acting };
    },
    'taps/candidates': ({ tapped }) => ({
      candidates: storedCandidatesFor(recordings.db, recordingInfo(recordings.db, tapped)),
    }),
    'taps/acting': ({ recordings: ids }) => Object.fromEntries(ids.map((id) => [id, actingIn(recordings.open(id))])),
  });
