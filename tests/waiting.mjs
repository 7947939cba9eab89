// Waiting for a state, under Node and in the browser tests alike.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

/** How long a state may take to come. Only a test that fails waits this long. */
export const TIMEOUT_MS = Number(process.env.BROWSER_TIMEOUT_MS ?? 90_000);
const POLL_MS = 20;

/** Repeats `check` until its assertions hold, and gives its value. */
export async function eventually(check) {
  const deadline = Date.now() + TIMEOUT_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (!(error instanceof assert.AssertionError) || Date.now() > deadline) throw error;
      await sleep(POLL_MS);
    }
  }
}

/** The script's last result, or else { error, profile } once every node has stopped. */
export async function execToEnd(db, script, options) {
  let latest;
  const onProgress = (profile) => {
    latest = profile;
  };
  try {
    return (await db.exec(script, { ...options, onProgress })).at(-1);
  } catch (error) {
    assert.ok(error.profile, error.message);
    latest = error.profile;
    // After a timeout that the nodes were not told of, progress goes on until they have stopped.
    if (latest.state === 'timed_out') {
      await eventually(() =>
        assert.ok(latest.perNode.every((node) => node.stoppedMs !== undefined)),
      );
    }
    return { error, profile: latest };
  }
}
