// `hotshard` with no subcommand: its flags, and where its input comes from.
import { writeFileSync } from 'node:fs';
import { blob } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import { connect } from '../node.ts';
import { attempt } from '../worker/node_files.ts';
import { isFormat } from './formats.ts';
import { linesOf } from './lines.ts';
import { runPrompt } from './prompt.ts';
import { Script, Stopped } from './script.ts';
import { Shell } from './shell.ts';
import {
  applySetting,
  EXIT,
  parseNodes,
  parseReplicas,
  parseSetting,
  parseWarehouse,
  UsageError,
} from './usage.ts';

const OPTIONS = {
  command: { type: 'string', short: 'c', multiple: true },
  file: { type: 'string', short: 'f', multiple: true },
  nodes: { type: 'string' },
  replicas: { type: 'string' },
  'data-dir': { type: 'string' },
  warehouse: { type: 'string' },
  format: { type: 'string', default: 'table' },
  set: { type: 'string', multiple: true },
  profile: { type: 'string' },
} as const;

interface Input {
  name: string;
  value?: string;
}

/** parseArgs would take SQL that starts with a `--` comment for a flag. */
const joinCommands = (args: string[]) =>
  args.flatMap((arg, i) => {
    const takesNext = (at: number) =>
      /^(-c|--command)$/.test(args[at] ?? '') && at + 1 < args.length;
    if (takesNext(i - 1)) return [`--command=${arg}`];
    return takesNext(i) ? [] : [arg];
  });

async function runInputs(shell: Shell, inputs: Input[]): Promise<void> {
  for (const { name, value = '' } of inputs) {
    if (shell.interrupted) return;
    if (name === 'command') {
      const readInput = () => blob(process.stdin) as Promise<Blob>;
      await new Script(shell, { readInput }).runAll(value.split('\n'));
    } else if (value === '-') {
      await new Script(shell, { name: 'stdin' }).runAll(linesOf(process.stdin, 'standard input'));
    } else {
      await new Script(shell).include(value);
    }
  }
}

/** The first error or Ctrl-C stops everything. */
async function runBatch(shell: Shell, inputs: Input[]): Promise<number> {
  process.on('SIGINT', () => {
    if (shell.interrupted || !shell.cancel()) process.exit(EXIT.interrupted);
    shell.interrupted = true;
  });
  try {
    await runInputs(shell, inputs);
  } catch (error) {
    if (!(error instanceof Stopped)) throw error;
    console.error(error.message);
    if (!shell.interrupted) return EXIT.failed;
  }
  return shell.interrupted ? EXIT.interrupted : EXIT.ok;
}

function saveProfile({ lastProfile }: Shell, path: string): void {
  if (!lastProfile) console.error('hotshard: no statement ran, so there is no profile to save');
  else
    attempt(`write file "${path}"`, () => writeFileSync(path, `${JSON.stringify(lastProfile)}\n`));
}

export async function shellCommand(args: string[]): Promise<number> {
  const { values, tokens } = parseArgs({
    args: joinCommands(args),
    options: OPTIONS,
    tokens: true,
  });
  if (!isFormat(values.format)) throw new UsageError('--format takes table, csv, json or arrow');
  const settings = (values.set ?? []).map(parseSetting);
  const inputs: Input[] = tokens.flatMap((token) =>
    token.kind === 'option' && ['command', 'file'].includes(token.name) ? [token] : [],
  );
  if (inputs.length === 0 && !process.stdin.isTTY) inputs.push({ name: 'file', value: '-' });

  const nodes = values.nodes === undefined ? undefined : parseNodes(values.nodes);
  const replicas = parseReplicas(values.replicas, nodes);
  const dataDir = values['data-dir'];
  if (dataDir === '') throw new UsageError('--data-dir takes a folder');
  const db = await connect({
    nodes,
    replicas,
    dataDir,
    warehouse: parseWarehouse(values.warehouse),
  });
  if ((nodes ?? db.nodes) !== db.nodes || (replicas ?? db.replicas) !== db.replicas)
    console.error(
      `hotshard: the stored database keeps its nodes (${db.nodes}) and replicas (${db.replicas})`,
    );
  const shell = new Shell(db, values.format);
  try {
    for (const [name, value] of settings) await applySetting(db, name, value);
    const status = inputs.length > 0 ? await runBatch(shell, inputs) : await runPrompt(shell);
    if (values.profile !== undefined) saveProfile(shell, values.profile);
    return status ?? EXIT.ok;
  } finally {
    await db.close();
  }
}
