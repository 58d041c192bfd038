import { resolveObjectURL } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { createThreadWorker } from './thread-worker.ts';

/** Defines the globals of a web worker's scope. */
const WORKER_PRELUDE = `
const { parentPort } = require('node:worker_threads');
globalThis.self = globalThis;
globalThis.postMessage = (message, transfer) => parentPort.postMessage(message, transfer);
parentPort.on('message', (data) => globalThis.onmessage({ data }));
`;

/** A worker created from a `blob:` URL, as DRACOLoader creates them. */
class BlobWorker {
  onmessage?: (event: MessageEvent) => void;
  private readonly worker: Promise<Worker>;

  constructor(url: string) {
    this.worker = (resolveObjectURL(url) as Blob).text().then((script) => {
      const worker = createThreadWorker(WORKER_PRELUDE + script, { eval: true });
      worker.onmessage = (event) => this.onmessage?.(event);
      worker.addEventListener('error', ({ message }) => {
        throw new Error(`Parka: the Draco decoder failed: ${message}`);
      });
      return worker;
    });
  }

  async postMessage(message: unknown): Promise<void> {
    (await this.worker).postMessage(message);
  }

  async terminate(): Promise<void> {
    (await this.worker).terminate();
  }
}

const nativeFetch = fetch;

/** Defines the globals that three's loaders need, so that they produce the same objects here as in a browser. */
export function installBrowserGlobals(): void {
  Object.assign(globalThis, {
    self: globalThis,
    window: globalThis,
    Worker: BlobWorker,
    ProgressEvent: class extends Event {},
    async fetch(request: Request) {
      return request.url.startsWith('file:')
        ? new Response(await readFile(new URL(request.url)))
        : nativeFetch(request);
    },
  });
}
