// Reads examples/lessons: .sql files whose comments tell a story, and whose names start with their
// place in the menu. docs/playground.md gives the format, and web/playground/lesson.ts the result.
import { readdirSync, readFileSync } from 'node:fs';

const FOLDER = new URL('../../examples/lessons/', import.meta.url);

function parseStep(section) {
  const lines = section.split('\n');
  const end = lines.findIndex((line) => !line.startsWith('--'));
  const [title = '', ...comments] = lines
    .slice(0, end)
    .map((line) => line.replace(/^-- ?(#+ )?/, ''));
  const view = comments.find((line) => line.startsWith('view: '));
  const prose = comments
    .filter((line) => line !== view)
    .join('\n')
    .trim();
  return {
    title,
    story: prose.split('\n\n').map((paragraph) => paragraph.replaceAll('\n', ' ')),
    view: view?.split(/[ ,]+/)[1],
    unfolded: view?.endsWith(', unfolded') ?? false,
    sql: `${lines.slice(end).join('\n').trim()}\n`,
  };
}

function parseLesson(id, text) {
  const [first = '', ...rest] = text.replaceAll('\r\n', '\n').split(/^(?=-- ## )/m);
  return { id, setup: parseStep(first), steps: rest.map(parseStep) };
}

export function readLessons() {
  return readdirSync(FOLDER)
    .filter((name) => name.endsWith('.sql'))
    .sort()
    .map((name) =>
      parseLesson(name.replace(/^\d+-|\.sql$/g, ''), readFileSync(new URL(name, FOLDER), 'utf8')),
    );
}
