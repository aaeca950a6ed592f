import { actionRoutes, type Routes } from '@/lib/api/router';
import { isSameServer } from '@/lib/config/identity';
import { reportInputs } from '@/lib/report/api';
import { readView, type Services } from '@/proxy/core/http/services';

export const reportActions = ({ store, reader, registry }: Services): Routes =>
  actionRoutes(reportInputs, {
    async 'report/write'(choice) {
      const [info] = (await readView(reader, 'recordings', { ids: [choice.recording] })).recordings;
      const config = registry.list().find(({ identity }) => isSameServer(identity, info));
      const { maskKeys, maskPatterns } = store.settings;
      return readView(reader, 'report/text', { ...choice, config, maskKeys, maskPatterns });
    },
  });
