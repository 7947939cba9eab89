// node parser_rows.mjs SOURCE COPY
//
// Bison packs the rows of its parser's table into one array, each in the gaps of others, and a second
// array tells whose each cell is. gzip takes 48 kB for the two, and 31 kB for the rows one by one.
// This writes a copy of the parser that holds the rows, and packs them again at start-up.
import { readFileSync, writeFileSync } from 'node:fs';

const [source = '', copy = ''] = process.argv.slice(2);
const text = readFileSync(source, 'utf8');

/** @param {string} name */
function table(name) {
  const found = new RegExp(`static const yytype_int16 ${name}\\[\\] =\\s*\\{([^}]*)\\};`).exec(
    text,
  );
  if (!found?.[1]) throw new Error(`${source} has no table ${name}.`);
  return { declaration: found[0], cells: found[1].split(',').map(Number) };
}

const [actions, columns] = [table('yytable'), table('yycheck')];
/** @type {Map<number, number[]>} Their cells' places, by the place of their column 0. */
const rows = new Map();
for (const [place, column] of columns.cells.entries()) {
  if (column < 0) continue;
  if (!rows.has(place - column)) rows.set(place - column, []);
  rows.get(place - column)?.push(place);
}
// Rows of one length are mostly alike.
const ordered = [...rows].sort(([a, first], [b, second]) => first.length - second.length || a - b);
const steps = ordered.flatMap(([start, places]) =>
  places.map((place, at) => place - (places[at - 1] ?? start)),
);
/** @type {(type: string, name: string, numbers: unknown[]) => string} */
const list = (type, name, numbers) => `static const ${type} ${name}[] = {${numbers.join()}};`;

const unpacking = `
${list(
  'int32_t',
  'yy_starts',
  ordered.map(([start]) => start),
)}
${list(
  'int16_t',
  'yy_lengths',
  ordered.map(([, places]) => places.length),
)}
${list('int16_t', 'yy_steps', steps)}
${list(
  'int16_t',
  'yy_actions',
  ordered.flatMap(([, places]) => places.map((place) => actions.cells[place])),
)}
static yytype_int16 yycheck[${columns.cells.length}];
__attribute__((constructor)) static void yy_pack_rows(void) {
  memset(yycheck, -1, sizeof yycheck);
  for (size_t row = 0, cell = 0; row < lengthof(yy_starts); ++row) {
    for (int i = 0, column = 0; i < yy_lengths[row]; ++i, ++cell) {
      column += yy_steps[cell];
      yycheck[yy_starts[row] + column] = column;
      yytable[yy_starts[row] + column] = yy_actions[cell];
    }
  }
}`;
writeFileSync(
  copy,
  text
    .replace(actions.declaration, `static yytype_int16 yytable[${actions.cells.length}];`)
    .replace(columns.declaration, unpacking),
);
