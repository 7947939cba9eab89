// One client's socket, as messages in and bytes out. Neither direction holds much: it stops reading
// while messages wait, and tells its user when to stop writing.
import type { Socket } from 'node:net';
import { type SecureContext, TLSSocket } from 'node:tls';
import { violation } from './bytes.ts';
import { type Frame, Framer } from './frontend.ts';

const READ_AHEAD_BYTES = 2 ** 20;
const WRITE_BYTES = 64 * 1024;
/** For a client to read why it is being closed. */
const LINGER_MS = 1000;

export class Link {
  readonly framer = new Framer();
  isClosed = false;
  /** When the client has gone, or `end` is called. */
  onClose?: () => void;
  #socket: Socket;
  readonly #frames: Frame[] = [];
  #output: Uint8Array[] = [];
  #outputBytes = 0;
  #onInput?: () => void;
  #onRoom: (() => void)[] = [];

  constructor(socket: Socket) {
    this.#socket = socket.setNoDelay(true).setKeepAlive(true, 30_000);
    this.#watch();
  }

  get isSecure(): boolean {
    return this.#socket instanceof TLSSocket;
  }

  get isCongested(): boolean {
    return this.#socket.writableNeedDrain && !this.isClosed;
  }

  get unreadBytes(): number {
    return this.#socket.writableLength;
  }

  startTls(secureContext: SecureContext): void {
    // Whoever is between the two could have added those.
    if (this.framer.size > 0) throw violation('received unencrypted data after SSL request');
    this.#socket.removeAllListeners('data').write('S');
    this.#socket = new TLSSocket(this.#socket, { isServer: true, secureContext });
    this.#watch();
  }

  /** A message that has arrived, with that many before it. Fails as Framer does. */
  peek(index = 0): Frame | undefined {
    while (this.#frames.length <= index) {
      const frame = this.framer.next();
      if (!frame) return undefined;
      this.#frames.push(frame);
    }
    return this.#frames[index];
  }

  /** The next message if it has arrived. */
  take(): Frame | undefined {
    return this.peek() && this.#frames.shift();
  }

  /** Nothing once the link is closed. Before it waits, it sends what has been written. */
  async read(): Promise<Frame | undefined> {
    while (!this.isClosed && !this.peek()) await this.input();
    return this.isClosed ? undefined : this.take();
  }

  /** Resolves when more bytes have come, or the link is closed. Only its last caller is told. */
  input(): Promise<void> {
    this.flush();
    this.#socket.resume();
    return new Promise((resolve) => {
      this.#onInput = resolve;
    });
  }

  write(bytes: Uint8Array): void {
    this.#output.push(bytes);
    this.#outputBytes += bytes.length;
    if (this.#outputBytes >= WRITE_BYTES) this.flush();
  }

  flush(): void {
    const [first, second] = this.#output;
    if (first && !this.isClosed) this.#socket.write(second ? Buffer.concat(this.#output) : first);
    this.#output = [];
    this.#outputBytes = 0;
  }

  /** Calls it once the client has read enough, or the link is closed. */
  whenRoom(callback: () => void): void {
    if (this.isCongested) this.#onRoom.push(callback);
    else callback();
  }

  end(last?: Uint8Array): void {
    if (this.isClosed) return;
    if (last) this.write(last);
    this.flush();
    const socket = this.#socket;
    // Unread input would reset the connection, and lose what was just written.
    socket.resume().end();
    setTimeout(() => socket.destroy(), LINGER_MS).unref();
    socket.unref();
    this.#close();
  }

  #watch(): void {
    const socket = this.#socket;
    socket.on('data', (chunk: Buffer) => {
      if (this.isClosed) return;
      this.framer.add(chunk);
      if (this.#onInput) this.#wakeReader();
      else if (this.framer.size > READ_AHEAD_BYTES) socket.pause();
    });
    socket.on('drain', () => this.#wakeWriters());
    socket.on('end', () => this.end());
    socket.on('close', () => this.#close());
    socket.on('error', () => socket.destroy());
  }

  #wakeReader(): void {
    const wake = this.#onInput;
    this.#onInput = undefined;
    wake?.();
  }

  #wakeWriters(): void {
    for (const wake of this.#onRoom.splice(0)) wake();
  }

  #close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.onClose?.();
    this.#wakeReader();
    this.#wakeWriters();
  }
}
