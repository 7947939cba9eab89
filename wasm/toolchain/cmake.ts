// Configures and builds one CMake preset.
import { availableParallelism } from 'node:os';
import { cache, ensure, run } from './commands.ts';
import { setUpLibraries } from './libraries.ts';
import { setUpCompiler } from './tools.ts';

export type Preset = 'dev' | 'release' | 'sanitize';

export interface Project {
  folder: string;
  env: NodeJS.ProcessEnv;
  build(...targets: string[]): Promise<unknown>;
}

/** `tests` is a regular expression that picks the C++ test files to compile. */
export async function configure(preset: Preset, tests = '.'): Promise<Project> {
  const compiler = await setUpCompiler();
  const { env } = compiler;
  const flags = ['--preset', preset, ...compiler.cmakeFlags, `-DHOTSHARD_TESTS=${tests}`];
  if (compiler.managed) {
    await setUpLibraries(compiler);
    const launcher = env.CMAKE_CXX_COMPILER_LAUNCHER ?? 'ccache';
    flags.push(`-DHOTSHARD_CACHE=${cache}`, `-DCMAKE_CXX_COMPILER_LAUNCHER=${launcher}`);
  }
  const folder = `build/${preset}`;
  await ensure(`${folder}/configured`, flags.join(' '), async () => {
    await run('cmake', flags, { env, quiet: true });
  });
  const jobs = env.CMAKE_BUILD_PARALLEL_LEVEL ?? String(availableParallelism());
  const build = (...targets: string[]) =>
    run('cmake', ['--build', folder, '-j', jobs, '--target', ...targets], { env });
  return { folder, env, build };
}
