import { type UseMutationResult, useMutation } from '@tanstack/react-query';
import { act } from '@/lib/browser/api';
import { refreshRecordings } from '@/lib/browser/queries';
import { routeValue, showSubject } from '@/lib/browser/route';

/**
 * Deletes recordings, and navigates away if the one on screen is among them. A server that is writing one connects
 * anew, since its next recording has to begin with a handshake.
 */
export const useRemoval = (): UseMutationResult<void, Error, string[]> =>
  useMutation({
    async mutationFn(recordings) {
      const { servers } = await act('servers', {});
      const writers = servers.filter(
        ({ recording = '', status }) =>
          recordings.includes(recording) && status !== 'disconnected' && status !== 'failed',
      );
      for (const { id } of writers) await act('servers/disconnect', { server: id });
      try {
        await act('recordings/remove', { recordings });
      } finally {
        for (const { id, approved } of writers) if (approved) await act('servers/connect', { server: id });
      }
      if (recordings.includes(routeValue('recording') ?? '')) showSubject({}, { replace: true });
      await refreshRecordings();
    },
  });
