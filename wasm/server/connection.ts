// One client, from its login on: it takes each message in turn, and after an error skips to a Sync.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { SqlError, unsupported } from '../client/errors.ts';
import * as backend from './backend.ts';
import { ExtendedQueries } from './extended.ts';
import { type Frame, isKnown, type Message, parseMessage } from './frontend.ts';
import { MAX_MESSAGE_BYTES, MAX_UNREAD_BYTES } from './limits.ts';
import type { Link } from './link.ts';
import type { RemoteSession } from './remote_session.ts';

/** Any other error is a fault of the server's, which must end no more than its connection. */
export const asSqlError = (error: unknown) =>
  error instanceof SqlError
    ? error
    : new SqlError({ code: 'XX000', message: `internal error: ${error}` });

export class Connection {
  readonly processId: number;
  readonly #secret = randomBytes(4);
  readonly #link: Link;
  readonly #session: RemoteSession;
  readonly #extended: ExtendedQueries;
  #skipsToSync = false;

  constructor(link: Link, session: RemoteSession, processId: number) {
    this.processId = processId;
    this.#link = link;
    this.#session = session;
    this.#extended = new ExtendedQueries(session, link);
    link.onClose = () => session.cancel();
  }

  knows(secret: Buffer): boolean {
    return secret.length === this.#secret.length && timingSafeEqual(secret, this.#secret);
  }

  cancel(): void {
    this.#session.cancel();
  }

  /** Until the client leaves. What it throws ends the connection. */
  async serve(): Promise<void> {
    const link = this.#link;
    link.framer.maxBytes = MAX_MESSAGE_BYTES;
    link.write(backend.backendKey(this.processId, this.#secret));
    link.write(backend.readyForQuery('I'));
    for (let frame = await link.read(); frame && frame.type !== 'X'; frame = await link.read()) {
      if (!isKnown(frame)) parseMessage(frame);
      if (!this.#skipsToSync || frame.type === 'S') await this.#take(frame);
      // The Sync that frees the write lock must not wait for a slow reader.
      if (this.#session.status === 'i' && link.unreadBytes < MAX_UNREAD_BYTES) continue;
      if (link.isCongested) await new Promise<void>((resolve) => link.whenRoom(resolve));
    }
  }

  async #take(frame: Frame): Promise<void> {
    const endsCycle = 'QSF'.includes(frame.type);
    const session = this.#session;
    try {
      await this.#carryOut(parseMessage(frame));
    } catch (error) {
      if (!(error instanceof SqlError) || this.#link.isClosed || session.isLost) throw error;
      // The leader has not heard of an error that was found here.
      if (session.status === 'T' || session.status === 'i') await session.run({ type: 'abort' });
      this.#link.write(backend.report('ERROR', error));
      this.#skipsToSync = true;
    }
    if (!endsCycle) return;
    this.#skipsToSync = false;
    if (session.status === 'I') this.#extended.endTransaction();
    this.#link.write(backend.readyForQuery(session.status));
    this.#link.flush();
  }

  #carryOut(message: Message): Promise<void> | void {
    switch (message.type) {
      case 'query':
        return this.#query(message.sql);
      case 'parse':
        return this.#extended.parse(message);
      case 'bind':
        return this.#extended.bind(message);
      case 'describe':
        return this.#extended.describe(message);
      case 'execute':
        return this.#extended.execute(message);
      case 'close':
        return this.#extended.close(message);
      case 'sync':
        if (this.#session.status !== 'i') return;
        return this.#session.run({ type: 'query', sql: '', script: true, sync: true });
      case 'flush':
        return this.#link.flush();
      case 'functionCall':
        throw unsupported('the function call message', 'Call the function in SQL.');
      default:
      // The rest of an upload whose COPY has failed.
    }
  }

  async #query(sql: string): Promise<void> {
    const link = this.#link;
    let isEmpty = true;
    await this.#extended.dropUnnamed();
    await this.#session.run(
      { type: 'query', sql, script: true, sync: true },
      {
        onStart: (fields) => fields && link.write(backend.rowDescription(fields)),
        onResult: (result) => {
          isEmpty = false;
          link.write(backend.commandComplete(result));
        },
      },
    );
    if (isEmpty) link.write(backend.commandComplete());
  }
}
