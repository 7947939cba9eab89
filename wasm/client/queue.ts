// Calls that take turns: those of a session, or those inside one transaction.
import { cancelled, type SqlError } from './errors.ts';

export class Queue {
  /** Called when a call has to wait for the one before it. */
  onQueued?: () => void;
  readonly #ending: AbortSignal;
  readonly #refusal: () => SqlError;
  #tail: Promise<unknown> = Promise.resolve();
  #calls = 0;

  /** `ending` stops the running call, and fails the others with `refusal`. */
  constructor(ending: AbortSignal, refusal: () => SqlError) {
    this.#ending = ending;
    this.#refusal = refusal;
  }

  get hasWaitingCalls(): boolean {
    return this.#calls > 1;
  }

  /** Resolves once the calls so far have ended, in whatever way. */
  get drained(): Promise<unknown> {
    return this.#tail;
  }

  /** Runs `work` after the earlier calls. Its signal fires on the caller's, and on the queue's. */
  enqueue<T>(work: (signal: AbortSignal) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const stop = new AbortController();
    const abort = () => stop.abort();
    const sources = [this.#ending, signal];
    const refusal = () => (this.#ending.aborted ? this.#refusal() : cancelled());
    if (sources.some((source) => source?.aborted)) return Promise.reject(refusal());
    if (++this.#calls > 1) this.onQueued?.();
    return new Promise((resolve, reject) => {
      const refuse = () => reject(refusal());
      signal?.addEventListener('abort', refuse);
      this.#tail = this.#tail.then(async () => {
        signal?.removeEventListener('abort', refuse);
        for (const source of sources) source?.addEventListener('abort', abort);
        try {
          if (sources.some((source) => source?.aborted)) throw refusal();
          resolve(await work(stop.signal));
        } catch (error) {
          reject(error);
        }
        for (const source of sources) source?.removeEventListener('abort', abort);
        this.#calls--;
      });
    });
  }
}
