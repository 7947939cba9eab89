// The extended query protocol: prepared statements, and the portals that are bound from them.
import { SqlError } from '../client/errors.ts';
import { quoteName } from '../client/quote.ts';
import type { SocketField, SocketQuery, SocketResult } from '../client/socket_protocol.ts';
import * as backend from './backend.ts';
import { codecOf, fromBinary } from './binary/values.ts';
import { textOf, violation } from './bytes.ts';
import {
  type Bind,
  type Execute,
  type Frame,
  type Parse,
  parseMessage,
  type Target,
} from './frontend.ts';
import { MAX_PORTALS, MAX_STATEMENTS, MAX_STATEMENTS_BYTES } from './limits.ts';
import type { Link } from './link.ts';
import type { Reception, RemoteSession } from './remote_session.ts';

interface Description {
  parameters: SocketField[];
  fields?: SocketField[];
}

interface Statement extends Pick<Parse, 'sql' | 'oids'> {
  /** An unnamed one that is run at once is not described, which saves a turn of the leader's. */
  description?: Description;
}

interface Portal {
  statement: Statement;
  params: NonNullable<SocketQuery['params']>;
  formats: boolean[];
  /** It is a cursor of the session's, which has its further rows. */
  isCursor?: boolean;
  /** Any other runs whole at its first Execute, and this is what that left. */
  rest?: { completion: backend.Completion; rows: Buffer };
}

interface Run {
  execute: Execute;
  describes: boolean;
}

const UNKNOWN_OID = 705;
const ALL_ROWS = -1;
/** The errors of a statement's text, and not of its run. */
const OF_BINDING = /^(42|3F|0A|25P02)/;

const error = (code: string, message: string) => new SqlError({ code, message });
const isBinaryAt = (formats: boolean[], at: number) =>
  formats[formats.length > 1 ? at : 0] ?? false;
const formatsFor = (fields: SocketField[], formats: boolean[]) =>
  fields.map((_, at) => isBinaryAt(formats, at));

/** Strings and comments may add to it. */
const highestParameter = (sql: string) =>
  (sql.match(/\$\d+/g) ?? []).reduce((most, found) => Math.max(most, Number(found.slice(1))), 0);

/** The size and number of the first rows, up to that many. */
function firstRows(frames: Buffer, most: number): [size: number, count: number] {
  let [size, count] = [0, 0];
  for (; size < frames.length && count < most; count++) size += 1 + frames.readInt32BE(size + 1);
  return [size, count];
}

export class ExtendedQueries {
  readonly #session: RemoteSession;
  readonly #link: Link;
  readonly #statements = new Map<string, Statement>();
  readonly #portals = new Map<string, Portal>();

  constructor(session: RemoteSession, link: Link) {
    this.#session = session;
    this.#link = link;
    session.onResult = ({ command, forgets, cursors }) => {
      if (forgets === '') this.#statements.clear();
      else if (forgets) this.#statements.delete(forgets);
      if (command === 'COMMIT') this.endTransaction();
      for (const [name, { isCursor }] of cursors ? this.#portals : []) {
        if (isCursor ? !cursors?.includes(name) : command === 'ROLLBACK')
          this.#portals.delete(name);
      }
    };
  }

  endTransaction(): void {
    this.#portals.clear();
  }

  /** A simple query takes the place of the unnamed statement and portal. */
  async dropUnnamed(): Promise<void> {
    this.#statements.delete('');
    await this.#dropPortal('');
  }

