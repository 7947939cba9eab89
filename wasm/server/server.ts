// Serves PostgreSQL's protocol: the port, the limits on who gets in, and each connection's life.
import { randomBytes } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { type AddressInfo, BlockList, createServer, isIPv6, type Socket } from 'node:net';
import { createSecureContext } from 'node:tls';
import { invalidArgument, SqlError } from '../client/errors.ts';
import type { ListenOptions, Server } from '../client/listen_options.ts';
import type { Session } from '../client/session.ts';
import type { SessionSignal } from '../client/socket_protocol.ts';
import { parameterStatus, report } from './backend.ts';
import { asSqlError, Connection } from './connection.ts';
import { Databases, type Tenant } from './databases.ts';
import { DEFAULT_LOGIN_MS, DEFAULT_MAX_CONNECTIONS, MAX_LOGINS } from './limits.ts';
import { Link } from './link.ts';
import { admit, type Gate, type Login } from './login.ts';
import { RemoteSession } from './remote_session.ts';
import { Verifier } from './scram.ts';
import { shelterFor } from './shelter.ts';

const DEFAULT_PORT = 5432;
const DEFAULT_NAME = 'hotshard';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

const fatal = (code: string, message: string) => report('FATAL', { code, message });
const TERMINATED = fatal('57P01', 'terminating connection due to administrator command');

class Clients {
  readonly #id: number;
  readonly #databases: Databases;
  readonly #gate: Gate;
  readonly #options: ListenOptions;
  readonly #all = new Set<Tenant>();
  /** By process id. */
  readonly #serving = new Map<number, { connection: Connection; tenant: Tenant }>();
  #admitted = 0;

  constructor(id: number, databases: Databases, gate: Gate, options: ListenOptions) {
    this.#id = id;
    this.#databases = databases;
    this.#gate = gate;
    this.#options = options;
  }

