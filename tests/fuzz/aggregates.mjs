// Random calls of aggregates and window functions, each with one right answer.
import { join, optional, or, sql } from './fragment.mjs';
import { WITHOUT_EXTREMES } from './rich_kinds.mjs';
import { guarded } from './witnesses.mjs';

const ORDERS = ['', '', ' DESC', ' NULLS FIRST', ' DESC NULLS LAST'];

export function ordered(random, keys) {
  return join(keys.map((key) => sql`${key}${optional(random.pick(ORDERS))}`));
}

/** `make(kind)` makes an argument. A window takes no DISTINCT and no ORDER BY of its own. */
export function aggregateCall(random, kind, make, over = '') {
  const filter = random.chance(0.15) ? sql` FILTER (WHERE ${or(make('bool'), 'true')})` : '';
  const operand = (of) => (filter ? guarded(make(of)) : make(of));
  const distinct = !over && random.chance(0.2) ? optional('DISTINCT ') : '';
  const call = (names, of) => sql`${random.pick(names)}(${distinct}${operand(of)})${filter}${over}`;
  const within = (name, of) => {
    const fraction = random.pick([0, 0.25, 0.5, 1]);
    const order = random.pick(['', ' DESC']);
    return sql`${name}(${fraction}) WITHIN GROUP (ORDER BY ${operand(of)}${order})${filter}`;
  };
  const joined = () => {
    const text = sql`${operand('text')}::text`;
    return sql`string_agg(${distinct}${text}, ',' ORDER BY ${ordered(random, [text])})${filter}`;
  };
  const paired = () =>
    sql`${random.pick(['covar_pop', 'covar_samp', 'regr_sxy', 'regr_avgx', 'regr_slope'])}(${operand('int')}, ${operand('int')})${filter}${over}`;
  const quotients = () => {
    const divisor = make('int');
    return sql`${random.pick(['min', 'max', 'count'])}(60 / ${divisor}) FILTER (WHERE ${divisor} <> 0)${over}`;
  };
  // A numeric holds no NaN or infinity, and NaN is the greater of the two.
  const ofFloats = () => {
    const value = call(['avg', ...spreads], 'float');
    return sql`CASE WHEN abs(${value}) < 'Infinity' THEN round((${value})::numeric, 7) END`;
  };
  // A window's frame has no order of its own to give.
  const collected = (name, of, type = '') => {
    const value = sql`(${operand(of)})${type}`;
    return sql`${name}(${distinct}${value} ORDER BY ${ordered(random, [value])})${filter}`;
  };
  const spreads = ['var_pop', 'var_samp', 'stddev_pop', 'stddev'];
  const only = (wanted, weight) => (wanted.includes(kind) ? weight : 0);
  const plain = over ? 0 : 1;
  return random.choose([
    [3 - only(['bool', 'uuid', ...WITHOUT_EXTREMES], 3), () => call(['min', 'max'], kind)],
    [
      0.3 * plain,
      () => sql`mode() WITHIN GROUP (ORDER BY ${ordered(random, [operand(kind)])})${filter}`,
    ],
    [only(['int'], 0.5), () => call(['bit_and', 'bit_or', 'bit_xor'], 'int')],
    [only(['num'], 0.5), () => sql`round((${paired()})::numeric + 0.000000001234, 6)`],
    [only(['uuid'], 1), () => sql`md5(${call(['min', 'max'], 'text')})::uuid`],
    [0.2 * plain, () => within('percentile_disc', kind)],
    [only(['bool'], 3), () => call(['bool_and', 'bool_or'], 'bool')],
    [only(['int'], 1), quotients],
    [only(['int'], 3), () => sql`count(*)${filter}${over}`],
    [only(['int'], 3), () => call(['count'], random.pick(['int', 'text', 'num']))],
    [only(['int'], 4), () => sql`(${call(['sum'], 'int')})::bigint`],
    [only(['num', 'float'], 4), () => call(['sum'], kind)],
    [only(['num'], 3), () => sql`round(${call(['avg'], random.pick(['int', 'num']))}, 8)`],
    [only(['num'], 1), () => sql`round(${call(spreads, random.pick(['int', 'num']))}, 8)`],
    [only(['num'], 0.5), ofFloats],
    [only(['float'], plain), () => within('percentile_cont', 'float')],
    [only(['text'], 2 * plain), joined],
    [only(['ints'], 4 * plain), () => collected('array_agg', 'int', '::integer')],
    [only(['words'], 4 * plain), () => collected('array_agg', 'text', '::text')],
    [
      only(['doc'], 4 * plain),
      () => collected('jsonb_agg', random.pick(['int', 'doc', 'pair', 'mood'])),
    ],
    [only(['doc'], 1), () => sql`to_jsonb(${call(['count'], 'doc')})`],
    [only(['pair'], 1), () => sql`ROW(${call(['count'], 'pair')}, ${call(['min'], 'mood')})::pair`],
    [only(['bytes'], 1), () => sql`decode(${call(['max'], 'text')}::text, 'escape')`],
    [only(['odd'], 3), () => call(['sum'], 'odd')],
  ]);
}