  async parse({ name, sql, oids }: Parse): Promise<void> {
    if (name === '') this.#statements.delete('');
    else this.#checkRoomFor(sql);
    // To the leader, a portal's next Execute is the one with no text.
    const statement: Statement = { sql: sql || ' ', oids };
    if (name === '' && (await this.#runAtOnce(statement))) return;
    await this.#describe(statement, name);
    this.#statements.set(name, statement);
    this.#link.write(backend.PARSE_COMPLETE);
  }

  async bind(bind: Bind): Promise<void> {
    const statement = this.#statement(bind.statement);
    await this.#open(bind, statement, statement.description ?? (await this.#describe(statement)));
    const run = this.#runAhead(0, bind.portal);
    if (run) await this.#runBound(run, [backend.BIND_COMPLETE], bind.resultFormats);
    else this.#link.write(backend.BIND_COMPLETE);
  }

  async describe({ isPortal, name }: Target): Promise<void> {
    const { statement, formats } = isPortal
      ? (this.#portals.get(name) ?? (await this.#declared(name)))
      : { statement: this.#statement(name), formats: [] };
    const { parameters, fields } = statement.description ?? (await this.#describe(statement));
    if (!isPortal) this.#link.write(backend.parameterDescription(parameters));
    this.#writeFields(fields, formats);
  }

  async execute({ portal: name, limit }: Execute, reception: Reception = {}): Promise<void> {
    const portal = this.#portals.get(name) ?? (await this.#declared(name));
    const { statement, params, formats, isCursor, rest } = portal;
    if (rest) return this.#writeRest(name, rest, limit);
    const { fields } = statement.description ?? {};
    const isBinary = (at: number) => isBinaryAt(formats, at);
    const kept: Buffer[] = [];
    let written = 0;
    const admitRows = (frames: Buffer) => {
      const [size, count] = firstRows(frames, limit - written);
      written += count;
      if (size < frames.length) kept.push(frames.subarray(size));
      return frames.subarray(0, size);
    };
    let completion: backend.Completion | undefined;
    const onResult = (result: SocketResult) => {
      completion = result;
      portal.isCursor = result.isCursor;
      if (!result.isCursor) portal.rest = { completion, rows: Buffer.concat(kept) };
    };
    await this.#session.run(
      {
        type: 'query',
        sql: isCursor ? '' : statement.sql,
        params: isCursor ? [] : params,
        name,
        limit: isCursor ? limit || ALL_ROWS : limit,
        columns: fields?.map(({ dataTypeID }, at) => ({ oid: dataTypeID, binary: isBinary(at) })),
        sync: this.#link.peek()?.type === 'S',
      },
      {
        ...reception,
        binary: (found) => formatsFor(found, formats),
        admitRows: limit > 0 ? admitRows : undefined,
        onResult,
      },
    );
    const isSuspended = limit > 0 && written === limit;
    this.#link.write(isSuspended ? backend.PORTAL_SUSPENDED : backend.commandComplete(completion));
  }

  async close({ isPortal, name }: Target): Promise<void> {
    if (isPortal) {
      await this.#dropPortal(name);
    } else {
      this.#statements.delete(name);
      if (name !== '') await this.#session.run({ type: 'forget', name });
    }
    this.#link.write(backend.CLOSE_COMPLETE);
  }

  /** The Execute of that portal, perhaps after its Describe, if they have come and stand there. */
  #runAhead(from: number, portal: string): Run | undefined {
    const describes = this.#link.peek(from)?.type === 'D';
    const frames = [this.#link.peek(from), this.#link.peek(from + Number(describes))];
    if (frames[1]?.type !== 'E') return undefined;
    const [target, execute] = frames.map((frame) => parseMessage(frame as Frame)) as [
      Target,
      Execute,
    ];
    const isOfPortal =
      execute.portal === portal && (!describes || (target.isPortal && target.name === portal));
    return isOfPortal ? { execute, describes } : undefined;
  }

  /** Takes the Bind and the Execute that have come with a Parse, if they need no types. */
  async #runAtOnce(statement: Statement): Promise<boolean> {
    const frame = this.#link.peek();
    const run = frame?.type === 'B' && this.#runAhead(1, '');
    if (!run) return false;
    const bind = parseMessage(frame) as Bind;
    const isPlain =
      bind.statement + bind.portal === '' &&
      bind.values.length === Math.max(highestParameter(statement.sql), statement.oids.length) &&
      ![...bind.valueFormats, ...bind.resultFormats].includes(true) &&
      bind.resultFormats.length <= 1;
    if (!isPlain) return false;
    this.#link.take();
    this.#statements.set('', statement);
    await this.#open(bind, statement);
    await this.#runBound(run, [backend.PARSE_COMPLETE, backend.BIND_COMPLETE], []);
    return true;
  }

  /**
   * The leader binds a statement only as it runs it. Drivers take an error that comes in place of the
   * acknowledgements to mean that nothing ran, and may then prepare again, so those are held back.
   */
  async #runBound({ execute, describes }: Run, owed: Buffer[], formats: boolean[]): Promise<void> {
    for (let taken = describes ? 2 : 1; taken > 0; taken--) this.#link.take();
    const acknowledge = () => {
      for (const message of owed.splice(0)) this.#link.write(message);
    };
    const onStart = (fields?: SocketField[]) => {
      acknowledge();
      if (describes) this.#writeFields(fields, formats);
    };
    try {
      await this.execute(execute, { onStart });
    } catch (failure) {
      if (!OF_BINDING.test((failure as SqlError).code)) acknowledge();
      throw failure;
    }
  }

  #checkRoomFor(sql: string): void {
    let size = sql.length;
    for (const each of this.#statements.values()) size += each.sql.length;
    if (this.#statements.size < MAX_STATEMENTS && size <= MAX_STATEMENTS_BYTES) return;
    const limits = `${MAX_STATEMENTS}, and ${MAX_STATEMENTS_BYTES / 2 ** 20} MB`;
    throw error('54000', `too many prepared statements: the limits are ${limits}`);
  }

  async #describe(statement: Statement, name = ''): Promise<Description> {
    const { sql, oids } = statement;
    const onResult = ({ parameters = [], fields }: SocketResult) => {
      const declared = parameters.map((found, at) => {
        const oid = oids[at];
        if (!oid || oid === UNKNOWN_OID || oid === found.dataTypeID) return found;
        // The engine has no such type, and reads its text as the SQL implies. Its bytes are not that.
        return { ...found, type: `with oid ${oid}`, dataTypeID: oid, base: 0 };
      });
      statement.description = { parameters: declared, fields };
    };
    const params = oids.map((oid) => ({ oid }));
    await this.#session.run({ type: 'query', describe: true, sql, params, name }, { onResult });
    return statement.description as Description;
  }

  async #open(bind: Bind, statement: Statement, description?: Description): Promise<void> {
    const { portal: name, values, valueFormats, resultFormats: formats } = bind;
    const { parameters, fields } = description ?? {};
    if (valueFormats.length > 1 && valueFormats.length !== values.length) {
      throw violation(
        `bind message has ${valueFormats.length} parameter formats but ${values.length} parameters`,
      );
    }
    if (parameters && parameters.length !== values.length) {
      throw violation(
        `bind message supplies ${values.length} parameters, but prepared statement "${bind.statement}" requires ${parameters.length}`,
      );
    }
    if (fields && formats.length > 1 && formats.length !== fields.length) {
      throw violation(
        `bind message has ${formats.length} result formats but query has ${fields.length} columns`,
      );
    }
    // Before a write has run.
    fields?.filter((_, at) => isBinaryAt(formats, at)).forEach(codecOf);
    if (name === '') await this.#dropPortal('');
    if (this.#portals.has(name)) throw error('42P03', `cursor "${name}" already exists`);
    if (this.#portals.size >= MAX_PORTALS)
      throw error('54000', `too many portals: the limit is ${MAX_PORTALS}`);
    const params = values.map((value, at) => {
      const oid = statement.oids[at] ?? 0;
      if (!value) return { oid };
      if (!isBinaryAt(valueFormats, at)) return { oid, text: textOf(value) };
      const codec = codecOf(parameters?.[at] as SocketField);
      return { oid, text: fromBinary(codec, value, `bind parameter ${at + 1}`) };
    });
    this.#portals.set(name, { statement, params, formats });
  }

  async #dropPortal(name: string): Promise<void> {
    const isCursor = this.#portals.get(name)?.isCursor;
    this.#portals.delete(name);
    // One of DECLARE's is not among these.
    if (isCursor || name !== '') await this.#session.run({ type: 'release', name });
  }

  #writeFields(fields: SocketField[] | undefined, formats: boolean[]): void {
    this.#link.write(
      fields ? backend.rowDescription(fields, formatsFor(fields, formats)) : backend.NO_DATA,
    );
  }

