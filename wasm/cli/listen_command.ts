// `hotshard listen`: runs its scripts, prints the URL, and serves until it is told to stop.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import type { ListenOptions } from '../node.ts';
import { attempt } from '../worker/node_files.ts';
import { Shell } from './shell.ts';
import { inputsOf, joinCommands, openDatabase, runBatch, STARTUP_OPTIONS } from './startup.ts';
import { applySetting, EXIT, parseSetting, UsageError, wholeNumber } from './usage.ts';

const OPTIONS = {
  ...STARTUP_OPTIONS,
  port: { type: 'string' },
  host: { type: 'string' },
  password: { type: 'string' },
  database: { type: 'string' },
  'tls-key': { type: 'string' },
  'tls-cert': { type: 'string' },
  'allow-files': { type: 'boolean' },
  'max-connections': { type: 'string' },
} as const;

/** Standard output is for the URL alone. */
const aside = async (text: string | Uint8Array) => void process.stderr.write(text);

function readTls(key?: string, cert?: string): ListenOptions['tls'] {
  if (key === undefined && cert === undefined) return undefined;
  if (!key || !cert) throw new UsageError('--tls-key and --tls-cert go together');
  const read = (path: string) => attempt(`read file "${path}"`, () => readFileSync(path));
  return { key: read(key), cert: read(cert) };
}

export async function listenCommand(args: string[]): Promise<number> {
  const { values, tokens } = parseArgs({
    args: joinCommands(args),
    options: OPTIONS,
    tokens: true,
  });
  const { port, host, database, 'max-connections': most } = values;
  const settings = (values.set ?? []).map(parseSetting);
  const options: ListenOptions = {
    port: port === undefined ? undefined : wholeNumber('--port', port, 0, 65535),
    host,
    database,
    password: values.password ?? (process.env.HOTSHARD_PASSWORD || undefined),
    tls: readTls(values['tls-key'], values['tls-cert']),
    allowFiles: values['allow-files'],
    maxConnections:
      most === undefined ? undefined : wholeNumber('--max-connections', most, 1, 10_000),
    settings: Object.fromEntries(settings),
  };
  const db = await openDatabase(values);
  try {
    // A transaction that a script leaves open must not keep the clients from writing.
    const setUp = await db.session();
    for (const [name, value] of settings) await applySetting(setUp, name, value);
    const status = await runBatch(new Shell(setUp, 'table', aside), inputsOf(tokens));
    await setUp.close();
    if (status !== EXIT.ok) return status;
    const { url } = await db.listen(options);
    const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
    console.log(url);
    if (process.stderr.isTTY)
      console.error('Clients connect to that URL. Ctrl-C stops the server.');
    await stopped;
    return EXIT.ok;
  } finally {
    await db.close();
  }
}
