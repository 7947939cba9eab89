// The client's end of one worker.
import type { Platform, Thread } from './platform.ts';
import type { Command, FilePart, FromWorker } from './protocol.ts';

export interface WorkerEvents {
  onReply(bytes: ArrayBuffer): void;
  onFilePart(part: FilePart): void;
  onDeath(reason: string): void;
}

export class WorkerHandle {
  readonly thread: Thread;
  /** Why it ended; undefined while it lives. */
  death?: string;
  readonly #unanswered: (() => void)[] = [];
  readonly #events: WorkerEvents;

  constructor(platform: Platform, events: WorkerEvents) {
    this.#events = events;
    this.thread = platform.startThread((message) => this.#receive(message));
  }

  /** Resolves once the worker has carried the command out, or has died. */
  command(command: Command): Promise<void> {
    if (this.death !== undefined) return Promise.resolve();
    this.thread.post(command, command.kind === 'peer' ? [command.port] : []);
    return new Promise((resolve) => this.#unanswered.push(resolve));
  }

  async stop(reason: string): Promise<void> {
    this.death ??= reason;
    for (const answer of this.#unanswered.splice(0)) answer();
    await this.thread.terminate();
  }

  #receive(message: FromWorker): void {
    if (this.death !== undefined) return;
    if (!('kind' in message)) {
      this.#events.onReply(message);
    } else if (message.kind === 'done') {
      this.#unanswered.shift()?.();
    } else if (message.kind === 'filePart') {
      this.#events.onFilePart(message);
    } else {
      void this.stop(message.reason);
      this.#events.onDeath(message.reason);
    }
  }
}
