// A connection's start: TLS, the client's parameters, and its password.
import type { SecureContext } from 'node:tls';
import { closed, SqlError, unsupported } from '../client/errors.ts';
import type { NamedSetting } from '../client/socket_protocol.ts';
import { authentication, negotiateVersion } from './backend.ts';
import { Reader, textOf, violation } from './bytes.ts';
import { type Opening, parseOpening } from './frontend.ts';
import type { Link } from './link.ts';
import { MECHANISM, type Verifier } from './scram.ts';

export interface Login {
  type: 'login';
  user: string;
  database: string;
  settings: NamedSetting[];
}

export interface Gate {
  verifier: Verifier;
  /** With it, no client is let in without TLS. */
  tls?: SecureContext;
}

const refusal = (code: string, message: string) => new SqlError({ code, message });

async function readBody(link: Link, type: string): Promise<Buffer> {
  const frame = await link.read();
  if (!frame) throw closed();
  if (frame.type !== type) throw violation('expected a SASL response');
  return frame.body;
}

async function readOpening(link: Link, { tls }: Gate) {
  const asked = new Set<string>();
  for (;;) {
    const opening = parseOpening(await readBody(link, ''));
    if (opening.type === 'cancel' || opening.type === 'startup') return opening;
    if (asked.has(opening.type) || link.isSecure) throw violation('encryption was asked for twice');
    asked.add(opening.type);
    if (opening.type === 'ssl' && tls) link.startTls(tls);
    else link.write(Buffer.from('N'));
  }
}

async function checkPassword(link: Link, verifier: Verifier, user: string): Promise<void> {
  link.framer.isTyped = true;
  link.write(authentication('sasl', `${MECHANISM}\0\0`));
  const first = new Reader(await readBody(link, 'p'));
  if (first.string() !== MECHANISM) throw violation('invalid SASL authentication mechanism');
  const { challenge, check } = verifier.start(textOf(first.value() ?? Buffer.of()));
  link.write(authentication('saslContinue', challenge));
  const signature = check(textOf(await readBody(link, 'p')));
  if (!signature) throw refusal('28P01', `password authentication failed for user "${user}"`);
  link.write(authentication('saslFinal', signature));
  link.write(authentication('ok'));
}

/** As in PGOPTIONS: `-c name=value` or `--name=value`, where a backslash keeps a blank. */
function settingsInOptions(options: string): NamedSetting[] {
  const words = (options.match(/(?:\\.|\S)+/gs) ?? []).map((word) => word.replace(/\\(.)/gs, '$1'));
  const settings = [];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const whole = word === '-c' ? `-c${words.shift()}` : word;
    const [, name, value = ''] = /^-[c-]([^=]+)=(.*)$/s.exec(whole) ?? [];
    if (!name) throw refusal('42601', `invalid command-line argument for server process: ${word}`);
    settings.push({ name: name.replaceAll('-', '_'), value });
  }
  return settings;
}

const NO_SETTINGS = /^(user|database|options|replication|_pq_\..*)$/;
/** SQL_ASCII asks that nothing be converted. */
const UNCONVERTED = /^'?(utf-?8|unicode|sql_ascii)'?$/i;

function settingsOf(parameters: Map<string, string>): NamedSetting[] {
  if (!/^(false|off|no|0)$/i.test(parameters.get('replication') ?? 'off'))
    throw unsupported('a replication connection');
  const named = [...parameters].map(([name, value]) => ({ name, value }));
  return [...settingsInOptions(parameters.get('options') ?? ''), ...named].filter(
    ({ name, value }) =>
      !NO_SETTINGS.test(name) && !(name === 'client_encoding' && UNCONVERTED.test(value)),
  );
}

/** Up to AuthenticationOk, or the cancel request that comes in a login's place. */
export async function admit(
  link: Link,
  gate: Gate,
): Promise<Login | (Opening & { type: 'cancel' })> {
  const opening = await readOpening(link, gate);
  if (opening.type === 'cancel') return opening;
  const { major, minor, parameters } = opening;
  if (major !== 3)
    throw unsupported(`frontend protocol ${major}.${minor}`, 'The server speaks 3.0.');
  const extensions = [...parameters.keys()].filter((name) => name.startsWith('_pq_.'));
  if (minor > 0 || extensions.length > 0) link.write(negotiateVersion(extensions));
  if (gate.tls && !link.isSecure) throw refusal('28000', 'this server takes only TLS connections');
  const user = parameters.get('user');
  if (!user) throw refusal('28000', 'no user name specified in startup packet');
  await checkPassword(link, gate.verifier, user);
  const database = parameters.get('database') || user;
  return { type: 'login', user, database, settings: settingsOf(parameters) };
}
