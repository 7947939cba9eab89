// The entry of every npm script. It needs only Node: it installs the npm packages if they are
// missing or stale, then compiles the named TypeScript program and runs it.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath, pathToFileURL } from 'node:url';

process.chdir(fileURLToPath(new URL('../..', import.meta.url)));

/** @param {string} path */
const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

function packagesAreCurrent() {
  const { packages } = readJson('package-lock.json');
  return Object.keys(packages[''].devDependencies).every((name) => {
    const path = `node_modules/${name}`;
    return existsSync(path) && readJson(`${path}/package.json`).version === packages[path].version;
  });
}

if (!packagesAreCurrent()) {
  const flags = ['--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
  const { status } = spawnSync('npm', ['ci', ...flags], { stdio: 'inherit' });
  if (status !== 0) process.exit(1);
}

const [program = ''] = process.argv.splice(2, 1);
const outfile = `build/${program.replace(/\.ts$/, '.mjs')}`;
const { build } = await import('esbuild');
await build({
  entryPoints: [program],
  outfile,
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
});
await import(pathToFileURL(outfile).href);
