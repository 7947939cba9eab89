// A result read batch by batch. The leader sends the next batch only when it is asked to.
//
// A stream holds its session, so a query made inside the reading loop would wait for a loop that is
// waiting for it. While another call waits, the stream therefore reads ahead, up to a bound; if the
// reader then stays away, the stream fails, and the session moves on.
import { SqlError } from './errors.ts';
import type { Call, Listeners } from './pool.ts';
import { resultOf } from './replies.ts';
import type { Session, Statement } from './session.ts';
import type { Batch, Field, QueryOptions } from './types.ts';
import { decodeRows, needsText } from './values.ts';

const READ_AHEAD_VALUES = 1_000_000;
const STALL_MS = 5000;

const stalled = () =>
  new SqlError({
    code: '55006',
    message: 'the stream was not being read while another call waited for its session',
    hint: 'Make queries inside the loop on another session, from db.session().',
  });

const valueCount = ({ rows, fields }: Batch<unknown>) => rows.length * fields.length;

class Stream {
  readonly #session: Session;
  readonly #batches: Batch<unknown>[] = [];
  readonly #stop = new AbortController();
  readonly #done: Promise<void>;
  #call?: Call;
  #fields: Field[] = [];
  /** True while the leader waits to be asked for more. */
  #paused = false;
  #ended = false;
  #error?: unknown;
  #stallTimer?: ReturnType<typeof setTimeout>;
  #wakeReader?: () => void;

  constructor(session: Session, statement: Statement, options: QueryOptions) {
    this.#session = session;
    const cancel = () => this.#stop.abort();
    if (options.signal?.aborted) cancel();
    options.signal?.addEventListener('abort', cancel);
    this.#done = session
      .enqueue((signal) => this.#run(statement, { ...options, signal }), this.#stop.signal)
      .catch((error) => {
        this.#error ??= error;
      })
      .finally(() => {
        options.signal?.removeEventListener('abort', cancel);
        this.#ended = true;
        this.#wakeReader?.();
      });
  }

  async next(): Promise<Batch<unknown> | undefined> {
    while (this.#batches.length === 0 && !this.#ended) {
      await new Promise<void>((resolve) => {
        this.#wakeReader = resolve;
      });
    }
    const batch = this.#batches.shift();
    if (!batch && this.#error) throw this.#error;
    this.#stopStallTimer();
    this.#pump();
    return batch;
  }

  async close(): Promise<void> {
    this.#stop.abort();
    await this.#done;
  }

  async #run(statement: Statement, options: QueryOptions): Promise<void> {
    let returnedRows = 0;
    const onReply: Listeners['onReply'] = (reply) => {
      if (reply.type === 'fields') {
        this.#fields = reply.fields;
        return;
      }
      const fields = this.#fields;
      if (reply.type === 'rows') {
        this.#batches.push({ rows: decodeRows(reply.rows, fields, options), fields });
        returnedRows += reply.rows.length;
        this.#paused = true;
        this.#pump();
      } else if (reply.type === 'result') {
        this.#batches.push(resultOf(reply, fields, [], returnedRows));
      }
      this.#wakeReader?.();
    };
    const { signal, onProgress } = options;
    const textValues = needsText(options);
    this.#call = this.#session.start({ ...statement, textValues }, { signal, onProgress, onReply });
    this.#session.queue.onQueued = () => this.#pump();
    try {
      await this.#call.done;
    } finally {
      this.#session.queue.onQueued = undefined;
      this.#paused = false;
      this.#stopStallTimer();
    }
  }

  #pump(): void {
    if (!this.#paused) return;
    const contended = this.#session.queue.hasWaitingCalls;
    const held = this.#batches.reduce((sum, batch) => sum + valueCount(batch), 0);
    if (this.#batches.length === 0 || (contended && held < READ_AHEAD_VALUES)) {
      this.#paused = false;
      this.#call?.more();
    } else if (contended) {
      this.#stallTimer ??= setTimeout(() => {
        this.#error = stalled();
        this.#stop.abort();
      }, STALL_MS);
    }
  }

  #stopStallTimer(): void {
    clearTimeout(this.#stallTimer);
    this.#stallTimer = undefined;
  }
}

export async function* streamBatches(
  session: Session,
  statement: Statement,
  options: QueryOptions,
) {
  const stream = new Stream(session, { ...statement, stream: true }, options);
  try {
    for (let batch = await stream.next(); batch; batch = await stream.next()) yield batch;
  } finally {
    await stream.close();
  }
}
