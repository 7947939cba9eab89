// The client's end of one worker.
import type { Platform, Thread } from './platform.ts';
import type { Command, FilePart, FromWorker, Outcome } from './protocol.ts';

export interface WorkerEvents {
  onReply(bytes: ArrayBuffer): void;
  onFilePart(part: FilePart): void;
  onDeath(reason: string): void;
}

export class WorkerHandle {
  readonly thread: Thread;
  /** Why it ended; undefined while it lives. */
  death?: string;
  readonly #unanswered: ((outcome?: Outcome) => void)[] = [];
  readonly #events: WorkerEvents;
  #ending?: Promise<unknown>;

  constructor(platform: Platform, events: WorkerEvents) {
    this.#events = events;
    this.thread = platform.startThread((message) => this.#receive(message));
  }

  /** Resolves once the worker has carried the command out, or with nothing once it has died. */
  command(command: Command): Promise<Outcome | undefined> {
    if (this.death !== undefined) return Promise.resolve(undefined);
    this.thread.post(command, command.kind === 'peer' ? [command.port] : []);
    return new Promise((resolve) => this.#unanswered.push(resolve));
  }

  async stop(reason: string): Promise<void> {
    this.death ??= reason;
    for (const answer of this.#unanswered.splice(0)) answer();
    this.#ending ??= this.thread.terminate();
    await this.#ending;
  }

  #receive(message: FromWorker): void {
    if (this.death !== undefined) return;
    if (Array.isArray(message)) {
      for (const reply of message) this.#events.onReply(reply);
    } else if (message.kind === 'done') {
      this.#unanswered.shift()?.(message);
    } else if (message.kind === 'filePart') {
      this.#events.onFilePart(message);
    } else {
      void this.stop(message.reason);
      this.#events.onDeath(message.reason);
    }
  }
}
