// Bundles the embed into dist/, and the playground with the manual into dist/site/.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { build } from 'esbuild';
import subsetFont from 'subset-font';
import { readLessons } from './site/lessons.mjs';
import { writeManual } from './site/manual.mjs';

const ENGINE_FILES = [
  'browser.js',
  'worker.js',
  'import.js',
  'columns.js',
  'adviser.js',
  'engine.wasm',
  'tzdata.txt',
];
const FONTS = { regular: '400Regular', bold: '600SemiBold' };
// The same ranges as in web/canvas/backend/style.cpp.
const GLYPH_RANGES = [
  [0x20, 0x17f],
  [0x391, 0x3c9],
  [0x400, 0x45f],
  [0x2010, 0x2026],
  [0x2070, 0x2079],
];

async function writeFonts(folder) {
  const letters = GLYPH_RANGES.flatMap(([first, last]) =>
    Array.from({ length: last - first + 1 }, (_, index) => String.fromCodePoint(first + index)),
  );
  for (const [name, weight] of Object.entries(FONTS)) {
    const path = createRequire(import.meta.url).resolve(
      `@expo-google-fonts/inter/${weight}/Inter_${weight}.ttf`,
    );
    const options = {
      targetFormat: 'sfnt',
      noLayoutClosure: true,
      noHinting: true,
      dropTables: ['GPOS', 'GSUB', 'GDEF'],
    };
    writeFileSync(
      join(folder, `canvas-${name}.ttf`),
      await subsetFont(readFileSync(path), letters.join(''), options),
    );
  }
}

/** Supplies the modules that web/ui/modules.d.ts declares, and keeps the client in its own bundle. */
function builtModules(canvasDir) {
  return {
    name: 'built-modules',
    setup(builder) {
      builder.onResolve({ filter: /\/wasm\/browser\.ts$/ }, () => ({
        path: './browser.js',
        external: true,
      }));
      builder.onResolve({ filter: /\/wasm\/import\/index\.ts$/ }, () => ({
        path: './import.js',
        external: true,
      }));
      builder.onResolve({ filter: /^built:canvas$/ }, () => ({
        path: join(canvasDir, 'canvas.mjs'),
      }));
      builder.onResolve({ filter: /^built:lessons$/ }, ({ path }) => ({
        path,
        namespace: 'lessons',
      }));
      builder.onLoad({ filter: /./, namespace: 'lessons' }, () => ({
        contents: JSON.stringify(readLessons()),
        loader: 'json',
      }));
    },
  };
}

export async function buildWeb({ canvasDir, dist }) {
  const site = join(dist, 'site');
  rmSync(site, { recursive: true, force: true });
  mkdirSync(site);
  for (const name of readdirSync(dist)) if (name.startsWith('embed-')) rmSync(join(dist, name));

  const common = {
    bundle: true,
    format: 'esm',
    target: 'es2023',
    minify: true,
    plugins: [builtModules(canvasDir)],
  };
  const embed = (outdir, playgroundPath) =>
    build({
      ...common,
      entryPoints: { embed: 'web/embed/element.ts' },
      outdir,
      splitting: true,
      chunkNames: 'embed-[hash]',
      loader: { '.css': 'text' },
      define: { PLAYGROUND_PATH: JSON.stringify(playgroundPath) },
    });
  const playground = build({
    ...common,
    entryPoints: { playground: 'web/playground/main.tsx' },
    outdir: site,
    assetNames: 'fonts/[name]',
    loader: { '.woff2': 'file' },
  });
  await Promise.all([
    embed(dist, './site/index.html'),
    embed(site, './index.html'),
    playground,
    writeFonts(dist),
  ]);

  copyFileSync(join(canvasDir, 'canvas.wasm'), join(dist, 'canvas.wasm'));
  const shared = readdirSync(dist).filter(
    (name) => ENGINE_FILES.includes(name) || name.startsWith('canvas'),
  );
  for (const name of shared) copyFileSync(join(dist, name), join(site, name));
  for (const name of ['index.html', 'icon.svg'])
    copyFileSync(join('web/playground', name), join(site, name));
  await writeManual(site);
}
