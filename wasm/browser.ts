// The package's entry point in a browser.
import type { ConnectArguments } from './client/connect_options.ts';
import { Database } from './client/database.ts';
import { SqlError } from './client/errors.ts';
import type { Platform } from './client/platform.ts';
import { lockDataDir } from './data_dir/browser_lock.ts';

export * from './client/public.ts';
export { deleteStored, storedBytes } from './data_dir/browser_lock.ts';

let engine: Promise<WebAssembly.Module> | undefined;
let script: string | undefined;

/**
 * A Chromium that has just started holds 500 MB of Blobs, and any more are unreadable. It works out its
 * real limits at leisure, or when a Blob is first made from a stream.
 */
const raiseBlobLimits = () => new Response(new Blob([' ']).stream()).blob().catch(() => {});

async function download(): Promise<WebAssembly.Module> {
  const url = new URL('./engine.wasm', import.meta.url);
  const [response] = await Promise.all([fetch(url), raiseBlobLimits()]);
  if (!response.ok) throw new Error(`${url} gave HTTP status ${response.status}`);
  // Streaming compilation would refuse a host that sends the wrong content type.
  return WebAssembly.compile(await response.arrayBuffer());
}

/** A worker must come from the page's origin, so one from elsewhere is imported by a blob. */
function workerScript(): string {
  const url = new URL('./worker.js', import.meta.url);
  if (url.origin === globalThis.origin) return url.href;
  const source = `import ${JSON.stringify(url.href)};`;
  return URL.createObjectURL(new Blob([source], { type: 'text/javascript' }));
}

const platform: Platform = {
  compileEngine() {
    engine ??= download().catch((error) => {
      engine = undefined;
      throw error;
    });
    return engine;
  },

  timeZonesUrl: () => new URL('./tzdata.txt', import.meta.url).href,

  decodersUrl: () => new URL('./columns.js', import.meta.url).href,

  startThread(onMessage) {
    script ??= workerScript();
    const name = `hotshard-${crypto.getRandomValues(new BigUint64Array(1))[0]}`;
    const worker = new Worker(script, { type: 'module', name });
    worker.onmessage = ({ data }) => onMessage(data);
    // A worker that is ended sends no event, but lets go of the lock that it took at its start.
    const reportEnd = () => onMessage({ kind: 'crash', reason: 'the worker was ended' });
    const awaitEnd = () => navigator.locks?.request(name, reportEnd).catch(() => {});
    worker.addEventListener('message', awaitEnd, { once: true });
    worker.onerror = ({ message }) =>
      onMessage({ kind: 'crash', reason: message || 'worker.js could not be loaded' });
    return {
      post: (message, transfer = []) => worker.postMessage(message, transfer),
      keepAlive() {},
      terminate: () => void worker.terminate(),
    };
  },

  shareFile: async (file) => file,
  releaseFile() {},
  lockDataDir,

  async openPath() {
    throw new SqlError({ code: '0A000', message: 'a browser cannot open a path: pass a Blob' });
  },
};

/** Starts a leader and its nodes as Web Workers, with one database. */
export const connect = (...given: ConnectArguments): Promise<Database> =>
  Database.connect(platform, ...given);
