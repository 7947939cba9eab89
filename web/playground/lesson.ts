// Reads a lesson: a .sql file whose comments tell its story. docs/playground.md gives the format.

export interface Step {
  title: string;
  /** Paragraphs, in which `code` is marked by backticks. */
  story: string[];
  view?: string;
  /** Whether the Expressions view opens as a tree. */
  unfolded: boolean;
  sql: string;
}

export interface Lesson {
  id: string;
  /** Makes the tables, and carries the lesson's title. Every step starts from it alone. */
  setup: Step;
  steps: Step[];
}

function parseStep(section: string): Step {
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

export function parseLesson(id: string, text: string): Lesson {
  const [first = '', ...rest] = text.replaceAll('\r\n', '\n').split(/^(?=-- ## )/m);
  return { id, setup: parseStep(first), steps: rest.map(parseStep) };
}
