// `db.transaction(body)`. The whole transaction is one call in its session's queue, so no other call on
// the handle can land inside it. The body's statements take turns in a queue of their own.
import { SqlError } from './errors.ts';
import { Queryable } from './queryable.ts';
import { Queue } from './queue.ts';
import type { Session, Statement } from './session.ts';
import type { QueryOptions, Result } from './types.ts';

const IN_FAILED_TRANSACTION = '25P02';

const ended = () => new SqlError({ code: '25P01', message: 'the transaction has ended' });

const alreadyOpen = () =>
  new SqlError({
    code: '25001',
    message: 'there is already a transaction in progress',
    hint: 'End the one that BEGIN opened, or use a SAVEPOINT inside it.',
  });

function rolledBack(cause?: Error): SqlError {
  const error = new SqlError({
    code: IN_FAILED_TRANSACTION,
    message: 'the transaction was rolled back, because a statement in it had failed',
    detail: cause?.message,
    hint: 'To go on after an error, roll back to a SAVEPOINT.',
  });
  return Object.assign(error, { cause });
}

/** A BEGIN inside a block and a COMMIT outside one succeed, and say so only in a notice. */
const didNothing = ({ notices }: Result<unknown>) =>
  notices.some(({ message }) => message.endsWith('transaction in progress'));

/** One block from BEGIN to its end. Whoever makes it holds the session all that time. */
class Block {
  readonly #session: Session;
  readonly #queue: Queue;
  /** Set as soon as the end is asked for, so that nothing can queue behind it. */
  #end?: Promise<unknown>;
  #failure?: Error;

  constructor(session: Session, signal: AbortSignal) {
    this.#session = session;
    this.#queue = new Queue(signal, () => session.refusal());
  }

  get hasEnded(): boolean {
    return this.#end !== undefined;
  }

  async begin(): Promise<void> {
    if (didNothing(await this.#control('BEGIN'))) throw alreadyOpen();
  }

  async run(statement: Statement, options: QueryOptions): Promise<Result<unknown>[]> {
    if (this.hasEnded) throw ended();
    const collect = (signal: AbortSignal) =>
      this.#session.collect(statement, { ...options, signal }).catch((error) => {
        if (error?.code !== IN_FAILED_TRANSACTION) this.#failure = error;
        throw error;
      });
    return this.#queue.enqueue(collect, options.signal);
  }

  /** The first of `commit` and `rollback` decides, and the other only waits for it. */
  commit(): Promise<unknown> {
    this.#end ??= this.#commit();
    return this.#end;
  }

  rollback(): Promise<unknown> {
    this.#end ??= this.#rollback();
    return this.#end;
  }

  async #commit(): Promise<void> {
    let result: Result<unknown>;
    try {
      result = await this.#queue.enqueue(() => this.#control('COMMIT'));
    } catch (error) {
      // A COMMIT that was refused, or that failed early, leaves the block open.
      await this.#rollback().catch(() => {});
      throw error;
    }
    if (result.command === 'ROLLBACK' || (this.#failure && didNothing(result)))
      throw rolledBack(this.#failure);
  }

  /** It does not queue, since it must run after an abort too. */
  async #rollback(): Promise<void> {
    await this.#queue.drained;
    await this.#control('ROLLBACK');
  }

  async #control(sql: string): Promise<Result<unknown>> {
    const [result] = await this.#session.collect({ sql }, {});
    return result as Result<unknown>;
  }
}

/** What the body of `db.transaction` runs its statements on. */
export class Transaction extends Queryable {
  readonly #block: Block;

  private constructor(block: Block) {
    super((statement, options) => block.run(statement, options));
    this.#block = block;
  }

  /** @internal The caller must hold the session, and `signal` is that call's. */
  static async run<T>(session: Session, body: TransactionBody<T>, signal: AbortSignal): Promise<T> {
    const block = new Block(session, signal);
    await block.begin();
    try {
      if (signal.aborted) throw session.refusal();
      // A body that waits for something else must not keep `close` waiting.
      const aborted = new Promise<never>((_, reject) =>
        signal.addEventListener('abort', () => reject(session.refusal())),
      );
      const value = await Promise.race([aborted, (async () => body(new Transaction(block)))()]);
      await block.commit();
      return value;
    } catch (error) {
      // A rollback fails only if the session is gone, and the first error says more.
      await block.rollback().catch(() => {});
      throw error;
    }
  }

  /** True once the transaction has ended. Every call then fails with 25P01. */
  get closed(): boolean {
    return this.#block.hasEnded;
  }

  /** Ends the transaction and undoes it. `db.transaction` still gives what the body returns. */
  async rollback(): Promise<void> {
    if (this.closed) throw ended();
    await this.#block.rollback();
  }
}

export type TransactionBody<T> = (tx: Transaction) => T | Promise<T>;