  readonly accept = (socket: Socket): void => {
    const link = new Link(socket);
    if (this.#all.size - this.#admitted >= MAX_LOGINS) {
      link.end(fatal('53300', 'too many connections are logging in'));
      return;
    }
    const ended = Promise.resolve()
      .then(() => this.#greet(link, tenant))
      .catch((error) => link.end(report('FATAL', asSqlError(error))))
      .finally(() => this.#all.delete(tenant));
    const tenant: Tenant = { ended, terminate: () => link.end(TERMINATED) };
    this.#all.add(tenant);
  };

  readonly signal = ({ type, session }: SessionSignal): void => {
    const found = this.#serving.get(session);
    if (type === 'terminate') found?.tenant.terminate();
    else found?.connection.cancel();
  };

  async close(): Promise<void> {
    for (const tenant of this.#all) tenant.terminate();
    await Promise.all([...this.#all].map(({ ended }) => ended));
    await this.#databases.close();
  }

  async #greet(link: Link, tenant: Tenant): Promise<void> {
    const { loginTimeout = DEFAULT_LOGIN_MS, maxConnections = DEFAULT_MAX_CONNECTIONS } =
      this.#options;
    const late = () => link.end(fatal('57014', 'canceling authentication due to timeout'));
    const timer = setTimeout(late, loginTimeout);
    const wish = await admit(link, this.#gate).finally(() => clearTimeout(timer));
    if (wish.type === 'cancel') {
      const { connection } = this.#serving.get(wish.processId) ?? {};
      if (connection?.knows(wish.secret)) connection.cancel();
      return link.end();
    }
    if (this.#admitted >= maxConnections)
      return link.end(fatal('53300', 'sorry, too many clients already'));
    this.#admitted++;
    let session: Session | undefined;
    let last: Buffer | undefined;
    try {
      session = await this.#databases.enter(wish.database, tenant);
      await this.#serve(link, tenant, wish, session);
    } catch (error) {
      last = report('FATAL', asSqlError(error));
    }
    // A client that has seen its socket close finds its locks gone, and its place free.
    this.#admitted--;
    await session?.close();
    link.end(last);
  }

  async #serve(link: Link, tenant: Tenant, login: Login, session: Session): Promise<void> {
    const { allowFiles: files = false, settings } = this.#options;
    const remote = new RemoteSession(session, link, this.#databases, login.database);
    await remote.run({
      ...login,
      server: this.#id,
      files,
      settings: [...named(settings), ...login.settings],
    });
    link.write(parameterStatus('session_authorization', login.user));
    const connection = new Connection(link, remote, session.id);
    this.#serving.set(connection.processId, { connection, tenant });
    await connection.serve().finally(() => this.#serving.delete(connection.processId));
  }
}

async function addressOf({ host = '127.0.0.1', tls }: ListenOptions): Promise<string> {
  const { address, family } = await lookup(host).catch(({ code }) => {
    throw invalidArgument(`cannot find the host "${host}" (${code})`);
  });
  if (tls || LOOPBACK.check(address, family === 6 ? 'ipv6' : 'ipv4')) return address;
  throw new SqlError({
    code: '22023',
    message: `cannot listen on ${host} without TLS, since it is not a loopback address`,
    hint: 'Give a key and a certificate: the option tls, or --tls-key and --tls-cert.',
  });
}

function secureContextOf({ key, cert }: NonNullable<ListenOptions['tls']>) {
  try {
    return createSecureContext({ key: Buffer.from(key), cert: Buffer.from(cert) });
  } catch (error) {
    throw invalidArgument(`cannot use the TLS key and certificate: ${(error as Error).message}`);
  }
}

function named(settings: ListenOptions['settings'] = {}) {
  return Object.entries(settings).map(([name, value]) => ({ name, value }));
}

/** So that a mistake in them fails the start, and not every connection. */
async function checkSettings(handle: Session, given: ListenOptions['settings']): Promise<void> {
  const settings = named(given);
  if (settings.length === 0) return;
  const trial = await handle.sibling();
  const login = {
    type: 'login',
    server: 0,
    user: '',
    database: '',
    files: false,
    settings,
  } as const;
  await trial.call({ ...login, socket: true, session: trial.id }).done.finally(() => trial.close());
}

function urlOf({ address, port }: AddressInfo, options: ListenOptions & { password: string }) {
  const { host = address, password, database = DEFAULT_NAME, tls } = options;
  const named = /^(0\.0\.0\.0|::)$/.test(address) ? 'localhost' : host;
  const [secret, path] = [password, database].map(encodeURIComponent);
  const place = `${isIPv6(named) ? `[${named}]` : named}:${port}`;
  return `postgresql://${DEFAULT_NAME}:${secret}@${place}/${path}${tls ? '?sslmode=require' : ''}`;
}

export async function listen(handle: Session, options: ListenOptions): Promise<Server> {
  const { port, password = randomBytes(18).toString('hex'), database = DEFAULT_NAME } = options;
  const address = await addressOf(options);
  const gate = {
    verifier: new Verifier(password),
    tls: options.tls && secureContextOf(options.tls),
  };
  await checkSettings(handle, options.settings);
  const databases = new Databases(database, handle, shelterFor(handle));
  const clients = new Clients(handle.pool.nextId(), databases, gate, options);
  const server = createServer();
  const bind = (number: number) => once(server.listen(number, address), 'listening');
  const bound = port === undefined ? bind(DEFAULT_PORT).catch(() => bind(0)) : bind(port);
  await bound.catch(({ code }) => {
    const message = `cannot listen on ${address}:${port ?? 0} (${code})`;
    throw new SqlError({ code: '58000', message });
  });
  // A failed accept, as when descriptors run out, loses only that client.
  server.on('connection', clients.accept).on('error', () => {});
  handle.pool.signalListeners.add(clients.signal);
  let closing: Promise<void> | undefined;
  return {
    url: urlOf(server.address() as AddressInfo, { ...options, password }),
    close() {
      handle.pool.signalListeners.delete(clients.signal);
      if (!closing) server.close();
      closing ??= clients.close();
      return closing;
    },
  };
}