const BOUNDS = [
  'UNBOUNDED PRECEDING',
  '3 PRECEDING',
  '1 PRECEDING',
  'CURRENT ROW',
  '1 FOLLOWING',
  '2 FOLLOWING',
  'UNBOUNDED FOLLOWING',
];

/** PostgreSQL computes some frames anew for each row, which takes minutes over more than this. */
const MAX_ROWS_FOR_LONG_FRAMES = 3000;

function makeFrame(random, rows, unit, allBounds = BOUNDS) {
  const mayBeLong = rows <= MAX_ROWS_FOR_LONG_FRAMES;
  const bounds = mayBeLong ? allBounds : allBounds.slice(0, -1);
  const start = random.integer(0, bounds.length - 2);
  const end = random.integer(Math.max(start, 1), bounds.length - 1);
  const exclusion =
    random.isRich && mayBeLong && random.chance(0.6)
      ? optional(` EXCLUDE ${random.pick(['CURRENT ROW', 'GROUP', 'TIES', 'NO OTHERS'])}`)
      : '';
  return optional(sql` ${unit} BETWEEN ${bounds[start]} AND ${bounds[end]}${exclusion}`);
}

/** Gives a maker of window calls over the columns, for one select list. */
export function windowCalls(random, expressions, columns, rows) {
  const frame = (...form) => makeFrame(random, rows, ...form);
  const operand = (kind) => expressions.leaf(kind, columns);
  const key = () => random.pick(columns).text;
  const partition = () =>
    random.chance(0.7) ? optional(sql`PARTITION BY ${join(random.list(1, 2, key))} `) : '';
  // Rows that tie under this order are alike, so which of them comes first does not show.
  const everyColumn = random.shuffled(columns).map((column) => column.text);
  const total = sql`${partition()}ORDER BY ${ordered(random, everyColumn)}`;
  const byPeers = () => sql`${partition()}ORDER BY ${ordered(random, random.list(1, 2, key))}`;
  const numbers = columns.filter(({ kind }) => ['int', 'num', 'float'].includes(kind));
  const byRange = () =>
    sql`${partition()}ORDER BY ${ordered(random, [random.pick(numbers).text])}${frame('RANGE')}`;
  const peerBounds = BOUNDS.filter((bound) => !/\d/.test(bound));

  return (kind) => {
    const aggregate = (window) => aggregateCall(random, kind, operand, sql` OVER (${window})`);
    const value = operand(kind);
    const shift = random.pick(['', ', 2', ', 0', sql`, 1, ${value}`]);
    const picker = random.pick([
      sql`first_value(${value})`,
      sql`last_value(${value})`,
      sql`nth_value(${value}, 2)`,
    ]);
    const ranking = (names, window) => sql`${random.pick(names)} OVER (${window})`;
    const made = random.choose([
      [2, () => aggregate(partition())],
      [
        2,
        () => aggregate(sql`${byPeers()}${random.chance(0.4) ? frame('RANGE', peerBounds) : ''}`),
      ],
      [2, () => aggregate(sql`${total}${frame('ROWS')}`)],
      [1, () => aggregate(sql`${byPeers()}${frame('GROUPS')}`)],
      [numbers.length > 0 ? 1.5 : 0, () => aggregate(byRange())],
      [1.5, () => sql`${random.pick(['lag', 'lead'])}(${value}${shift}) OVER (${total})`],
      [1.5, () => sql`${picker} OVER (${total}${random.chance(0.6) ? frame('ROWS') : ''})`],
      [kind === 'int' ? 3 : 0, () => ranking(['rank()', 'dense_rank()'], byPeers())],
      [kind === 'int' ? 3 : 0, () => ranking(['row_number()', 'ntile(3)'], total)],
      [
        kind === 'num' ? 2 : 0,
        () => sql`round((${ranking(['percent_rank()', 'cume_dist()'], byPeers())})::numeric, 8)`,
      ],
    ]);
    return or(made, expressions.literal(kind));
  };
}
