// One leader and up to 16 node workers. This starts and connects them, gives each the added files,
// and replaces any that dies.
import { closed, SqlError } from './errors.ts';
import type { FileStore } from './file_store.ts';
import type { Platform } from './platform.ts';
import type { Command, Outcome, Reply, Request, SharedFile, Signal } from './protocol.ts';
import { LEADER } from './protocol.ts';
import { parseReply } from './replies.ts';
import { WorkerHandle } from './worker_handle.ts';

/** After this many failed starts in a row, a worker is replaced only when a call asks for it. */
const MOST_FAILED_STARTS = 3;

export const startFailure = (reason: string) =>
  new SqlError({ code: '08001', message: `could not start the workers: ${reason}` });

export abstract class Workers implements FileStore {
  readonly platform: Platform;
  /** Counts the leaders started. */
  generation = 0;
  protected isClosed = false;
  readonly #workers = new Map<number, WorkerHandle>();
  readonly #files = new Map<string, { file: Blob; shared: SharedFile }>();
  readonly #written = new Map<string, Blob[]>();
  #changes: Promise<unknown> = Promise.resolve();
  #holds = 0;
  #failedStarts = 0;

  constructor(platform: Platform) {
    this.platform = platform;
  }

  protected abstract receive(reply: Reply): void;
  /** With `isFinal`, no other is started until `tryAgain`. */
  protected abstract loseLeader(reason: string, isFinal: boolean): void;
  /** A new leader has been connected to the nodes of one that died. */
  protected abstract takeOver(nodes: number): Promise<void>;

  /** Starts whichever of the leader and the first `nodes` nodes is missing, and any that is dead. */
  ensure(nodes: number): Promise<void> {
    return this.#change(async () => {
      const length = Math.max(nodes + 1, this.#workers.size);
      const wanted = Array.from({ length }, (_, index) => index + LEADER);
      const missing = wanted.filter((address) => !this.#living().has(address));
      if (missing.length === 0) return;
      this.#failedStarts++;
      await this.#start(missing);
      this.#failedStarts = 0;
    });
  }

