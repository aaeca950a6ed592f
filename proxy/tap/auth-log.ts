import { AuthLog } from '@/proxy/core/auth/auth-log';
import type { TappedConnection } from './tapped-connection';

/** Records the steps of OAuth in a tapped connection. */
export const authLogOf = ({ recorder, connection }: TappedConnection): AuthLog =>
  new AuthLog(
    {
      record: (draft) => recorder.record(draft) ?? 0,
      protect: (sure, probable) => recorder.protect(sure, probable),
      spellings: [],
      pressure: undefined,
    },
    () => connection,
  );
