// The workers that any number of databases share, as something that takes requests. A request for a
// database that outlasts the leader waits for the next one, and is put to it again.
import type { RankKeys } from '../adviser/protocol.ts';
import { CopyHelper } from './copy_helper.ts';
import { cancelled, closed, invalidArgument, leaderLost, SqlError } from './errors.ts';
import type { Profile } from './profile.ts';
import type { CopyReply, Done, PartialReply, Reply, Request, Signal } from './protocol.ts';
import { MAX_NODES } from './protocol.ts';
import { checkRequestSize } from './request_size.ts';
import type { SessionSignal, SocketReply } from './socket_protocol.ts';
import { startFailure, Workers } from './workers.ts';

/** A database of which a disk or the nodes have a whole copy. */
export interface Lasting {
  readonly stored?: object;
  /** That the nodes are to keep for it, if it needs one. */
  readonly spaces: { id: number }[];
  /** Has the new leader go on with it. */
  resume(ask: (request: Request) => Promise<Done>, poolNodes: number): Promise<void>;
  /** It could not be resumed. */
  lose(error: unknown): void;
  lostError(): unknown;
}

export interface Listeners {
  onReply?: (reply: PartialReply) => void;
  /** In its place, for a server's request. */
  onSocketReply?: (reply: SocketReply) => void;
  onProgress?: (profile: Profile) => void;
  onState?: (state: string) => void;
  signal?: AbortSignal;
  /** The request outlasts the leader if this does. */
  database?: Lasting;
}

export interface Call {
  done: Promise<Done>;
  /** Lets the leader send one more batch of rows. */
  more(): void;
  cancel(): void;
  /** Gives a COPY the name of the file that holds its upload, or why there is none. */
  answer(outcome: { file: string } | { error: object }): void;
}

interface Pending extends Listeners {
  request: Request;
  /** To how many leaders it has been sent. */
  sendings: number;
  /** How many of its statements have ended. */
  results: number;
  /** Rows of the next one have been streamed. */
  hasStreamed?: boolean;
  isCancelled?: boolean;
  /** Resolves when the request has ended, either way. */
  ended(): Promise<unknown>;
  copy?: CopyHelper;
  resolve(done: Done): void;
  reject(error: unknown): void;
}

/** A request that two leaders have died of may well be what kills them. */
const MOST_SENDINGS = 2;

const COPY_REPLIES = ['list', 'hold', 'unpack', 'decode', 'pack', 'packed'];

export function checkNodeCount(nodes: number): void {
  if (Number.isInteger(nodes) && nodes >= 1 && nodes <= MAX_NODES) return;
  throw invalidArgument(`nodes must be a whole number from 1 to ${MAX_NODES}, not ${nodes}`);
}

const outcomeUnknown = (cause: string, detail?: string) =>
  new SqlError({
    code: '40003',
    message: `${cause} during the call, which may have committed`,
    detail,
  });

export const loadAdviser = () => import('../adviser/index.ts');

function endOf(pending: Pending): AbortSignal {
  const ending = new AbortController();
  void pending.ended().then(() => ending.abort());
  return ending.signal;
}

export class Pool extends Workers {
  readonly lasting = new Set<Lasting>();
  readonly signalListeners = new Set<(signal: SessionSignal) => void>();
  readonly #pending = new Map<number, Pending>();
  /** The listener of the last query that timed out, whose nodes may still be working. */
  #afterTimeout?: { id: number; onProgress: Listeners['onProgress'] };
  #nextId = 1;
  /** Of the leaders' sessions and spaces. */
  #highestId = 0;
  /** From a leader's death until the next has resumed the databases. */
  #isBetweenLeaders = false;
  /** The requests that wait for that. */
  readonly #held = new Set<number>();

  call(request: Request, listeners: Listeners = {}): Call {
    this.tryAgain();
    return this.#call(request, listeners, (id) => {
      if (!this.#isBetweenLeaders) this.#post(id);
      else if (this.#outlasts(listeners)) this.#held.add(id);
      else this.#end(id)?.reject(leaderLost(this.leaderDeath));
    });
  }

  /** For a volume too. */
  nextId(): number {
    return this.#nextId++;
  }

  override close(): Promise<void> {
    for (const [id, { database, sendings }] of this.#pending) {
      const isInDoubt = database?.stored && sendings > 0;
      this.#end(id)?.reject(isInDoubt ? outcomeUnknown('the database was closed') : closed());
    }
    return super.close();
  }

