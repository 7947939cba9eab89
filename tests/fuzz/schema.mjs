// Tables, their data and distribution, and the settings that a round runs under. Values come from
// small domains so that joins match. A wide round's lie at the edges of the stored encodings.
import { DOMAINS, makePartitioning, RICH_KINDS } from './rich_kinds.mjs';

const quoted = (text) => `'${text}'`;
const WORDS = ['', 'a', 'A', 'ab', 'abc', 'b', 'ba', 'é', 'x y', 'zebra', 'a longer piece of text'];
const DAYS = ['1999-12-31', '2000-01-01', '2020-02-29', '2020-03-01', '2021-01-31', '2024-12-30'];
const TIMES = ['00:00:00', '09:30:00', '12:00:00.5', '23:59:59'];
const SPANS = ['0', '1 day', '-3 days', '2 hours', '1 mon', '1 year 2 days 00:00:01'];

/** A kind is a set of types that compare with each other. */
const PLAIN_KINDS = {
  int: {
    types: ['integer', 'integer', 'bigint', 'smallint'],
    value: (random) => random.integer(-2, random.pick([3, 7, 7, 40])),
  },
  num: {
    types: ['numeric(10,2)', 'numeric(18,6)', 'numeric(30,4)', 'numeric(5,0)', 'numeric'],
    value: (random) => (random.integer(-8, 28) / random.pick([1, 4])).toFixed(2),
  },
  // Quarters add exactly in any order.
  float: { types: ['double precision', 'real'], value: (random) => random.integer(-8, 24) / 4 },
  text: {
    types: ['text', 'text', 'varchar(30)', 'char(24)'],
    value: (random) => quoted(random.pick(WORDS)),
  },
  bool: { types: ['boolean'], value: (random) => random.pick(['true', 'false']) },
  date: { types: ['date'], value: (random) => quoted(random.pick(DAYS)) },
  stamp: {
    types: ['timestamp', 'timestamptz'],
    value: (random) => quoted(`${random.pick(DAYS)} ${random.pick(TIMES)}`),
  },
  time: { types: ['time'], value: (random) => quoted(random.pick(TIMES)) },
  span: { types: ['interval'], value: (random) => quoted(random.pick(SPANS)) },
  uuid: {
    types: ['uuid'],
    value: (random) => quoted(random.pick(['0', '7', 'a', 'f']).repeat(32)),
  },
};

export const KINDS = { ...PLAIN_KINDS, ...RICH_KINDS };

const WIDE_STEPS = [1, 6, 255, 1600, 65_536, 50_000_000];
const WIDE_TEXTS = [
  'abcdefg',
  'abcdefgh',
  'abcdefgh1',
  'abcdefgh2',
  'abcdefghabcdefgh',
  'abcdefghabcdefgi',
  'x'.repeat(24),
  '€😀',
];

/** A value for a column of that type, or with none for a literal. */
export function randomValue(random, kind, type) {
  const value = KINDS[kind].value(random);
  if (!random.wideStep || random.chance(0.2)) return value;
  if (kind === 'text') return quoted(random.pick(WIDE_TEXTS));
  if (kind === 'float')
    return random.pick([value, value, value, "'NaN'", "'Infinity'", "'-Infinity'"]);
  if (kind === 'int')
    return value * Math.min(random.wideStep, type === 'smallint' ? 255 : Infinity);
  if (kind !== 'num' || type === 'numeric(5,0)') return value;
  return (value * Math.min(random.wideStep, type === 'numeric(10,2)' ? 65_536 : Infinity)).toFixed(
    2,
  );
}

const COMMON_KINDS = 'int int int int int num num text text text float bool date'.split(' ');

export function randomKind(random) {
  if (random.isRich && random.chance(0.6))
    return random.pick([...Object.keys(RICH_KINDS), 'doc', 'stamp']);
  return random.pick(random.chance(0.85) ? COMMON_KINDS : Object.keys(PLAIN_KINDS));
}

function makeColumn(random, name, kind) {
  const nullShare = random.pick([0, 0, 0.1, 0.3, 0.7]);
  const heavyShare = random.pick([0, 0, 0.6]);
  const isDomain = random.isRich && kind in DOMAINS && random.chance(0.2);
  const type = isDomain ? DOMAINS[kind] : random.pick(KINDS[kind].types);
  const heavy = randomValue(random, kind, type);
  const value = () => {
    if (random.chance(nullShare)) return 'NULL';
    return random.chance(heavyShare) ? heavy : randomValue(random, kind, type);
  };
  const constraint = nullShare === 0 && random.chance(0.3) ? ' NOT NULL' : '';
  return { name, kind, type, constraint, value };
}

