// For the tests of TypeScript that the package does not export.
import { build } from 'esbuild';
import { root } from './run_command.mjs';

/** Imports a source file, by its path from the project's root. */
export async function importSource(path) {
  const options = { bundle: true, format: 'esm', platform: 'node', write: false };
  const { outputFiles } = await build({ absWorkingDir: root, entryPoints: [path], ...options });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}
