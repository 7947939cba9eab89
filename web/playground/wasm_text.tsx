// The WASM tab: the text of the module that the engine generates for the shown statement.
import { formatBytes } from '../ui/format.ts';
import { ErrorMessage } from '../ui/outcome.tsx';
import { Code, useLoaded } from './controls.tsx';
import type { Workbench } from './workbench.ts';

/** Laying out more text than this would stall the page. */
const MOST_LINES = 20_000;

const EXPLAIN = /^explain\s*(\([^)]*\)|(analy[sz]e\b)?\s*(verbose\b)?)\s*/i;
const NEW_TABLE =
  /^create\s+(?:\w+\s+){0,2}?table\s+(?:if\s+not\s+exists\s+)?(?:"[^"]*"|[^\s"(])+/i;

/** The statement in a form that EXPLAIN takes after it has run, or '' if there is none. */
function explainable(sql: string): string {
  const statement = sql.replace(EXPLAIN, '').replace(NEW_TABLE, 'CREATE TABLE "(explained)"');
  return /^(\(|(select|with|values|table|insert|update|delete|create)\b)/i.test(statement)
    ? statement
    : '';
}

export function WasmText({ bench }: { bench: Workbench }) {
  const { outcome, fromFile } = bench;
  const sql = outcome?.profile?.code.wasmBytes && !fromFile ? explainable(outcome.sql) : '';
  const { value: lines, error } = useLoaded(
    async (signal) => {
      if (!sql) return undefined;
      const { rows } = await (await bench.database()).query(`EXPLAIN (WASM) ${sql}`, [], {
        rowMode: 'array',
        signal,
      });
      return rows.flatMap((row) => String(row[0]).split('\n'));
    },
    [sql, outcome?.key],
  );
  if (error) return <ErrorMessage error={error} />;
  if (!sql)
    return (
      <p class="hint">
        {fromFile
          ? 'A saved profile holds no code.'
          : 'Run a query to see the module that is generated for it.'}
      </p>
    );
  return (
    <>
      <p class="hint">
        Every node ran a module of {formatBytes(outcome?.profile?.code.wasmBytes ?? 0)}. This is its
        text, from <code>EXPLAIN (WASM)</code>
        {lines && lines.length > MOST_LINES ? ', cut to the first 20,000 lines.' : '.'}
      </p>
      <Code text={lines?.slice(0, MOST_LINES).join('\n') ?? 'Generating…'} />
    </>
  );
}
