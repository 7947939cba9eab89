// The npm scripts. docs/building.md lists them and their flags.
import { copyFileSync, existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { bundle, writeTypes } from './bundle.ts';
import { configure, type Preset } from './cmake.ts';
import { Failure, run } from './commands.ts';
import { lintCpp, lintTypeScript } from './lint.ts';
import { setUpChromium } from './tools.ts';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    preset: { type: 'string' },
    only: { type: 'string' },
    files: { type: 'string' },
    filter: { type: 'string', default: '*' },
    port: { type: 'string' },
  },
});
const [task = '', ...named] = positionals;

function preset(fallback: Preset): Preset {
  const name = flags.preset ?? fallback;
  if (name === 'dev' || name === 'release' || name === 'sanitize') return name;
  throw new Failure('--preset is dev, release or sanitize.');
}

const NOTICES = 'THIRD_PARTY_NOTICES.md';

const node = (...args: string[]) => run(process.execPath, args);

function filesIn(folder: string, suffix: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder).sort() : [];
  return names.filter((name) => name.endsWith(suffix)).map((name) => `${folder}/${name}`);
}

async function build(): Promise<void> {
  const wants = (part: string) => flags.only?.split(',').includes(part) ?? true;
  const project = await configure(preset('release'), flags.files);
  if (wants('engine')) await project.build('engine');
  if (wants('web')) await project.build('canvas');
  if (!flags.only) rmSync('dist', { recursive: true, force: true });
  mkdirSync('dist', { recursive: true });
  if (wants('engine')) copyFileSync(`${project.folder}/engine.wasm`, 'dist/engine.wasm');
  await bundle({ minify: preset('release') === 'release' });
  copyFileSync(NOTICES, `dist/${NOTICES}`);
  if (wants('types')) await writeTypes();
  if (wants('web')) {
    const { buildWeb } = await import(pathToFileURL('web/build.mjs').href);
    await buildWeb({ canvasDir: resolve(project.folder, 'web/canvas'), dist: resolve('dist') });
  }
}

async function start(): Promise<void> {
  await build();
  await node('dist/cli.js', 'serve', ...(flags.port ? ['--port', flags.port] : []));
}

async function unit(): Promise<void> {
  const project = await configure(preset('dev'), flags.files);
  const [program = 'engine_tests'] = named;
  await project.build(program);
  await node(
    `${project.folder}/${program}.cjs`,
    '--gtest_brief=1',
    `--gtest_filter=${flags.filter}`,
  );
}

async function lint(): Promise<void> {
  if (named.length === 0) await lintTypeScript();
  await lintCpp(await configure(preset('release')), named);
}

async function testCpp(name: Preset): Promise<void> {
  const project = await configure(name);
  await project.build('test_programs');
  await run('ctest', ['--preset', name], { env: project.env });
}

async function test(): Promise<void> {
  process.env.CHROMIUM = await setUpChromium();
  await build();
  await lint();
  await testCpp(preset('release'));
  await node('dist/cli.js', 'test', '--nodes', '1,3,4', '--hostile', 'tests/sql');
  for (const folder of ['tests/node', 'tests/node/clients', 'tests/node/server', 'tests/browser']) {
    await node('--test', '--test-concurrency=1', ...filesIn(folder, '.test.mjs'));
  }
  await testCpp('sanitize');
}

/** npm runs this before it packs, for a git URL too, and also after an install in the checkout. */
async function prepare(): Promise<void> {
  const { npm_command: command = '', INIT_CWD: startedIn = '' } = process.env;
  const inCheckout = `${startedIn}${sep}`.startsWith(`${process.cwd()}${sep}`);
  if (!inCheckout || ['pack', 'publish', 'link'].includes(command)) await build();
}

const TASKS: Record<string, () => Promise<void>> = { build, start, unit, lint, test, prepare };

try {
  await TASKS[task]?.();
} catch (error) {
  if (!(error instanceof Failure)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
