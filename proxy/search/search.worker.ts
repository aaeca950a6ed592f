import { workerData } from 'node:worker_threads';
import { Database } from '@/proxy/core/store/database';
import { serve } from '@/proxy/core/threads/thread';
import { Searcher } from './searcher';

serve(new Searcher(new Database(workerData as string)));
