// Bundles the client, the workers and the command into dist/, and writes their types.
import { chmodSync, copyFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import { run } from './commands.ts';

/** Leaves imports of these entry points as imports of their own bundles. */
const separateBundles: Plugin = {
  name: 'separate-bundles',
  setup(builder) {
    const formats = builder.initialOptions.platform === 'node' ? './node-import.js' : './import.js';
    const bundles = {
      './node.js': /^\.\.\/node\.ts$/,
      [formats]: /\/import\/index\.ts$/,
      './adviser.js': /\/adviser\/index\.ts$/,
      './warehouse-client.js': /\/warehouse_client\.ts$/,
    };
    for (const [path, filter] of Object.entries(bundles)) {
      builder.onResolve({ filter }, ({ kind }) =>
        kind === 'entry-point' ? undefined : { path, external: true },
      );
    }
  },
};

/** Puts the codecs' modules inside the bundle, where compress-utils would fetch files beside its source. */
const embeddedCodecs: Plugin = {
  name: 'embedded-codecs',
  setup(builder) {
    builder.onResolve({ filter: /^#resolver$/ }, () => ({
      path: resolve('wasm/columns/codec_modules.ts'),
    }));
  },
};

const FORMATS: BuildOptions = {
  entryPoints: ['wasm/import/index.ts'],
  plugins: [embeddedCodecs],
  loader: { '.wasm': 'binary' },
  // Or a user's bundler would look for that file.
  define: { 'import.meta.url': '"file:///"' },
  // Flechette's main file is a second copy of the sources, which are imported too.
  mainFields: ['module', 'main'],
};

const BUNDLES: Record<string, BuildOptions> = {
  'node.js': { entryPoints: ['wasm/node.ts'], platform: 'node', minify: false },
  // CommonJS starts sooner in a worker thread.
  'node-worker.cjs': { entryPoints: ['wasm/worker/node_main.ts'], platform: 'node', format: 'cjs' },
  'cli.js': { entryPoints: ['wasm/cli/main.ts'], platform: 'node', minify: false },
  'warehouse-client.js': {
    entryPoints: ['wasm/cli/advise/warehouse_client.ts'],
    platform: 'node',
    external: ['pg-native'],
    // node-postgres is CommonJS, and requires Node's own modules.
    banner: {
      js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);",
    },
  },
  'browser.js': { entryPoints: ['wasm/browser.ts'] },
  'worker.js': { entryPoints: ['wasm/worker/browser_main.ts'] },
  'adviser.js': { entryPoints: ['wasm/adviser/index.ts'] },
  'columns.js': { ...FORMATS, entryPoints: ['wasm/columns/index.ts'] },
  'import.js': FORMATS,
  // It also has the tables of the legacy encodings, which a browser has built in.
  'node-import.js': { ...FORMATS, platform: 'node' },
};

export async function bundle({ minify }: { minify: boolean }): Promise<void> {
  const common: BuildOptions = { bundle: true, format: 'esm', target: 'es2023', minify };
  await Promise.all(
    Object.entries(BUNDLES).map(([name, options]) =>
      build({ ...common, plugins: [separateBundles], outfile: `dist/${name}`, ...options }),
    ),
  );
  // Static hosts compress what ends in .txt.
  copyFileSync('wasm/zones/tzdata.zi', 'dist/tzdata.txt');
  chmodSync('dist/cli.js', 0o755);
}

export async function writeTypes(): Promise<void> {
  await run('node_modules/.bin/tsc', ['-p', 'wasm/toolchain/tsconfig.types.json']);
}
