// COPY FROM STDIN. The nodes read only files, so the client's data is put into one.
import { createWriteStream, openAsBlob } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { cancelled, SqlError } from '../client/errors.ts';
import { withTemporaryFile } from '../client/file_store.ts';
import type { Call, Pool } from '../client/pool.ts';
import type { SocketField } from '../client/socket_protocol.ts';
import { failure } from '../worker/node_files.ts';
import { copyToText } from './binary/rows.ts';
import { violation } from './bytes.ts';
import { parseMessage } from './frontend.ts';
import type { Link } from './link.ts';

/** Clients send a message for each row, and a write for each would be slow. */
const CHUNK_BYTES = 64 * 1024;

/** It leaves the link alone once the statement has ended, as after a cancel request. */
async function* copyData(link: Link, call: Call): AsyncGenerator<Buffer> {
  let hasEnded = false;
  let wake = () => {};
  const end = () => {
    hasEnded = true;
    wake();
  };
  call.done.then(end, end);
  let chunks: Buffer[] = [];
  for (let size = 0; ; ) {
    if (hasEnded || link.isClosed) throw cancelled();
    const frame = link.take();
    if (!frame) {
      await new Promise<void>((resolve) => {
        wake = resolve;
        void link.input().then(resolve);
      });
      continue;
    }
    const message = parseMessage(frame);
    if (message.type === 'copyDone') return yield Buffer.concat(chunks);
    if (message.type === 'copyFail')
      throw new SqlError({ code: '57014', message: `COPY from stdin failed: ${message.reason}` });
    // Some clients send these after every Execute.
    if (message.type === 'sync' || message.type === 'flush') continue;
    if (message.type !== 'copyData') throw violation('unexpected message during COPY from stdin');
    chunks.push(message.bytes);
    size += message.bytes.length;
    if (size < CHUNK_BYTES) continue;
    yield Buffer.concat(chunks);
    [chunks, size] = [[], 0];
  }
}

/** Answers the call with the file, which lasts until `used` resolves, or with why there is none. */
export async function upload(
  link: Link,
  pool: Pool,
  call: Call,
  { fields, binary }: { fields: SocketField[]; binary: boolean },
  used: Promise<unknown>,
): Promise<void> {
  let folder: string | undefined;
  try {
    folder = await mkdtemp(join(tmpdir(), 'hotshard-'));
    const path = join(folder, 'upload');
    const data = copyData(link, call);
    await pipeline(binary ? copyToText(data, fields) : data, createWriteStream(path));
    await withTemporaryFile(pool, await openAsBlob(path), (file) => {
      call.answer({ file });
      return used;
    });
  } catch (error) {
    const { code, message, hint } =
      error instanceof SqlError ? error : failure('hold the rows', error);
    call.answer({ error: { code, message, hint } });
  } finally {
    if (folder) await rm(folder, { recursive: true, force: true }).catch(() => {});
  }
}
