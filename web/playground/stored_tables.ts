// Where the user's tables are stored. A database's number of replicas is fixed, so a change copies
// the tables to a new one. Each number has a name of its own, and the old one goes last.
import { connect, type Database, deleteStored, storedBytes } from '../../wasm/browser.ts';
import { REPLICA_COUNTS, type Replicas } from '../ui/cluster_log.ts';

const dataDirOf = (replicas: number) => `playground-${replicas}`;

/** `noted` settles which is whole, if a change of replicas was cut short and has left two. */
export async function openStoredTables(noted: Replicas, nodes: number): Promise<Database> {
  for (const replicas of [noted, ...REPLICA_COUNTS]) {
    const dataDir = dataDirOf(replicas);
    if ((await storedBytes(dataDir)) > 0) return connect({ dataDir });
  }
  return connect({ dataDir: dataDirOf(noted), nodes: Math.max(nodes, noted), replicas: noted });
}

export async function storeCopy(load: Blob, replicas: Replicas): Promise<Database> {
  const dataDir = dataDirOf(replicas);
  await deleteStored(dataDir);
  return connect({ dataDir, load, replicas }).catch(async (error) => {
    await deleteStored(dataDir);
    throw error;
  });
}

export async function deleteStoredTables(except?: Database): Promise<void> {
  for (const replicas of REPLICA_COUNTS) {
    if (replicas !== except?.replicas) await deleteStored(dataDirOf(replicas));
  }
}

export async function storedTableBytes(): Promise<number> {
  const sizes = await Promise.all(REPLICA_COUNTS.map((each) => storedBytes(dataDirOf(each))));
  return sizes.reduce((sum, bytes) => sum + bytes);
}
