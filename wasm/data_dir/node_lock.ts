// A dataDir under Node: a folder with one file, and one opener at a time.
//
// Node has no flock, and a lock file would outlast a crash. So each opener listens on a socket of its
// own in the folder, and then looks for another that answers. Of two that come together at least one
// sees the other, and a socket whose process has ended refuses the connection.
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { LOCK_WAIT_MS, openElsewhere } from '../client/errors.ts';
import type { LockedDataDir } from '../client/platform.ts';
import { attempt, failure, syncFolder } from '../worker/node_files.ts';

const FILE = 'hotshard.db';
const SOCKET = /^lock-[\da-f]{12}$/;
/** A socket's whole path has about 100 bytes on macOS, and a few more on Linux. */
const LONGEST_FOLDER_BYTES = 80;

type Release = () => void;

const held = new Set<Release>();

function releaseAll(): void {
  for (const release of held) release();
}

async function listen(address: string, remove?: () => void): Promise<Release> {
  const server = createServer((socket) => socket.destroy()).unref();
  // A worker of node:cluster would otherwise share its primary's socket.
  await once(server.listen({ path: address, exclusive: true }), 'listening');
  const release = () => {
    held.delete(release);
    if (held.size === 0) process.off('exit', releaseAll);
    server.close();
    remove?.();
  };
  if (held.size === 0) process.on('exit', releaseAll);
  held.add(release);
  return release;
}

async function answers(address: string): Promise<boolean> {
  const socket = connect(address);
  const error = await once(socket, 'connect').then(
    () => undefined,
    (refusal) => refusal,
  );
  socket.destroy();
  return error?.code !== 'ECONNREFUSED' && error?.code !== 'ENOENT';
}

/** `alias` is a short path to the folder. */
async function trySocket(folder: string, alias: string): Promise<Release | undefined> {
  const own = `lock-${randomBytes(6).toString('hex')}`;
  const remove = (name: string) => rmSync(join(folder, name), { force: true });
  const release = await listen(join(alias, own), () => remove(own));
  let isAlone = true;
  for (const name of readdirSync(folder)) {
    if (name === own || !SOCKET.test(name)) continue;
    if (await answers(join(alias, name))) isAlone = false;
    else remove(name);
  }
  // Another may have found it before it listened, and so taken it for a dead one.
  if (isAlone && existsSync(join(folder, own))) return release;
  release();
  return undefined;
}

async function tryLock(folder: string): Promise<Release | undefined> {
  if (process.platform === 'win32') {
    const name = createHash('sha256').update(folder.toLowerCase()).digest('hex');
    return listen(`\\\\.\\pipe\\hotshard-${name}`).catch((error) => {
      if (error.code === 'EADDRINUSE') return undefined;
      throw error;
    });
  }
  if (Buffer.byteLength(folder) <= LONGEST_FOLDER_BYTES) return trySocket(folder, folder);
  const alias = join(tmpdir(), `hotshard-${randomBytes(6).toString('hex')}`);
  symlinkSync(folder, alias);
  return trySocket(folder, alias).finally(() => rmSync(alias));
}

function makeFolder(dataDir: string): string {
  const folder = resolve(dataDir.startsWith('file:') ? fileURLToPath(dataDir) : dataDir);
  const first = mkdirSync(folder, { recursive: true });
  // A commit is not safe while a crash could still lose the way to its file.
  for (let made = folder; first && made.length >= first.length; made = dirname(made)) {
    syncFolder(dirname(made));
  }
  return realpathSync(folder);
}

export async function lockDataDir(dataDir: string): Promise<LockedDataDir> {
  const folder = attempt(`create the folder "${dataDir}"`, () => makeFolder(dataDir));
  const untilMs = performance.now() + LOCK_WAIT_MS;
  do {
    const release = await tryLock(folder).catch((error) => {
      throw failure(`lock the folder "${dataDir}"`, error);
    });
    if (release) return { file: join(folder, FILE), release: async () => release() };
    await sleep(20 + 80 * Math.random());
  } while (performance.now() < untilMs);
  throw openElsewhere(dataDir);
}
