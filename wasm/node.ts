// The package's entry point under Node.
import { closeSync, createWriteStream, openAsBlob } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { Worker } from 'node:worker_threads';
import type { ConnectArguments } from './client/connect_options.ts';
import { Database, type ServingPlatform } from './client/database.ts';
import { lockDataDir } from './data_dir/node_lock.ts';
import { listen } from './server/server.ts';
import { openUnnamedFile, readFolder, regularFileSize, writePath } from './worker/node_files.ts';

export * from './client/public.ts';

let engine: Promise<WebAssembly.Module> | undefined;

const platform: ServingPlatform = {
  compileEngine() {
    engine ??= readFile(new URL('./engine.wasm', import.meta.url)).then(WebAssembly.compile);
    return engine;
  },

  timeZonesUrl: () => new URL('./tzdata.txt', import.meta.url).href,

  decodersUrl: () => new URL('./columns.js', import.meta.url).href,

  startThread(onMessage) {
    // Over a long run V8 would grow each worker's young generation to over 30 MB.
    const worker = new Worker(new URL('./node-worker.cjs', import.meta.url), {
      resourceLimits: { maxYoungGenerationSizeMb: 3 },
    });
    worker.on('message', (message) => {
      if (message.kind === 'crash' && process.env.HOTSHARD_DEBUG) console.error(message.reason);
      onMessage(message);
    });
    worker.on('error', (error) => onMessage({ kind: 'crash', reason: String(error) }));
    worker.on('exit', (code) => onMessage({ kind: 'crash', reason: `exit code ${code}` }));
    return {
      post: (message, transfer) => worker.postMessage(message, transfer as never),
      keepAlive: (on) => (on ? worker.ref() : worker.unref()),
      terminate() {
        // An idle worker must keep the process alive until it has ended, or close() never resolves.
        worker.ref();
        worker.unref = () => {};
        return worker.terminate();
      },
    };
  },

  async shareFile(file) {
    const fd = openUnnamedFile();
    const output = createWriteStream('', { fd, autoClose: false });
    await pipeline(file.stream(), output);
    return fd;
  },

  releaseFile: (fd) => closeSync(fd as number),

  openPath(path) {
    regularFileSize(path);
    return openAsBlob(path);
  },

  listen,
  lockDataDir,
  readFolder,
  writePath,
};

/** Starts a leader and its nodes as worker threads, with one database. */
export const connect = (...given: ConnectArguments): Promise<Database> =>
  Database.connect(platform, ...given);
