// What the tests of storage and replicas share.
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '../../dist/node.js';

/** `workers` gets each one as it starts, the leader first. */
export async function connectWatched(t, options) {
  const workers = [];
  const note = (worker) => workers.push(worker);
  process.on('worker', note);
  const db = await connect(options);
  t.after(() => {
    process.off('worker', note);
    return db.close();
  });
  return { db, workers };
}

export async function using(options, work) {
  const db = await connect(options);
  try {
    return await work(db);
  } finally {
    await db.close();
  }
}

/** The last statement's rows, a line each. */
export async function text(db, sql) {
  const results = await db.exec(sql, { rowMode: 'array', textValues: true });
  return results
    .at(-1)
    .rows.map((row) => row.join('|'))
    .join('\n');
}

export async function settled(db) {
  let state = await db.clusterState();
  for (; !state.isSettled; state = await db.clusterState()) await sleep(50);
  return state;
}
