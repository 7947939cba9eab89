// `hotshard` with no subcommand: its flags, and where its input comes from.
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { attempt } from '../worker/node_files.ts';
import { isFormat } from './formats.ts';
import { runPrompt } from './prompt.ts';
import { Shell } from './shell.ts';
import { inputsOf, joinCommands, openDatabase, runBatch, STARTUP_OPTIONS } from './startup.ts';
import { applySetting, EXIT, parseSetting, UsageError } from './usage.ts';

const OPTIONS = {
  ...STARTUP_OPTIONS,
  format: { type: 'string', default: 'table' },
  profile: { type: 'string' },
} as const;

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
  const inputs = inputsOf(tokens);
  if (inputs.length === 0 && !process.stdin.isTTY) inputs.push({ name: 'file', value: '-' });

  const db = await openDatabase(values);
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
