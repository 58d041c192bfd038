import { parentPort } from 'node:worker_threads';
import { type Endpoint, expose } from 'comlink';
import { workerApi } from '../workers/api.ts';

expose(workerApi, parentPort as unknown as Endpoint);