/** Leaves the table with deleted rows and several records, whose encodings differ. */
function makeChange(random, table, columns) {
  const { name, value } = random.pick(columns);
  const last = columns.at(-1);
  const fallback = random.pick(['', ` DEFAULT ${last.value()}`]);
  const some = `a % ${random.integer(3, 9)} = ${random.integer(0, 2)}`;
  return random.pick([
    `DELETE FROM ${table} WHERE ${some}`,
    `UPDATE ${table} SET ${name} = ${value()} WHERE ${some}`,
    `INSERT INTO ${table} VALUES (${columns.map((column) => column.value()).join(', ')})`,
    `ANALYZE ${table}`,
    `ALTER TABLE ${table} DROP ${last.name}, ADD ${last.name} ${last.type}${fallback}`,
  ]);
}

function makeTable(random, name, rowCount) {
  const kinds = ['int', 'int', ...random.list(1, 4, () => randomKind(random))];
  const columns = kinds.map((kind, index) => makeColumn(random, 'abcdef'[index], kind));
  if (random.chance(rowCount > 100 ? 0.8 : 0.3)) {
    let next = 0;
    Object.assign(columns[0], { type: 'integer', value: () => next++ });
  }
  const keys = random.shuffled(columns).map((column) => column.name);
  const distribution = random.pick([
    'BY (a)',
    'BY (a)',
    `BY (${keys[0]})`,
    `BY (${keys[0]}, ${keys[1]})`,
    'RANDOMLY',
    'REPLICATED',
  ]);
  const rows = Array.from({ length: rowCount }, () => columns.map((column) => column.value()));
  const history = random.list(0, random.pick([0, 0, 4]), () => makeChange(random, name, columns));
  const partitioning = random.isRich && random.chance(0.25) ? makePartitioning(random) : undefined;
  return {
    name,
    columns,
    distribution: ` DISTRIBUTED ${distribution}`,
    partitioning,
    rows,
    history,
  };
}

/** One round in twelve has a table that does not fit in the smallest work_mem. */
export function makeTables(random) {
  random.wideStep = random.chance(0.35) ? random.pick(WIDE_STEPS) : 0;
  const sizes = [
    random.chance(1 / 12) ? random.pick([1500, 2500, 4000, 9000, 40_000]) : random.integer(10, 60),
    random.integer(5, 25),
    random.pick([0, 1, 6, 8, 8, 12, 12, 16, 16, 20]),
    random.integer(1, 3),
  ];
  return sizes.map((size, index) => makeTable(random, `t${index}`, size));
}

const SETTINGS = [
  [0.4, 'enable_skew_join', ['on']],
  [0.4, 'optimizer_join_order', ['query', 'greedy']],
  [0.35, 'optimizer_enable_motion_broadcast', ['off']],
  [0.35, 'work_mem', ["'64kB'"]],
  [0.15, 'auto_analyze', ['off']],
  [0.15, 'enable_estimate_hash_table_size', ['on']],
  [0.2, 'union_all_mode', ['serial']],
  [0.15, 'debug_rewrites', ['off']],
  [0.1, 'debug_constant_hash', ['on']],
];

/** With one hash for all keys, a join or a grouping takes the square of its rows. */
const MAX_ROWS_FOR_CONSTANT_HASH = 3000;

export function makeSettings(random, fixed, tables = []) {
  const isLarge = tables.some(({ rows }) => rows.length > MAX_ROWS_FOR_CONSTANT_HASH);
  const chosen = SETTINGS.filter(([share]) => random.chance(share));
  const settings = Object.fromEntries(
    chosen.map(([, name, values]) => [name, random.pick(values)]),
  );
  if (isLarge) delete settings.debug_constant_hash;
  return Object.entries({ ...settings, ...fixed }).map(([name, value]) => `SET ${name} = ${value}`);
}

function tableStatements({ name, columns, distribution, partitioning, rows, history = [] }) {
  const list = columns.map((column) => `${column.name} ${column.type}${column.constraint ?? ''}`);
  const by = partitioning ? ` PARTITION BY ${partitioning.by}` : '';
  const partitions = (partitioning?.bounds ?? []).map(
    (bound, index) =>
      `CREATE TABLE ${name}_${index} PARTITION OF ${name} ${bound ? `FOR VALUES ${bound}` : 'DEFAULT'}`,
  );
  const create = [`CREATE TABLE ${name} (${list.join(', ')})${by}${distribution}`, ...partitions];
  const values = rows.map((row) => `(${row.join(', ')})`).join(', ');
  return rows.length > 0 ? [...create, `INSERT INTO ${name} VALUES ${values}`, ...history] : create;
}

/** The statements that set a round up, for Hotshard or, without distributions, PostgreSQL. */
export function setUpStatements({ definitions = [], tables }, isDistributed) {
  const statements = [...definitions, ...tables.flatMap(tableStatements)];
  return isDistributed ? statements : statements.map((sql) => sql.replace(/ DISTRIBUTED .*$/, ''));
}
