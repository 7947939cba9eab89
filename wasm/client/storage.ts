// Opens a database from a dataDir or a dump, and makes a dump. The leader does the reading and writing,
// on volumes that are opened for it here.
import { withDefaults } from './connect_options.ts';
import { invalidArgument, leaderLost } from './errors.ts';
import type { Pool } from './pool.ts';
import type { Shape, VolumePlace } from './protocol.ts';
import { Session } from './session.ts';

async function openVolume(pool: Pool, place: VolumePlace): Promise<number> {
  const volume = pool.nextId();
  await pool.commandLeader({ kind: 'openVolume', volume, place });
  return volume;
}

export const closeVolume = (pool: Pool, volume: number) =>
  pool.commandLeader({ kind: 'closeVolume', volume });

/** `wanted` is for a database that is new, but its replicas also override a dump's. */
export async function openStored(pool: Pool, wanted: Partial<Shape>, stored?: string, load?: Blob) {
  const [file] = await Promise.all([load && pool.platform.shareFile(load), pool.ensure(0)]);
  try {
    const place = { stored };
    const volume = stored === undefined ? undefined : await openVolume(pool, place);
    const source = file === undefined ? undefined : await openVolume(pool, { file });
    const origin = { ...withDefaults(wanted), volume, source };
    const { nodes, replicas } = await pool.call({ type: 'examine', ...origin }).done;
    if (load && replicas > (wanted.nodes ?? nodes))
      throw invalidArgument(
        `${replicas} replicas need at least as many nodes, not ${wanted.nodes}`,
      );
    const session = await Session.open(
      pool,
      { ...origin, nodes },
      volume === undefined ? undefined : { volume, place },
    );
    if (source !== undefined) await closeVolume(pool, source);
    return session;
  } finally {
    if (file !== undefined) pool.platform.releaseFile(file);
  }
}

/** The caller must hold the session. */
export async function dump(session: Session, attempts = 2): Promise<Blob> {
  const { pool, cluster, id } = session;
  await pool.ensure(0);
  const volume = await openVolume(pool, {});
  let failure: unknown;
  await pool.call({ type: 'dump', session: id, volume }).done.catch((error) => {
    failure = error;
  });
  const { generation } = pool;
  const closed = generation === cluster.generation ? await closeVolume(pool, volume) : undefined;
  if (closed?.bytes && !failure) return closed.bytes;
  // The volume has gone with a leader that died.
  if (!closed && attempts > 1 && pool.lasting.has(cluster)) return dump(session, attempts - 1);
  throw failure ?? leaderLost();
}
