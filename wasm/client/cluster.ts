// What the sessions of one database share, and what a new leader needs to go on with it.
import { leaderLost } from './errors.ts';
import type { Lasting, Pool } from './pool.ts';
import type { Done, Request, Shape, VolumePlace } from './protocol.ts';
import type { WarehouseSetting } from './warehouse.ts';

/** A session, as the leader last described it. */
export interface SessionState {
  id: number;
  state: string;
  close(): Promise<void>;
}

/** The volume of a dataDir. */
export interface Stored {
  volume: number;
  place: VolumePlace;
}

export class Cluster implements Lasting, Shape {
  readonly pool: Pool;
  readonly replicas: number;
  readonly warehouse: WarehouseSetting;
  readonly stored?: Stored;
  nodes: number;
  /** Of the leader that knows it. A session's id means something to that one only. */
  generation: number;
  /** Why it could not be resumed after its leader died. */
  #loss?: unknown;
  readonly #sessions = new Set<SessionState>();
  #space: number;

  constructor(pool: Pool, { nodes, replicas, warehouse, space }: Done, stored?: Stored) {
    this.pool = pool;
    this.nodes = nodes;
    this.replicas = replicas;
    this.warehouse = warehouse;
    this.stored = stored;
    this.generation = pool.generation;
    this.#space = space;
  }

  get spaces(): { id: number }[] {
    return this.stored ? [] : [{ id: this.#space }];
  }

  knows(session: SessionState): boolean {
    if (!this.#sessions.has(session)) return false;
    return this.pool.lasting.has(this) || this.generation === this.pool.generation;
  }

  /** One of the sessions that the leader has, if it has any. */
  get anySession(): SessionState | undefined {
    return [...this.#sessions].find((session) => this.knows(session));
  }

  /** Takes the answer to a request that opened a session. */
  add({ session, space, state = '' }: Done, close: () => Promise<void>): SessionState {
    if (!this.anySession) this.#sessions.clear();
    const added = { id: session, state, close };
    this.#sessions.add(added);
    this.#space = space;
    this.generation = this.pool.generation;
    if (this.stored || this.replicas > 1) this.pool.lasting.add(this);
    return added;
  }

  remove(session: SessionState): void {
    this.#sessions.delete(session);
    if (this.#sessions.size === 0) this.pool.lasting.delete(this);
  }

  async closeSessions(): Promise<void> {
    await Promise.all([...this.#sessions].map((session) => session.close()));
  }

  noteReset({ space }: Done): void {
    this.#space = space;
    for (const session of this.#sessions) session.state = '';
  }

  async resume(ask: (request: Request) => Promise<Done>, poolNodes: number): Promise<void> {
    const { pool, nodes, replicas, warehouse, spaces, stored } = this;
    if (stored) await pool.commandLeader({ kind: 'openVolume', ...stored });
    const shape = { nodes, replicas, warehouse, volume: stored?.volume };
    const sessions = [...this.#sessions];
    this.nodes = (await ask({ type: 'resume', ...shape, poolNodes, spaces, sessions })).nodes;
    this.generation = pool.generation;
  }

  lose(error: unknown): void {
    this.pool.lasting.delete(this);
    this.#sessions.clear();
    this.#loss = error;
  }

  lostError(): unknown {
    return this.stored ? this.#loss : leaderLost((this.#loss as Error | undefined)?.message);
  }
}
