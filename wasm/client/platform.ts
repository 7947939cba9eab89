// What the client needs from Node or from a browser.
import type { ReadFolder } from './parts.ts';
import type { FromWorker, SharedFile, ToWorker } from './protocol.ts';

export interface Thread {
  post(message: ToWorker, transfer?: MessagePort[]): void;
  /** Says whether this thread keeps the process from exiting. */
  keepAlive(on: boolean): void;
  terminate(): Promise<unknown> | undefined;
}

/** Nobody else opens it until it is released, or this process or page ends. */
export interface LockedDataDir {
  /** As a worker's `openStored` takes it. */
  file: string;
  release(): Promise<void>;
}

export interface Platform {
  compileEngine(): Promise<WebAssembly.Module>;
  /** Of the time zones' rules, which a worker reads when it first needs them. */
  timeZonesUrl(): string;
  /** Of the module that decodes Parquet and Arrow, which a worker imports. */
  decodersUrl(): string;
  /** A thread that ends or fails to start is reported as a crash. */
  startThread(onMessage: (message: FromWorker) => void): Thread;
  /** Puts a file into a form that workers can read synchronously. */
  shareFile(file: Blob): Promise<SharedFile>;
  releaseFile(file: SharedFile): void;
  openPath(path: string): Promise<Blob>;
  /** Fails with 55006 if another keeps it for LOCK_WAIT_MS. */
  lockDataDir(dataDir: string): Promise<LockedDataDir>;
  // A browser has no paths, and so neither of these.
  readFolder?: ReadFolder;
  writePath?(path: string, file: Blob): Promise<void>;
}
