// Queries that make an engine evaluate one expression of a statement on every row that a plan could
// bring to it. Where only one engine fails, the other must fail on such a witness too, or the
// failure is not a matter of evaluation order. What stands under a guard is evaluated only together
// with that guard, so a guard that lets a row through has no witness.
import { Fragment } from './fragment.mjs';

class Expression extends Fragment {}
class Guarded extends Fragment {}

/** Marks an expression that may be evaluated on its own. */
export const expression = (fragment) => new Expression([fragment]);

/** Marks what only some rows may reach: a branch of a CASE or COALESCE, or a filtered argument. */
export const guarded = (fragment) => new Guarded([fragment]);

function* unguardedExpressions(fragment) {
  if (!(fragment instanceof Fragment) || fragment instanceof Guarded) return;
  for (const part of fragment.parts) yield* unguardedExpressions(part);
  if (fragment instanceof Expression) yield String(fragment);
}

/** The relations that the text reads and does not itself list in a FROM. */
function outerAliases(text) {
  const own = new Set(text.match(/\br\d+\b(?!\.)/g));
  return (text.match(/\br\d+(?=\.)/g) ?? []).filter((alias) => !own.has(alias));
}

function witnessOf(text, { definitions = '', relations }) {
  const needed = new Set(outerAliases(text));
  for (const alias of needed) {
    for (const other of outerAliases(String(relations.get(alias)))) needed.add(other);
  }
  // A relation reads only earlier ones. Each also gets the row of NULLs that an outer join adds.
  const joins = [...relations]
    .filter(([alias]) => needed.has(alias))
    .map(([alias, relation]) => {
      const source = String(relation).replace(/^\(/, 'LATERAL (');
      return ` CROSS JOIN (VALUES (true), (false)) ${alias}_is(kept) LEFT JOIN ${source} ON ${alias}_is.kept`;
    });
  const values = `SELECT ${text} AS value FROM (SELECT 1) one${joins.join('')}`;
  return `${definitions}SELECT count(value) FROM (${values}) witness`;
}

/** Inner expressions come first, as they are the cheapest. */
export function witnessesOf(testCase) {
  return [...new Set(unguardedExpressions(testCase.sql))].map((text) => witnessOf(text, testCase));
}
