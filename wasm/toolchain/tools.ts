// Finds or installs the compiler and the C++ linters.
import { existsSync, mkdirSync, readdirSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { cache, Failure, findProgram, run } from './commands.ts';

const EMSCRIPTEN = '4.0.9';
const HEADER_LIBRARIES = ['nlohmann', 'fast_float'];
const PREFIXES = {
  tools: [
    `emscripten=${EMSCRIPTEN}`,
    'cmake=4.4.4',
    'ninja=1.13.2',
    'ccache=4.14',
    'nlohmann_json=3.12.0',
    'fast_float=8.1.0',
  ],
  // The Binaryen that conda's Emscripten brings is too old to link for it.
  binaryen: ['binaryen=121'],
  lint: ['clang-tools=21.1.8'],
};

export interface Compiler {
  env: NodeJS.ProcessEnv;
  /** What CMake needs to configure with this compiler. */
  cmakeFlags: string[];
  /** False with the user's own emsdk, where CMake fetches the libraries itself. */
  managed: boolean;
}

function isInstalled(name: keyof typeof PREFIXES): boolean {
  const records = join(cache, name, 'conda-meta');
  const present = existsSync(records) ? readdirSync(records) : [];
  return PREFIXES[name].every((pin) =>
    present.some((file) => file.startsWith(`${pin.replace('=', '-')}-`)),
  );
}

/** Returns false if the prefix is missing and nothing can install it. */
async function install(name: keyof typeof PREFIXES): Promise<boolean> {
  if (isInstalled(name)) return true;
  const conda = findProgram('micromamba', 'mamba', 'conda');
  if (!conda) return false;
  const prefix = join(cache, name);
  console.log(`Installing ${PREFIXES[name].join(', ')} into ${prefix}`);
  rmSync(prefix, { recursive: true, force: true });
  const channel = ['--override-channels', '-c', 'conda-forge'];
  await run(conda, ['create', '-y', '-q', '-p', prefix, ...channel, ...PREFIXES[name]]);
  return true;
}

function cmakeFlags(emscripten: string): string[] {
  return [
    `-DCMAKE_TOOLCHAIN_FILE=${join(emscripten, 'cmake/Modules/Platform/Emscripten.cmake')}`,
    `-DCMAKE_CROSSCOMPILING_EMULATOR=${process.execPath}`,
  ];
}

function ownCompiler(): Compiler {
  const emcc = findProgram('emcc');
  if (!emcc) throw new Failure(`Install micromamba, or Emscripten ${EMSCRIPTEN} through emsdk.`);
  if (!findProgram('cmake') || !findProgram('ninja')) throw new Failure('Install CMake and Ninja.');
  return { env: process.env, cmakeFlags: cmakeFlags(dirname(realpathSync(emcc))), managed: false };
}

export async function setUpCompiler(): Promise<Compiler> {
  if (!(await install('tools')) || !(await install('binaryen'))) return ownCompiler();
  // The prefix's own include folder also holds native headers, which must stay out of sight.
  mkdirSync(join(cache, 'include'), { recursive: true });
  for (const name of HEADER_LIBRARIES) {
    const link = join(cache, 'include', name);
    if (!existsSync(link)) symlinkSync(join('../tools/include', name), link);
  }
  const env = {
    ...process.env,
    PATH: `${join(cache, 'tools/bin')}${delimiter}${process.env.PATH}`,
    EM_BINARYEN_ROOT: join(cache, 'binaryen'),
    CCACHE_DIR: join(cache, 'ccache'),
    CCACHE_BASEDIR: process.cwd(),
    CCACHE_COMPILERTYPE: 'clang',
    CCACHE_COMPILERCHECK: `string:emscripten ${EMSCRIPTEN}`,
    CCACHE_DEPEND: 'true',
    CCACHE_NOHASHDIR: 'true',
    CCACHE_SLOPPINESS: 'pch_defines,time_macros,include_file_mtime,include_file_ctime',
  };
  const flags = cmakeFlags(join(cache, `tools/lib/emscripten-${EMSCRIPTEN}`));
  return { env, cmakeFlags: flags, managed: true };
}

export async function setUpLinter(name: 'clang-format' | 'clang-tidy'): Promise<string> {
  if (await install('lint')) return join(cache, 'lint/bin', name);
  const program = findProgram(`${name}-21`, name);
  if (!program) throw new Failure(`Install micromamba, or ${name} 21.`);
  return program;
}

/** Returns Chromium's path. */
export async function setUpChromium(): Promise<string> {
  const found =
    process.env.CHROMIUM ?? findProgram('chromium', 'chromium-browser', 'google-chrome');
  if (found) return found;
  if (process.getuid?.() !== 0 || !findProgram('apt-get')) {
    throw new Failure('Install Chromium for the browser tests, or set CHROMIUM to its path.');
  }
  console.log('Installing Chromium');
  const options = { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' }, quiet: true };
  await run('apt-get', ['update'], options);
  await run('apt-get', ['install', '-y', '--no-install-recommends', 'chromium'], options);
  return '/usr/bin/chromium';
}
