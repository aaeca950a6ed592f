import { workerData } from 'node:worker_threads';
import { Database } from '@/proxy/core/store/database';
import { lowerPriority } from '@/proxy/core/threads/priority';
import { serve } from '@/proxy/core/threads/thread';
import { OpenRecordings } from './open-recordings';

lowerPriority();

const api = {
  async index(id: string): Promise<void> {
    const recordings = new OpenRecordings(new Database(workerData as string), () => {});
    await recordings.whole(id);
    recordings.saveIndexes();
  },
};

export type IndexerApi = typeof api;
serve(api);
