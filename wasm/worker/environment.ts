// What a worker needs from Node or from a browser. A failure is thrown as a SqlError.
import type { SharedFile } from '../client/protocol.ts';

export interface Spill {
  /** In the order of SpillMedium in engine/base/host.h. */
  medium: 'file' | 'opfs' | 'memory';
  write(offset: number, bytes: Uint8Array): void;
  read(offset: number, into: Uint8Array): void;
  clear(): void;
}

/** As Volume in engine/base/volume.h. */
export interface Volume {
  size(): number;
  read(offset: number, into: Uint8Array): number;
  write(offset: number, bytes: Uint8Array): void;
  sync(): void;
  truncate(size: number): void;
  /** One in memory gives what it held. */
  close(): Blob | undefined;
}

/** A file that the client has added, or else a name. */
export type FileSource = SharedFile | string;

export interface Environment {
  /** Calls `task` soon, after the messages that are waiting on any port. */
  defer(task: () => void): void;
  /** Takes a waiting message off a port without returning to the event loop. Browsers cannot. */
  takeWaiting?(port: MessagePort): unknown;
  readTimeZones(url: string): Uint8Array;
  openSpill(): Promise<Spill>;
  /** The file of a dataDir, which is made if it is missing. */
  openStored(file: string): Promise<Volume>;
  fileSize(file: FileSource): number;
  readFile(file: FileSource, offset: number, into: Uint8Array): number;
  /** A write at offset 0 creates or empties the file. */
  writeFile(name: string, offset: number, bytes: Uint8Array): void;
}
