// What the numbers of a column stand for.

/** In the order of RunMeaning in engine/base/column_file.h. */
export const MEANINGS = [
  'text',
  'exact',
  'boolean',
  'real',
  'double',
  'date',
  'time',
  'timestamp',
  'timestamptz',
] as const;
export type Meaning = (typeof MEANINGS)[number];
