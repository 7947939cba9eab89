// The engine's layers, which engine/layers.json lists: a folder includes only itself and those
// before it.
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';

function faultsOf(file: string, text: string, layers: string[]): string[] {
  const rankOf = (path: string) => layers.indexOf(posix.normalize(path).split('/')[0] ?? '');
  if (rankOf(file) < 0) return [`engine/${file}: its folder is not in engine/layers.json`];
  return text.split('\n').flatMap((line, index) => {
    const [, bracket, path = ''] = /^\s*#\s*include\s*([<"])(.+?)[>"]/.exec(line) ?? [];
    const place = `engine/${file}:${index + 1}`;
    if (rankOf(path) > rankOf(file)) return [`${place}: ${path} is of a later layer`];
    if (bracket === '"' && rankOf(path) < 0) return [`${place}: ${path} starts with no layer`];
    return path.startsWith('emscripten') ? [`${place}: only wasm/ may include ${path}`] : [];
  });
}

/** One line for each include that breaks the rule. `engine` is the folder's path. */
export function findLayerFaults(engine: string): string[] {
  const { layers } = JSON.parse(readFileSync(join(engine, 'layers.json'), 'utf8'));
  return readdirSync(engine, { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.(cpp|h)$/.test(file))
    .sort()
    .flatMap((file) =>
      faultsOf(file.replaceAll(sep, '/'), readFileSync(join(engine, file), 'utf8'), layers),
    );
}
