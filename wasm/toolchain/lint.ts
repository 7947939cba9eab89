// The layers, clang-format, clang-tidy, Biome and tsc, over the whole tree or over the named files.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, relative } from 'node:path';
import type { Project } from './cmake.ts';
import { cache, ensure, Failure, run, sha256 } from './commands.ts';
import { findLayerFaults } from './layers.ts';
import { setUpLinter } from './tools.ts';

interface CompileCommand {
  file: string;
  command: string;
}

/** The file and the project's headers that it includes, at any depth. */
function withHeaders(file: string, found = new Set<string>()): Set<string> {
  found.add(file);
  for (const [, name = ''] of readFileSync(file, 'utf8').matchAll(/^#include "(.+)"/gm)) {
    const roots = [join(file, '..'), 'engine', 'wasm', 'web', 'tests'];
    const header = roots.map((root) => join(root, name)).find(existsSync);
    if (header && !found.has(header)) withHeaders(header, found);
  }
  return found;
}

/** Keeps what clang itself understands of an em++ command. */
function clangFlags(command: string): string[] {
  const wanted = /(?<= )(-isystem \S+|-[IDW]\S+|-std=\S+|--embed-dir=\S+|-fno-exceptions)/g;
  return (command.match(wanted) ?? []).flatMap((flag) => flag.split(' '));
}

/** A file that passed is remembered by its content, and is not checked again. */
async function tidy(project: Project, files: string[]): Promise<void> {
  const program = await setUpLinter('clang-tidy');
  const { env, folder } = project;
  const target = ['--cflags', '-fwasm-exceptions', '-msimd128', '-Wno-version-check'];
  const targetFlags = (await run('em++', target, { env, quiet: true })).trim().split(' ');
  const commands: CompileCommand[] = JSON.parse(
    readFileSync(`${folder}/compile_commands.json`, 'utf8'),
  );
  const queue = [...new Map(commands.map((c) => [relative('.', c.file), c.command]))].filter(
    ([file]) => files.includes(file),
  );
  mkdirSync(join(cache, 'tidy'), { recursive: true });
  const findings: string[] = [];
  const work = async () => {
    for (let next = queue.pop(); next; next = queue.pop()) {
      const [file, command] = next;
      const inputs = ['.clang-tidy', ...withHeaders(file)].map((path) => readFileSync(path));
      const args = ['--quiet', file, '--', ...targetFlags, ...clangFlags(command)];
      await ensure(join(cache, 'tidy', sha256(...inputs)), '', async () => {
        await run(program, args, { quiet: true });
      }).catch((error) => findings.push(error.message));
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  if (findings.length > 0) throw new Failure(findings.join('\n'));
}

export async function lintCpp(project: Project, named: string[]): Promise<void> {
  const faults = findLayerFaults('engine');
  if (faults.length > 0) throw new Failure(faults.join('\n'));
  const list = ['ls-files', '--cached', '--others', '--exclude-standard', '--', ...named];
  const all = (await run('git', list, { quiet: true })).split('\n');
  const files = all.filter((file) => /\.(cpp|h)$/.test(file) && existsSync(file));
  if (files.length === 0) return;
  await run(await setUpLinter('clang-format'), ['--dry-run', '--Werror', ...files]);
  await tidy(project, files);
}

export async function lintTypeScript(): Promise<void> {
  await run('node_modules/.bin/biome', ['check', '--error-on-warnings']);
  await run('node_modules/.bin/tsc', []);
}
