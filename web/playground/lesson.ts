// A lesson, as web/site/lessons.mjs reads it from a .sql file.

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
