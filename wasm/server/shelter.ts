// Where the databases that clients make are kept: in memory, or if the first is stored, each in a
// dataDir of its own inside the first one's.
import { createHash } from 'node:crypto';
import { existsSync, fsyncSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { SqlError } from '../client/errors.ts';
import { Session } from '../client/session.ts';
import { closeVolume, dump, openStored } from '../client/storage.ts';
import { attempt, syncFolder, withOpenFile, writeFully } from '../worker/node_files.ts';

export interface Held {
  /** It runs no statement, and keeps the database alive. */
  session: Session;
  close(): Promise<void>;
}

export interface Shelter {
  /** Of those that an earlier server left. */
  names(): string[];
  reopen(name: string): Promise<Held>;
  /** A copy of the model's database, or an empty one. */
  create(name: string, model?: Session): Promise<Held>;
  /** It has been closed. */
  remove(name: string): Promise<void>;
}

const shapeOf = ({ cluster: { nodes, replicas, warehouse } }: Session) => ({
  nodes,
  replicas,
  warehouse,
});

function inMemory(first: Session): Shelter {
  const create = async (_name: string, model?: Session) => {
    const session = await (model?.clone() ?? Session.open(first.pool, shapeOf(first)));
    return { session, close: () => session.close() };
  };
  return { names: () => [], reopen: create, create, remove: async () => {} };
}

/** Holds the database's name. It is written last and removed first, so a crash leaves all or none. */
const NAME_FILE = 'name';

function onDisk(first: Session, root: string): Shelter {
  const { pool } = first;
  const folderOf = (name: string) =>
    join(root, createHash('sha256').update(name).digest('hex').slice(0, 32));

  async function open(name: string, load?: Blob): Promise<Held> {
    const locked = await pool.platform.lockDataDir(folderOf(name));
    try {
      const session = await openStored(pool, shapeOf(first), locked.file, load);
      const { cluster } = session;
      const close = () =>
        cluster
          .closeSessions()
          .then(() => cluster.stored && closeVolume(pool, cluster.stored.volume))
          .then(() => {})
          .finally(locked.release);
      return { session, close };
    } catch (error) {
      await locked.release();
      throw error;
    }
  }

  function writeName(name: string): void {
    const path = join(folderOf(name), NAME_FILE);
    withOpenFile(`${path}.new`, 'w', (fd) => {
      writeFully(fd, 0, Buffer.from(name));
      fsyncSync(fd);
    });
    renameSync(`${path}.new`, path);
    syncFolder(folderOf(name));
  }

  const isNamed = (folder: string) => existsSync(join(folder, NAME_FILE));

  return {
    names: () =>
      attempt(`read the folder "${root}"`, () =>
        (existsSync(root) ? readdirSync(root) : [])
          .filter((folder) => isNamed(join(root, folder)))
          .map((folder) => readFileSync(join(root, folder, NAME_FILE), 'utf8')),
      ),

    async reopen(name) {
      // Another server of the same handle may have dropped it.
      if (isNamed(folderOf(name))) return open(name);
      throw new SqlError({ code: '3D000', message: `database "${name}" does not exist` });
    },

    async create(name, model) {
      // Another server of the same handle may have made it.
      if (isNamed(folderOf(name)))
        throw new SqlError({ code: '42P04', message: `database "${name}" already exists` });
      await this.remove(name);
      const held = await open(name, model && (await dump(model)));
      try {
        attempt(`store the database "${name}"`, () => writeName(name));
      } catch (error) {
        await held.close();
        throw error;
      }
      return held;
    },

    async remove(name) {
      const folder = folderOf(name);
      if (!existsSync(folder)) return;
      const locked = await pool.platform.lockDataDir(folder);
      try {
        attempt(`remove the database "${name}"`, () => {
          rmSync(join(folder, NAME_FILE), { force: true });
          syncFolder(folder);
          rmSync(folder, { recursive: true });
        });
      } finally {
        await locked.release();
      }
    },
  };
}

export function shelterFor(first: Session): Shelter {
  const file = first.cluster.stored?.place.stored;
  return file ? onDisk(first, join(dirname(file), 'databases')) : inMemory(first);
}
