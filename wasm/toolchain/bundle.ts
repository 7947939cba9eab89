// Bundles the client, the workers and the command into dist/, and writes their types.
import { chmodSync } from 'node:fs';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import { run } from './commands.ts';

/** Leaves imports of these entry points as imports of their own bundles. */
const separateBundles: Plugin = {
  name: 'separate-bundles',
  setup(builder) {
    const bundles = { './node.js': /^\.\.\/node\.ts$/, './import.js': /\/import\/index\.ts$/ };
    for (const [path, filter] of Object.entries(bundles)) {
      builder.onResolve({ filter }, ({ kind }) =>
        kind === 'entry-point' ? undefined : { path, external: true },
      );
    }
  },
};

const BUNDLES: Record<string, BuildOptions> = {
  'node.js': { entryPoints: ['wasm/node.ts'], platform: 'node', minify: false },
  // CommonJS starts sooner in a worker thread.
  'node-worker.cjs': { entryPoints: ['wasm/worker/node_main.ts'], platform: 'node', format: 'cjs' },
  'cli.js': { entryPoints: ['wasm/cli/main.ts'], platform: 'node', minify: false },
  'browser.js': { entryPoints: ['wasm/browser.ts'] },
  'worker.js': { entryPoints: ['wasm/worker/browser_main.ts'] },
  'import.js': { entryPoints: ['wasm/import/index.ts'] },
};

export async function bundle({ minify }: { minify: boolean }): Promise<void> {
  const common: BuildOptions = { bundle: true, format: 'esm', target: 'es2023', minify };
  await Promise.all(
    Object.entries(BUNDLES).map(([name, options]) =>
      build({ ...common, plugins: [separateBundles], outfile: `dist/${name}`, ...options }),
    ),
  );
  chmodSync('dist/cli.js', 0o755);
}

export async function writeTypes(): Promise<void> {
  await run('node_modules/.bin/tsc', ['-p', 'wasm/toolchain/tsconfig.types.json']);
}
