// What the shell and `hotshard listen` share: the flags that open a database, and running the scripts
// that they name.
import { blob } from 'node:stream/consumers';
import { connect, type Database } from '../node.ts';
import { linesOf } from './lines.ts';
import { Script, Stopped } from './script.ts';
import type { Shell } from './shell.ts';
import { EXIT, parseNodes, parseReplicas, parseWarehouse, UsageError } from './usage.ts';

export const STARTUP_OPTIONS = {
  command: { type: 'string', short: 'c', multiple: true },
  file: { type: 'string', short: 'f', multiple: true },
  nodes: { type: 'string' },
  replicas: { type: 'string' },
  'data-dir': { type: 'string' },
  warehouse: { type: 'string' },
  set: { type: 'string', multiple: true },
} as const;

interface Input {
  name: string;
  value?: string;
}

/** parseArgs would take SQL that starts with a `--` comment for a flag. */
export const joinCommands = (args: string[]) =>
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
export async function runBatch(shell: Shell, inputs: Input[]): Promise<number> {
  const interrupt = () => {
    if (shell.interrupted || !shell.cancel()) process.exit(EXIT.interrupted);
    shell.interrupted = true;
  };
  process.on('SIGINT', interrupt);
  try {
    await runInputs(shell, inputs);
  } catch (error) {
    if (!(error instanceof Stopped)) throw error;
    console.error(error.message);
    if (!shell.interrupted) return EXIT.failed;
  } finally {
    process.off('SIGINT', interrupt);
  }
  return shell.interrupted ? EXIT.interrupted : EXIT.ok;
}

/** The -c and -f among parseArgs's tokens, in their order. */
export const inputsOf = (tokens: { kind: string; name?: string; value?: string }[]): Input[] =>
  tokens.flatMap(({ kind, name = '', value }) =>
    kind === 'option' && ['command', 'file'].includes(name) ? [{ name, value }] : [],
  );

type Flags = Partial<Record<'nodes' | 'replicas' | 'data-dir' | 'warehouse', string>>;

export async function openDatabase(values: Flags): Promise<Database> {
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
  return db;
}
