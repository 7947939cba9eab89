// A connection's session on the leader. It runs one request at a time, and writes to the client what
// is the same however a statement came: rows, notices, COPY, and changes of settings.
import { closed } from '../client/errors.ts';
import type { Call } from '../client/pool.ts';
import type { Session } from '../client/session.ts';
import type {
  SocketField,
  SocketReply,
  SocketResult,
  SocketStep,
  TransactionStatus,
} from '../client/socket_protocol.ts';
import { COPY_DONE, copyResponse, parameterStatus, report } from './backend.ts';
import type { Codec } from './binary/codec.ts';
import { COPY_TRAILER, rowsToBinary, withCopyHeader } from './binary/rows.ts';
import { codecOf } from './binary/values.ts';
import type { Databases } from './databases.ts';
import type { Link } from './link.ts';
import { upload } from './upload.ts';

/** What differs between a simple query, a portal and a description. */
export interface Reception {
  /** Before anything else of a statement. It has fields if rows are to come. */
  onStart?(fields?: SocketField[]): void;
  /** Which columns are binary. */
  binary?(fields: SocketField[]): boolean[];
  /** Gives those of the rows that are to be written now. */
  admitRows?(frames: Buffer): Buffer;
  onResult?(result: SocketResult): void;
}

/** The statement whose replies are coming. */
interface Current {
  fields?: SocketField[];
  hasStarted?: boolean;
  codecs?: (Codec | undefined)[];
  copy?: { isBinary: boolean; hasRows?: boolean };
  endUpload?: () => void;
}

const CREDITS_AT_ONCE = 2;

export class RemoteSession {
  status: TransactionStatus = 'I';
  /** Told of each result, for what it has made void. */
  onResult?: (result: SocketResult) => void;
  readonly #session: Session;
  readonly #link: Link;
  readonly #databases: Databases;
  readonly #name: string;
  readonly #reported = new Map<string, string>();
  #call?: Call;
  #ownWork?: AbortController;
  #current: Current = {};
  #owedCredits = 0;
  #toldOfDatabases = '';

  constructor(session: Session, link: Link, databases: Databases, name: string) {
    this.#session = session;
    this.#link = link;
    this.#databases = databases;
    this.#name = name;
  }

  cancel(): void {
    this.#call?.cancel();
    this.#ownWork?.abort();
  }

  get isLost(): boolean {
    return this.#session.isLost;
  }

  async run(step: SocketStep, reception: Reception = {}): Promise<void> {
    if (this.#link.isClosed) throw closed();
    const session = this.#session;
    const uploads: Promise<void>[] = [];
    let forServer: SocketResult | undefined;
    let fault: unknown;
    const onSocketReply = (reply: SocketReply) => {
      try {
        if (reply.type === 'status') this.#takeStatus(reply);
        else if (fault) return;
        else if (reply.type === 'result' && reply.database) forServer = reply;
        else this.#take(reply, reception, uploads);
      } catch (error) {
        fault = error;
        this.cancel();
      }
    };
    const databases = step.type === 'query' ? this.#newDatabases() : undefined;
    const request = { ...step, databases, socket: true, session: session.id } as const;
    this.#owedCredits = 0;
    this.#call = session.call(request, { onSocketReply });
    try {
      await this.#call.done;
    } catch (error) {
      throw fault ?? error;
    } finally {
      this.#call = undefined;
      this.#endStatement();
      if (uploads.length > 0) await Promise.all(uploads);
    }
    if (fault) throw fault;
    if (!forServer?.database) return;
    this.#ownWork = new AbortController();
    const notice = await this.#databases.carryOut(
      forServer.database,
      this.#name,
      this.#ownWork.signal,
    );
    if (notice) forServer.notices.push({ severity: 'NOTICE', code: '00000', message: notice });
    this.#take(forServer, reception, uploads);
  }

  /** For pg_database, unless this leader has them. */
  #newDatabases() {
    const version = `${this.#databases.version} ${this.#session.pool.generation}`;
    if (version === this.#toldOfDatabases) return undefined;
    this.#toldOfDatabases = version;
    return this.#databases.names.map((name) => ({ name }));
  }

  #takeStatus({ status, settings }: SocketReply & { type: 'status' }): void {
    this.status = status;
    for (const [name, value] of Object.entries(settings)) {
      // A new leader tells them all again.
      if (this.#reported.get(name) !== value) this.#link.write(parameterStatus(name, value));
      this.#reported.set(name, value);
    }
  }

  #take(reply: SocketReply, reception: Reception, uploads: Promise<void>[]): void {
    const current = this.#current;
    const link = this.#link;
    if (reply.type === 'fields') {
      // After a fault, the leader may start a result again, so it is described only with its rows.
      current.fields = reply.fields;
      const binary = reception.binary?.(reply.fields);
      if (binary?.includes(true))
        current.codecs = reply.fields.map((field, at) => (binary[at] ? codecOf(field) : undefined));
      return;
    }
    const isFirst = !current.hasStarted;
    current.hasStarted = true;
    if (isFirst) reception.onStart?.(current.fields);
    if (reply.type === 'frames') {
      this.#takeRows(reply.bytes, reception);
    } else if (reply.type === 'result') {
      if (current.copy?.isBinary) this.#writeCopy(COPY_TRAILER);
      if (current.copy) link.write(COPY_DONE);
      for (const notice of reply.notices) link.write(report(notice.severity, notice));
      this.#endStatement();
      this.onResult?.(reply);
      reception.onResult?.(reply);
      // The next statement may take long.
      if (reply.notices.length > 0) link.flush();
    } else if (reply.type === 'copyOut' && isFirst) {
      if (reply.binary) current.codecs = reply.fields.map(codecOf);
      current.copy = { isBinary: reply.binary };
      link.write(copyResponse('out', reply.fields.length, reply.binary));
    } else if (reply.type === 'copyIn') {
      if (reply.binary) reply.fields.forEach(codecOf);
      link.write(copyResponse('in', reply.fields.length, reply.binary));
      const used = new Promise<void>((resolve) => {
        current.endUpload = resolve;
      });
      uploads.push(upload(link, this.#session.pool, this.#call as Call, reply, used));
    }
  }

  #takeRows({ buffer, byteOffset, length }: Uint8Array, reception: Reception): void {
    const { codecs, copy } = this.#current;
    const text = Buffer.from(buffer, byteOffset, length);
    const frames = codecs ? rowsToBinary(text, codecs, copy ? 'd' : 'D') : text;
    if (copy) this.#writeCopy(frames);
    else this.#link.write(reception.admitRows?.(frames) ?? frames);
    // A short result needs no message back, as the leader starts with a few credits.
    if (++this.#owedCredits < CREDITS_AT_ONCE) return;
    this.#owedCredits = 0;
    const call = this.#call;
    this.#link.flush();
    this.#link.whenRoom(() => {
      for (let credit = 0; credit < CREDITS_AT_ONCE; credit++) call?.more();
    });
  }

  #writeCopy(frames: Buffer): void {
    const copy = this.#current.copy as NonNullable<Current['copy']>;
    this.#link.write(copy.isBinary && !copy.hasRows ? withCopyHeader(frames) : frames);
    copy.hasRows = true;
  }

  #endStatement(): void {
    this.#current.endUpload?.();
    this.#current = {};
  }
}
