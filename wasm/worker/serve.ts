// A worker's event loop: it hands messages to the engine, and runs its slices in between.
import {
  CLIENT,
  type Command,
  type FromWorker,
  type Outcome,
  type SharedFile,
  type ToWorker,
} from '../client/protocol.ts';
import { Buffers } from './buffers.ts';
import { nowMs } from './clock.ts';
import { ColumnFiles } from './column_files.ts';
import { Engine } from './engine.ts';
import type { Environment } from './environment.ts';
import { Volumes } from './volumes.ts';

/** A longer delay overflows setTimeout, which then fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

class Server {
  readonly #client: MessagePort;
  readonly #environment: Environment;
  readonly #peers = new Map<number, MessagePort>();
  readonly #files = new Map<string, SharedFile>();
  readonly #buffers = new Buffers();
  readonly #columnFiles = new ColumnFiles();
  readonly #volumes: Volumes;
  /** They go together at the end of a slice, since waking the client costs more than a short query. */
  readonly #replies: ArrayBuffer[] = [];
  #engine?: Engine;
  #address = CLIENT;
  #commands = Promise.resolve();
  #timer?: ReturnType<typeof setTimeout>;
  #wakeMs = Number.POSITIVE_INFINITY;
  #scheduled = false;

  constructor(client: MessagePort, environment: Environment) {
    this.#client = client;
    this.#environment = environment;
    this.#volumes = new Volumes(environment);
  }

  onClientMessage(message: ToWorker): void {
    if (typeof message === 'string') {
      this.#deliver(CLIENT, new TextEncoder().encode(message));
      return;
    }
    this.#commands = this.#commands
      .then(() => this.#obey(message))
      .then(
        (outcome) => this.#report({ ...outcome, kind: 'done' }),
        (error) => this.#crash(error),
      );
  }

  async #obey(command: Command): Promise<Partial<Outcome>> {
    if ('volume' in command) return this.#volumes.obey(command);
    if (command.kind === 'decoders') return this.#columnFiles.loadDecoders(command.url);
    if (command.kind === 'start') {
      this.#address = command.address;
      this.#engine = new Engine(command.module, command.address, {
        environment: this.#environment,
        spill: await this.#environment.openSpill(),
        columnFiles: this.#columnFiles,
        findVolume: (number) => this.#volumes.get(number),
        findFile: (name) => this.#files.get(name) ?? name,
        readTimeZones: () => this.#environment.readTimeZones(command.timeZonesUrl),
        allocate: (to, size) => (to === CLIENT ? new Uint8Array(size) : this.#buffers.take(size)),
        send: (to, message) => this.#send(to, message),
        peek: (from) => this.#peek(from),
        wakeAt: (timeMs) => this.#wakeAt(timeMs),
      });
    } else if (command.kind === 'peer') {
      const { address, port } = command;
      this.#peers.get(address)?.close();
      this.#peers.set(address, port);
      port.onmessage = ({ data }) => {
        if (data instanceof ArrayBuffer) return this.#buffers.takeBack(data);
        this.#deliver(address, data);
        this.#buffers.keep(data, port);
      };
    } else if (command.file === undefined) {
      this.#files.delete(command.name);
    } else {
      this.#files.set(command.name, command.file);
    }
    return {};
  }

  #send(to: number, message: Uint8Array<ArrayBuffer>): void {
    if (to === this.#address) queueMicrotask(() => this.#deliver(to, message));
    else if (to === CLIENT) this.#replies.push(message.buffer);
    else this.#peers.get(to)?.postMessage(message, [message.buffer]);
  }

  #flush(): void {
    if (this.#replies.length === 0) return;
    const replies = this.#replies.splice(0);
    this.#client.postMessage(replies, replies);
  }

  #peek(from: number): Uint8Array | undefined {
    // The engine looks only in a slice that is running long.
    this.#flush();
    const port = from === CLIENT ? this.#client : this.#peers.get(from);
    const data = port && this.#environment.takeWaiting?.(port);
    if (!port || data === undefined) return undefined;
    // This comes after the slice, and before the port's next message.
    queueMicrotask(() => port.onmessage?.({ data } as MessageEvent));
    if (data instanceof Uint8Array) return data;
    return typeof data === 'string' ? new TextEncoder().encode(data) : this.#peek(from);
  }

  #deliver(from: number, message: Uint8Array): void {
    try {
      this.#engine?.receive(from, message);
      this.#flush();
      this.#schedule();
    } catch (error) {
      this.#crash(error);
    }
  }

  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    this.#environment.defer(this.#runSlice);
  }

  readonly #runSlice = (): void => {
    this.#scheduled = false;
    try {
      if (this.#engine?.runSlice()) this.#schedule();
      this.#flush();
    } catch (error) {
      this.#crash(error);
    }
  };

  #wakeAt(timeMs: number): void {
    if (timeMs === this.#wakeMs) return;
    this.#wakeMs = timeMs;
    clearTimeout(this.#timer);
    const delayMs = Math.min(Math.max(Math.ceil(timeMs - nowMs()), 0), LONGEST_TIMER_MS);
    this.#timer = setTimeout(() => {
      this.#wakeMs = Number.NaN;
      // A timer may fire a little early.
      if (nowMs() < timeMs) this.#wakeAt(timeMs);
      else this.#schedule();
    }, delayMs);
  }

  /** After a trap the engine's state cannot be trusted, so it is never entered again. */
  #crash(error: unknown): void {
    this.#engine = undefined;
    const reason =
      error instanceof Error ? (error.stack ?? error.message) : 'uncaught C++ exception';
    this.#report({ kind: 'crash', reason });
  }

  #report(message: FromWorker): void {
    this.#flush();
    this.#client.postMessage(message);
  }
}

export function serve(client: MessagePort, environment: Environment): void {
  const server = new Server(client, environment);
  client.onmessage = ({ data }) => server.onClientMessage(data);
}
