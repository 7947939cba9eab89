// One session on the leader: its queue of calls, and the statements that run on it.
import { Cluster, type SessionState, type Stored } from './cluster.ts';
import { cancelled, closed, invalidArgument, type SqlError } from './errors.ts';
import { checkWellFormed, encodeParameters } from './parameters.ts';
import type { Call, Listeners, Pool } from './pool.ts';
import type { Done, Origin, QueryRequest, Request } from './protocol.ts';
import type { Field, Parameter, QueryOptions, Result } from './types.ts';
import { decodeRows } from './values.ts';

export type Statement = Pick<QueryRequest, 'sql' | 'script' | 'stream' | 'textValues'> & {
  params?: readonly Parameter[];
};

export class Session {
  readonly pool: Pool;
  readonly cluster: Cluster;
  /** Called when a call has to wait for the one before it. */
  onQueued?: () => void;
  #known: SessionState;
  #tail: Promise<unknown> = Promise.resolve();
  #calls = 0;
  readonly #closing = new AbortController();
  #closed?: Promise<void>;

  /** From the answer to the request that opened it. */
  constructor(cluster: Cluster, opened: Done) {
    this.pool = cluster.pool;
    this.cluster = cluster;
    this.#known = cluster.add(opened, () => this.close());
  }

  static async open(pool: Pool, origin: Origin & { nodes: number }, stored?: Stored) {
    await pool.ensure(origin.nodes);
    const opened = await pool.call({ type: 'open', ...origin }).done;
    return new Session(new Cluster(pool, opened, stored), opened);
  }

  get id(): number {
    if (!this.cluster.knows(this.#known))
      throw this.#isClosed ? closed() : this.cluster.lostError();
    return this.#known.id;
  }

  get hasWaitingCalls(): boolean {
    return this.#calls > 1;
  }

  get #isClosed(): boolean {
    return this.#closing.signal.aborted;
  }

  call(request: Request, listeners: Listeners = {}): Call {
    const onState = (state: string) => {
      this.#known.state = state;
    };
    return this.pool.call(request, { ...listeners, onState, database: this.cluster });
  }

  /** Runs `work` after the earlier calls. Its signal fires on the caller's, and on close. */
  enqueue<T>(work: (signal: AbortSignal) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const stop = new AbortController();
    const abort = () => stop.abort();
    const sources = [this.#closing.signal, signal];
    const refusal = (): SqlError => (this.#isClosed ? closed() : cancelled());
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

  /** The caller must hold the session, through `enqueue`. */
  start({ sql, params, ...rest }: Statement, listeners: Listeners): Call {
    if (typeof sql !== 'string') throw invalidArgument('the SQL must be a string');
    checkWellFormed(sql, 'the SQL');
    const request: QueryRequest = {
      ...rest,
      type: 'query',
      session: this.id,
      sql,
      params: encodeParameters(sql, params),
      progress: listeners.onProgress !== undefined,
    };
    return this.call(request, listeners);
  }

  /** Runs statements and gathers their results. The caller must hold the session. */
  async collect(statement: Statement, options: QueryOptions): Promise<Result<unknown>[]> {
    const results: Result<unknown>[] = [];
    let fields: Field[] = [];
    let batches: unknown[][] = [];
    let replies = 0;
    const onReply: Listeners['onReply'] = (reply) => {
      if (reply.type === 'fields') {
        // After a fault, the leader may start a statement's result again.
        [fields, batches] = [reply.fields, []];
      } else if (reply.type === 'rows') {
        batches.push(decodeRows(reply.rows, fields, options));
        // The leader may be several replies ahead, so a short result needs no message back.
        if (++replies > 1) call.more();
      } else {
        const { command, affectedRows, notices, profile } = reply;
        results.push({ rows: batches.flat(), fields, command, affectedRows, notices, profile });
        [fields, batches] = [[], []];
      }
    };
    const { signal, onProgress, textValues } = options;
    const call = this.start({ ...statement, textValues }, { signal, onProgress, onReply });
    await call.done;
    return results;
  }

  /** The caller must hold the session. */
  async reset(): Promise<void> {
    const { pool, cluster } = this;
    await pool.ensure(cluster.nodes);
    if (!cluster.knows(this.#known)) {
      // What is written to one in memory would look stored, and not be.
      if (cluster.stored) throw cluster.lostError();
      // After the leader has died, the first session to be reset opens a database for the others.
      const { nodes, replicas, warehouse, anySession } = cluster;
      const request: Request = anySession
        ? { type: 'session', session: anySession.id }
        : { type: 'open', nodes, replicas, warehouse };
      this.#known = cluster.add(await pool.call(request).done, () => this.close());
    }
    cluster.noteReset(await this.call({ type: 'reset', session: this.id }).done);
  }

  /** Cancels the running call and refuses the rest. */
  close(): Promise<void> {
    this.#closed ??= this.#close();
    return this.#closed;
  }

  async #close(): Promise<void> {
    this.#closing.abort();
    await this.#tail;
    const { cluster } = this;
    // Saving is only for statistics and the like, and closing fails only if the session is gone.
    for (const type of cluster.stored ? (['save', 'close'] as const) : (['close'] as const)) {
      if (cluster.knows(this.#known))
        await this.call({ type, session: this.id }).done.catch(() => {});
    }
    cluster.remove(this.#known);
  }
}
