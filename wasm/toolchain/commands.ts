// Runs other programs for the set-up and the build.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

/** Tools, sources and compiled libraries live here, shared by every checkout. */
export const cache =
  process.env.HOTSHARD_CACHE ??
  join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'hotshard');

/** A failure that the user can act on, printed without a stack. */
export class Failure extends Error {}

export function findProgram(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export interface RunOptions {
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  /** Returns the output, and shows it only if the program fails. */
  quiet?: boolean;
}

export async function run(program: string, args: string[], options: RunOptions = {}) {
  const { quiet, ...rest } = options;
  const child = spawn(program, args, { ...rest, stdio: quiet ? 'pipe' : 'inherit' });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding('utf8').on('data', (text) => {
      output += text;
    });
  }
  const [status] = await once(child, 'close');
  if (status !== 0) throw new Failure(`${output}${program} failed.`);
  return output;
}

export function sha256(...parts: (string | Uint8Array)[]): string {
  return parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest('hex');
}

/** Does a step unless it has already finished with the same key. */
export async function ensure(stamp: string, key: string, step: () => Promise<void>) {
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === key) return;
  await step();
  writeFileSync(stamp, key);
}