  protected loseLeader(reason: string, isFinal: boolean): void {
    this.#isBetweenLeaders = true;
    for (const [id, pending] of this.#pending) {
      pending.copy?.endStatement();
      if (!this.#outlasts(pending)) this.#end(id)?.reject(leaderLost(reason));
      else if (!isFinal && pending.sendings < MOST_SENDINGS) this.#held.add(id);
      else if (pending.sendings === 0) this.#end(id)?.reject(startFailure(reason));
      else this.#end(id)?.reject(outcomeUnknown('the leader worker died', reason));
    }
  }

  protected async takeOver(nodes: number): Promise<void> {
    const { generation } = this;
    const spaces = [...this.lasting].flatMap((database) => database.spaces);
    this.send(0, { type: 'takeover', generation, lastId: this.#highestId, spaces });
    const ask = (request: Request) =>
      this.#call(request, {}, (id) => {
        if (this.leaderDeath === undefined) this.#post(id);
        else this.#end(id)?.reject(leaderLost());
      }).done;
    for (const database of this.lasting) {
      await database.resume(ask, nodes).catch((error) => {
        if (this.leaderDeath === undefined) database.lose(error);
      });
    }
    if (this.leaderDeath !== undefined) return;
    this.#isBetweenLeaders = false;
    for (const id of this.#held) {
      this.#held.delete(id);
      const pending = this.#pending.get(id);
      if (pending && this.#outlasts(pending)) this.#post(id);
      else this.#end(id)?.reject(pending?.database?.lostError());
    }
  }

  protected receive(reply: Reply): void {
    const { id } = reply;
    const pending = this.#pending.get(id);
    if (reply.type === 'progress') {
      this.#reportProgress(id, reply.profile);
    } else if (reply.type === 'state') {
      pending?.onState?.(reply.state);
    } else if (reply.type === 'done') {
      this.#highestId = Math.max(this.#highestId, reply.session ?? 0, reply.space ?? 0);
      this.#end(id)?.resolve(reply);
    } else if (reply.type === 'error') {
      if (reply.profile?.state === 'timed_out') {
        this.#afterTimeout = { id, onProgress: pending?.onProgress };
      }
      this.#end(id)?.reject(new SqlError(reply));
    } else if (reply.type === 'interrupt' || reply.type === 'terminate') {
      for (const listener of this.signalListeners) listener(reply);
    } else if (reply.type === 'rankKeys') {
      if (pending) void this.#rankKeys(id, pending, reply);
    } else if (pending && COPY_REPLIES.includes(reply.type)) {
      pending.copy ??= this.#copyHelper(id, pending);
      pending.copy.take(reply as CopyReply);
    } else if (pending) {
      this.#takePart(pending, reply as PartialReply | SocketReply);
    }
  }

  #call(request: Request, listeners: Listeners, start: (id: number) => void): Call {
    const id = this.nextId();
    const { signal } = listeners;
    const cancel = () => this.#cancel(id);
    const done: Promise<Done> = this.hold(
      new Promise<Done>((resolve, reject) => {
        if (this.isClosed) throw closed();
        if (signal?.aborted) throw cancelled();
        checkRequestSize(request);
        const ended = () => done.catch(() => {});
        this.#pending.set(id, {
          ...listeners,
          request,
          sendings: 0,
          results: 0,
          resolve,
          reject,
          ended,
        });
        signal?.addEventListener('abort', cancel);
        start(id);
      }),
    ).finally(() => signal?.removeEventListener('abort', cancel));
    return {
      done,
      cancel,
      more: () => this.#signal(id, { type: 'more' }),
      answer: (outcome) => this.#signal(id, { type: 'answer', ...outcome }),
    };
  }

  #outlasts({ database }: Listeners): boolean {
    return database !== undefined && this.lasting.has(database);
  }

  #post(id: number): void {
    const pending = this.#pending.get(id) as Pending;
    const repeat = pending.sendings++ > 0 && {
      repeat: true,
      skip: pending.results,
      streamed: pending.hasStreamed,
    };
    this.send(id, { ...pending.request, ...repeat });
    if (pending.isCancelled) this.#cancel(id);
  }

  #signal(id: number, message: Signal): void {
    if (this.#pending.has(id) && !this.#held.has(id)) this.send(id, message);
  }

  /** Only a leader can say what became of a request that one has had. */
  #cancel(id: number): void {
    const pending = this.#pending.get(id);
    if (pending) pending.isCancelled = true;
    if (pending?.sendings === 0) this.#end(id)?.reject(cancelled());
    else this.#signal(id, { type: 'cancel' });
  }

  #end(id: number): Pending | undefined {
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    this.#held.delete(id);
    return pending;
  }

  #takePart(pending: Pending, reply: PartialReply | SocketReply): void {
    if (reply.type === 'result') {
      pending.results++;
      pending.copy?.endStatement();
    }
    if (reply.type === 'rows' && pending.copy?.takeRows(reply.rows)) return;
    const { request, onReply, onSocketReply } = pending;
    const isStream = request.type === 'query' && 'stream' in request && request.stream;
    pending.hasStreamed = reply.type === 'frames' || (reply.type === 'rows' && isStream);
    if (onSocketReply) onSocketReply(reply as SocketReply);
    else onReply?.(reply as PartialReply);
  }

  /** A listener that throws cancels its call, which then fails with what was thrown. */
  #reportProgress(id: number, profile: Profile): void {
    const pending = this.#pending.get(id);
    try {
      (this.#afterTimeout?.id === id ? this.#afterTimeout : pending)?.onProgress?.(profile);
    } catch (error) {
      if (!pending) throw error;
      const { reject } = pending;
      Object.assign(pending, { onProgress: undefined, reject: () => reject(error) });
      this.#cancel(id);
    }
  }

  #copyHelper(id: number, pending: Pending): CopyHelper {
    const send = (message: Signal) => this.#signal(id, message);
    return new CopyHelper(this, { send, ended: endOf(pending) });
  }

  async #rankKeys(id: number, pending: Pending, asked: RankKeys): Promise<void> {
    try {
      const { rows, notice } = await (await loadAdviser()).rank(this, asked, endOf(pending));
      const params = rows
        .flat()
        .map((cell) => (cell === null ? null : { text: `${cell}`, type: 'unknown' }));
      this.#signal(id, { type: 'answer', params, notice });
    } catch (error) {
      const { code = 'XX000', message, hint } = error as SqlError;
      this.#signal(id, { type: 'answer', error: { code, message, hint } });
    }
  }
}
