// A result's `rowCount`: the number in PostgreSQL's command tag, which is where node-postgres reads it.
import type { Summary } from './types.ts';

const READS = ['SELECT', 'FETCH'];
const COUNTED = ['INSERT', 'UPDATE', 'DELETE', 'MERGE', 'COPY', 'MOVE'];

export function rowCountOf(
  { command, affectedRows }: Pick<Summary, 'command' | 'affectedRows'>,
  returnedRows: number,
) {
  // SELECT INTO and CREATE TABLE AS count the rows that they store.
  if (affectedRows > 0 || COUNTED.includes(command)) return affectedRows;
  return READS.includes(command) ? returnedRows : null;
}
