// One session on the leader: its queue of calls, and the statements that run on it.
import { Cluster, type SessionState, type Stored } from './cluster.ts';
import { cancelled, closed, invalidArgument, type SqlError } from './errors.ts';
import { checkWellFormed, encodeParameters } from './parameters.ts';
import type { Call, Listeners, Pool } from './pool.ts';
import type { Done, Origin, QueryRequest, Request } from './protocol.ts';
import { Queue } from './queue.ts';
import { resultOf } from './replies.ts';
import type { Field, Parameter, QueryOptions, Result } from './types.ts';
import { decodeRows, needsText } from './values.ts';

export type Statement = Pick<QueryRequest, 'sql' | 'script' | 'stream' | 'textValues'> & {
  params?: readonly Parameter[];
};

export class Session {
  readonly pool: Pool;
  readonly cluster: Cluster;
  #known: SessionState;
  readonly #closing = new AbortController();
  readonly queue = new Queue(this.#closing.signal, closed);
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

  /** Another of the same database. It does not queue, since it is the way past a long query. */
  async sibling(): Promise<Session> {
    return new Session(this.cluster, await this.call({ type: 'session', session: this.id }).done);
  }

  /** One of a copy of the database. */
  async clone(signal?: AbortSignal): Promise<Session> {
    const opened = await this.call({ type: 'clone', session: this.id }, { signal }).done;
    return new Session(new Cluster(this.pool, opened), opened);
  }

  get id(): number {
    if (this.isLost) throw this.#isClosed ? closed() : this.cluster.lostError();
    return this.#known.id;
  }

  /** It has been closed, or has died with its leader. */
  get isLost(): boolean {
    return !this.cluster.knows(this.#known);
  }

  get #isClosed(): boolean {
    return this.#closing.signal.aborted;
  }

  /** Why a call's signal has fired. */
  refusal(): SqlError {
    return this.#isClosed ? closed() : cancelled();
  }

  call(request: Request, listeners: Listeners = {}): Call {
    const onState = (state: string) => {
      this.#known.state = state;
    };
    return this.pool.call(request, { ...listeners, onState, database: this.cluster });
  }

  /** Runs `work` after the earlier calls. Its signal fires on the caller's, and on close. */
  enqueue<T>(work: (signal: AbortSignal) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.queue.enqueue(work, signal);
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
    return this.#callGuarded(request, listeners);
  }

  /** `onReply` runs the user's parsers. If it throws, the call is cancelled and fails with that. */
  #callGuarded(request: Request, { onReply, ...rest }: Listeners): Call {
    let thrown: { error: unknown } | undefined;
    const guarded: Listeners['onReply'] = (reply) => {
      try {
        if (!thrown) onReply?.(reply);
      } catch (error) {
        thrown = { error };
        call.cancel();
      }
    };
    const call = this.call(request, { ...rest, onReply: guarded });
    // The session is held until the leader has ended the statement.
    const done = call.done.finally(() => {
      if (thrown) throw thrown.error;
    });
    return { ...call, done };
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
      } else if (reply.type === 'result') {
        results.push(resultOf(reply, fields, batches.flat()));
        [fields, batches] = [[], []];
      }
    };
    const { signal, onProgress } = options;
    const textValues = needsText(options);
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
    await this.queue.drained;
    const { cluster } = this;
    // Saving is only for statistics and the like, and closing fails only if the session is gone.
    for (const type of cluster.stored ? (['save', 'close'] as const) : (['close'] as const)) {
      if (cluster.knows(this.#known))
        await this.call({ type, session: this.id }).done.catch(() => {});
    }
    cluster.remove(this.#known);
  }
}
