// `\d` and `\dt`, as queries on the catalog.
import { SqlError } from '../node.ts';
import type { Shell } from './shell.ts';
import { printable } from './terminal.ts';

const KIND = `CASE relkind WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized view'
  WHEN 'S' THEN 'sequence' WHEN 'c' THEN 'type' WHEN 'r' THEN 'table' WHEN 'p' THEN 'table'
  ELSE 'index' END`;
const RELATIONS = 'pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace';

const LIST = `
  SELECT nspname AS "Schema", relname AS "Name", ${KIND} AS "Type" FROM ${RELATIONS}
  WHERE nspname LIKE $1 AND relname LIKE $2 AND strpos($3, relkind) > 0 ORDER BY 1, 2`;

/** The one on the search path comes first. */
const FIND = `
  SELECT c.oid, initcap(${KIND}) || ' ' || to_json(nspname || '.' || relname) AS title FROM ${RELATIONS}
  WHERE nspname LIKE $1 AND relname = $2 ORDER BY pg_table_is_visible(c.oid) DESC, nspname LIMIT 1`;

const COLUMNS = `
  SELECT attname AS "Column", format_type(atttypid, atttypmod) AS "Type",
         CASE WHEN attnotnull THEN 'not null' ELSE '' END AS "Nullable"
  FROM pg_catalog.pg_attribute WHERE attrelid = $1 AND NOT attisdropped ORDER BY attnum`;

const FOOTER = `
  SELECT 1, format('CONSTRAINT %I %s', conname, pg_get_constraintdef(oid, true)) AS line
  FROM pg_catalog.pg_constraint WHERE conrelid = $1
  UNION ALL
  SELECT 2, coalesce(pg_get_indexdef(indexrelid, 0, true), 'INDEX ' || indexrelid::regclass)
  FROM pg_catalog.pg_index
  WHERE indrelid = $1 AND indexrelid NOT IN (
    SELECT conindid FROM pg_catalog.pg_constraint WHERE conrelid = $1 AND contype <> 'f')
  UNION ALL
  SELECT 3, distribution || ', skew ' || skew::numeric(20, 2)
  FROM ${RELATIONS} JOIN sys.table_skew ON (schema_name, table_name) = (nspname, relname)
  WHERE c.oid = $1
  ORDER BY 1, 2`;

/** Splits `schema.name`, folding case outside double quotes as SQL does. */
function parseName(text: string): { schema: string; name: string } {
  const parts = (text.match(/(?:"[^"]*"|[^.])+/g) ?? []).map((part) =>
    part.replace(
      /"((?:[^"]|"")*)"|[A-Z]/g,
      (all, quoted) => quoted?.replaceAll('""', '"') ?? all.toLowerCase(),
    ),
  );
  return { schema: parts.at(-2) ?? '*', name: parts.at(-1) ?? '' };
}

const likePattern = (pattern: string) =>
  pattern
    .replace(/[\\%_]/g, '\\$&')
    .replaceAll('*', '%')
    .replaceAll('?', '_');

export function listTables(shell: Shell, pattern: string, withViews: boolean): Promise<void> {
  const { schema, name } = parseName(pattern);
  return shell.run(LIST, [likePattern(schema), likePattern(name), withViews ? 'rpvm' : 'rp']);
}

export async function describeTable(shell: Shell, text: string): Promise<void> {
  if (/[*?]/.test(text)) return listTables(shell, text, true);
  const { schema, name } = parseName(text);
  const { rows } = await shell.db.query<{ oid: number; title: string }>(FIND, [
    likePattern(schema),
    name,
  ]);
  const [found] = rows;
  if (!found) throw new SqlError({ code: '42P01', message: `relation "${text}" does not exist` });
  await shell.say(found.title);
  await shell.run(COLUMNS, [found.oid]);
  const footer = await shell.db.query<{ line: string }>(FOOTER, [found.oid]);
  for (const { line } of footer.rows) await shell.say(printable(line));
}