  setFile(name: string, file?: Blob): Promise<void> {
    return this.#change(async () => {
      const shared = file && (await this.platform.shareFile(file));
      const previous = this.#files.get(name);
      if (file && shared !== undefined) this.#files.set(name, { file, shared });
      else this.#files.delete(name);
      const workers = [...this.#living().values()];
      await Promise.all(workers.map((w) => w.command({ kind: 'file', name, file: shared })));
      if (previous) this.platform.releaseFile(previous.shared);
    });
  }

  loadDecoders(): Promise<void> {
    return this.#change(async () => {
      const command = { kind: 'decoders', url: this.platform.decodersUrl() } as const;
      const workers = [...this.#living().values()];
      const outcomes = await Promise.all(workers.map((worker) => worker.command(command)));
      const error = outcomes.find((outcome) => outcome?.error)?.error;
      if (error) throw new SqlError(error);
    });
  }

  addedFile(name: string): Blob | undefined {
    return this.#files.get(name)?.file;
  }

  addedNames(): string[] {
    return [...this.#files.keys()];
  }

  async saveFile(name: string, file: Blob): Promise<void> {
    if (this.platform.writePath) await this.platform.writePath(name, file);
    else this.#written.set(name, [file]);
  }

  takeWrittenFiles(): File[] {
    const files = [...this.#written].map(([name, parts]) => new File(parts, name));
    this.#written.clear();
    return files;
  }

  /** Gives nothing if the leader has died. */
  async commandLeader(command: Command): Promise<Outcome | undefined> {
    const outcome = await this.hold(Promise.resolve(this.#workers.get(LEADER)?.command(command)));
    if (outcome?.error) throw new SqlError(outcome.error);
    return outcome;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    const stopAll = () => Promise.all([...this.#workers.values()].map((w) => w.stop('closed')));
    await stopAll();
    await this.#changes;
    await stopAll();
    for (const { shared } of this.#files.values()) this.platform.releaseFile(shared);
    this.#files.clear();
  }

  /** Replaces any worker that it has given up on. */
  protected tryAgain(): void {
    if (this.#failedStarts < MOST_FAILED_STARTS) return;
    this.#failedStarts = 0;
    this.ensure(0).catch(() => {});
  }

  /** Why it ended; undefined while it lives. */
  protected get leaderDeath(): string | undefined {
    return this.#workers.get(LEADER)?.death;
  }

  protected send(id: number, message: Request | Signal): void {
    this.#workers.get(LEADER)?.thread.post(JSON.stringify({ id, ...message }));
  }

  /** An idle pool lets the process exit. */
  protected async hold<T>(work: Promise<T>): Promise<T> {
    if (this.#holds++ === 0) this.#keepAlive(true);
    try {
      return await work;
    } finally {
      if (--this.#holds === 0) this.#keepAlive(false);
    }
  }

  #living(): Map<number, WorkerHandle> {
    return new Map([...this.#workers].filter(([, worker]) => worker.death === undefined));
  }

  /** Changes to the set of workers and files happen one at a time. */
  #change(step: () => Promise<void>): Promise<void> {
    const done = this.#changes.then(() => {
      if (this.isClosed) throw closed();
      return this.hold(step());
    });
    this.#changes = done.catch(() => {});
    return done;
  }

  #keepAlive(on: boolean): void {
    for (const worker of this.#workers.values()) worker.thread.keepAlive(on);
  }

  async #start(addresses: number[]): Promise<void> {
    const revived = addresses.filter((address) => this.#workers.has(address));
    // A leader must have let go of its file before another opens it.
    if (revived.includes(LEADER)) await this.#workers.get(LEADER)?.stop('replaced');
    const linked = this.#living();
    // The threads boot while the engine compiles.
    const fresh = new Map(addresses.map((address) => [address, this.#spawn(address)]));
    const module = await this.platform.compileEngine().catch(async (error) => {
      await Promise.all([...fresh.values()].map((worker) => worker.stop(String(error))));
      throw startFailure(String(error));
    });
    const commands = [];
    for (const [address, worker] of fresh) {
      const timeZonesUrl = this.platform.timeZonesUrl();
      commands.push(worker.command({ kind: 'start', address, module, timeZonesUrl }));
      for (const [name, { shared }] of this.#files) {
        commands.push(worker.command({ kind: 'file', name, file: shared }));
      }
      for (const [peerAddress, peer] of linked) {
        const { port1, port2 } = new MessageChannel();
        commands.push(worker.command({ kind: 'peer', address: peerAddress, port: port1 }));
        commands.push(peer.command({ kind: 'peer', address, port: port2 }));
      }
      linked.set(address, worker);
    }
    await Promise.all(commands);
    await this.#announce(revived);
    for (const { death } of fresh.values()) if (death !== undefined) throw startFailure(death);
  }

  async #announce(revived: number[]): Promise<void> {
    const isNewLeader = revived.includes(LEADER);
    for (const [node, { death }] of this.#workers) {
      if (node === LEADER) continue;
      if (death !== undefined && isNewLeader) this.send(0, { type: 'lost', node });
      if (death === undefined && revived.includes(node)) this.send(0, { type: 'revived', node });
    }
    if (isNewLeader && this.leaderDeath === undefined) await this.takeOver(this.#workers.size - 1);
  }

  #spawn(address: number): WorkerHandle {
    if (address === LEADER) this.generation++;
    const worker = new WorkerHandle(this.platform, {
      onReply: (bytes) => this.receive(parseReply(bytes)),
      onFilePart: ({ name, offset, bytes }) => {
        if (offset === 0) this.#written.set(name, []);
        this.#written.get(name)?.push(bytes);
      },
      onDeath: (reason) => this.#lose(address, reason),
    });
    this.#workers.set(address, worker);
    return worker;
  }

  #lose(address: number, reason: string): void {
    const isFinal = this.#failedStarts >= MOST_FAILED_STARTS;
    if (address === LEADER) this.loseLeader(reason, isFinal);
    else this.send(0, { type: 'lost', node: address });
    // A start that fails is another death.
    if (!isFinal) this.ensure(0).catch(() => {});
  }
}
