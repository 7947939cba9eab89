// The lesson files in examples/lessons, whose names start with their place in the menu.
import { readdirSync, readFileSync } from 'node:fs';

const FOLDER = new URL('../../examples/lessons/', import.meta.url);

export function readLessons() {
  return readdirSync(FOLDER)
    .filter((name) => name.endsWith('.sql'))
    .sort()
    .map((name) => ({
      id: name.replace(/^\d+-|\.sql$/g, ''),
      text: readFileSync(new URL(name, FOLDER), 'utf8'),
    }));
}