  #writeRest(name: string, rest: NonNullable<Portal['rest']>, limit: number): void {
    const { completion, rows } = rest;
    if (completion.rowCount === 0 && !['SELECT', ''].includes(completion.command))
      throw error('55000', `portal "${name}" cannot be run`);
    const [size, count] = firstRows(rows, limit || Number.POSITIVE_INFINITY);
    this.#link.write(rows.subarray(0, size));
    rest.rows = rows.subarray(size);
    this.#link.write(
      limit > 0 && count === limit
        ? backend.PORTAL_SUSPENDED
        : backend.commandComplete({ ...completion, rowCount: count, affectedRows: count }),
    );
  }

  #statement(name: string): Statement {
    const statement = this.#statements.get(name);
    if (statement) return statement;
    const which = name ? `prepared statement "${name}"` : 'unnamed prepared statement';
    throw error('26000', `${which} does not exist`);
  }

  /** A cursor of DECLARE's is a portal too. */
  async #declared(name: string): Promise<Portal> {
    const statement = { sql: `FETCH FROM ${quoteName(name)}`, oids: [] };
    if (name === '' || !(await this.#describe(statement)).fields)
      throw error('34000', `portal "${name}" does not exist`);
    return { statement, params: [], formats: [], isCursor: true };
  }
}
