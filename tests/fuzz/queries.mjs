// Random statements over a round's tables: joins, subqueries, aggregates, windows, set operations,
// CTEs and writes. A relation is { sql, columns }, and a column is { text, kind }.
import { aggregateCall, ordered, windowCalls } from './aggregates.mjs';
import { Expressions } from './expressions.mjs';
import { Fragment, join, optional, or, sql } from './fragment.mjs';
import { EXPANSIONS } from './rich_kinds.mjs';
import { randomKind } from './schema.mjs';
import { expression } from './witnesses.mjs';

/** Bounds the product of the sizes of the tables that one statement reads. */
const MAX_COMBINATIONS = 50_000;
const JOINS = ['JOIN', 'JOIN', 'JOIN', 'LEFT JOIN', 'LEFT JOIN', 'RIGHT JOIN', 'FULL JOIN'];
const SET_OPERATIONS = ['UNION', 'UNION ALL', 'INTERSECT', 'INTERSECT ALL', 'EXCEPT', 'EXCEPT ALL'];

class Generator {
  constructor(random, tables) {
    this.random = random;
    this.sources = tables.map(({ name, columns, rows }) => ({ name, columns, size: rows.length }));
    this.combinations = 1;
    /** Each item of a FROM, by its alias. */
    this.relations = new Map();
    this.selectsLeft = random.pick([0, 1, 2, 2, 3, 3, 5]);
    this.expressions = new Expressions(random, (kind, columns) => this.subquery(kind, columns));
    this.flat = new Expressions(random, () => undefined);
  }

  mayNest() {
    return this.selectsLeft-- > 0;
  }

  kinds(least, most) {
    return this.random.list(least, most, () => randomKind(this.random));
  }

  aliased(source, columns, suffix = '') {
    const alias = `r${this.relations.size}`;
    const named = columns.map(({ name, kind }) => ({ text: `${alias}.${name}`, kind, name }));
    this.relations.set(alias, sql`${source} ${alias}${suffix}`);
    return { sql: this.relations.get(alias), columns: named };
  }

  derived(source, kinds, suffix) {
    return this.aliased(
      source,
      kinds.map((kind, index) => ({ name: `c${index}`, kind })),
      suffix,
    );
  }

  table() {
    const fitting = this.sources.filter(
      ({ size }) => size <= 3 || size * this.combinations <= MAX_COMBINATIONS,
    );
    const table = this.random.pick(
      fitting.flatMap((each) => (each.size > 3 ? [each, each] : [each])),
    );
    this.combinations *= Math.max(table.size, 1);
    return this.aliased(table.name, table.columns);
  }

  /** A function that gives a few rows for each one to its left. */
  expansion(lateral) {
    const [kind, call, kinds] = this.random.pick(EXPANSIONS);
    const names = kinds.map((_, index) => `c${index}`).join(', ');
    this.combinations *= 3;
    const source = new Fragment(call(this.flat.leaf(kind, lateral)));
    const rows = sql`(SELECT *, 0 AS c${kinds.length} FROM ${source} x(${names}))`;
    // A join's condition needs an integer on each side.
    return kinds.includes('int')
      ? this.derived(source, kinds, `(${names})`)
      : this.derived(sql`LATERAL ${rows}`, [...kinds, 'int']);
  }

  item(outer, lateral = []) {
    const { random } = this;
    if (random.isRich && lateral.length > 0 && random.chance(0.7)) return this.expansion(lateral);
    const kinds = ['int', ...this.kinds(0, 2)];
    if (random.chance(0.05)) {
      const row = () => sql`(${join(kinds.map((kind) => this.flat.literal(kind)))})`;
      const names = kinds.map((_, index) => `c${index}`).join(', ');
      return this.derived(sql`(VALUES ${join(random.list(1, 3, row))})`, kinds, `(${names})`);
    }
    if (random.chance(0.03)) {
      return this.derived(`generate_series(0, ${random.integer(-1, 4)})`, ['int'], '(c0)');
    }
    if (random.chance(lateral.length > 0 ? 0 : 0.7) || !this.mayNest()) return this.table();
    const query = this.query(kinds, [...outer, ...lateral]);
    return this.derived(sql`${lateral.length > 0 ? 'LATERAL ' : ''}(${query})`, kinds);
  }

  /** An equality between the two sides. Both have an integer column. */
  equality(left, right, operators = ['='], mustReadRight = false) {
    const { random } = this;
    const first = random.pick(
      left.filter(({ kind }) => right.some((other) => other.kind === kind)),
    );
    if (first === undefined) return 'true';
    let second;
    do second = this.flat.make(first.kind, right, random.chance(0.15) ? 1 : 0);
    while (mustReadRight && !right.some(({ text }) => String(second).includes(text)));
    return sql`${first.text} ${random.pick(operators)} ${second}`;
  }

  /** In a full join, PostgreSQL needs an equality that reads both sides. */
  condition(left, right, outer, needsEquality) {
    const { random } = this;
    const operators = needsEquality
      ? ['=']
      : ['=', '=', '=', '=', '=', '<', '<>', 'IS NOT DISTINCT FROM'];
    const any = () => this.expressions.make('bool', [...left, ...right, ...outer]);
    const terms = [
      needsEquality || random.chance(0.9)
        ? this.equality(left, right, operators, needsEquality)
        : any(),
      ...(random.chance(0.15) ? [this.equality(left, right)] : []),
      ...(random.chance(0.3) ? [any()] : []),
    ];
    return or(join(terms, ' AND '), 'true', ...terms);
  }

  from(outer, count) {
    const { random } = this;
    if (count === 1) return this.item(outer);
    const rightCount = random.chance(0.2) ? random.integer(1, count - 1) : 1;
    const left = this.from(outer, count - rightCount);
    const isLateral = rightCount === 1 && random.chance(random.isRich ? 0.25 : 0.1);
    const right = isLateral ? this.item(outer, left.columns) : this.from(outer, rightCount);
    const operator = random.pick(isLateral ? ['JOIN', 'LEFT JOIN'] : JOINS);
    const columns = [...left.columns, ...right.columns];
    const [a, b] = [left, right].map((side) => side.columns.filter(({ name }) => name === 'b'));
    if (a.length === 1 && b.length === 1 && random.chance(0.1)) {
      return { sql: sql`(${left.sql} ${operator} ${right.sql} USING (b))`, columns };
    }
    if (random.chance(0.08)) return { sql: sql`(${left.sql} CROSS JOIN ${right.sql})`, columns };
    const on = this.condition(left.columns, right.columns, outer, operator === 'FULL JOIN');
    const kind = operator === 'JOIN' ? operator : or(operator, 'JOIN');
    return { sql: sql`(${left.sql} ${kind} ${right.sql} ON ${on})`, columns };
  }

  where(own, outer) {
    const { random } = this;
    const terms = [
      ...(outer.length > 0 && random.chance(0.7) ? [this.condition(own, outer, [], false)] : []),
      ...random.list(0, random.pick([0, 1, 1, 2]), () =>
        this.expressions.make('bool', [...own, ...outer]),
      ),
    ];
    return terms.length > 0 ? or(sql` WHERE ${join(terms, ' AND ')}`, '') : '';
  }

  /** FROM and WHERE. */
  source(outer) {
    const from = this.from(outer, this.random.pick([1, 1, 1, 2, 2, outer.length > 0 ? 1 : 3]));
    return { sql: sql`FROM ${from.sql}${this.where(from.columns, outer)}`, columns: from.columns };
  }

  list(kinds, make) {
    return join(kinds.map((kind, index) => sql`${make(kind)} AS c${index}`));
  }

  plainSelect(kinds, outer) {
    const source = this.source(outer);
    const visible = this.random.chance(0.3) ? [...source.columns, ...outer] : source.columns;
    const list = this.list(kinds, (kind) => this.expressions.make(kind, visible));
    return sql`SELECT ${this.random.chance(0.15) ? optional('DISTINCT ') : ''}${list} ${source.sql}`;
  }

  groupBy(keys) {
    const { random } = this;
    const texts = keys.map((key) => key.text);
    const all = texts.join(', ');
    const sets = [
      `ROLLUP (${all})`,
      `CUBE (${all})`,
      `GROUPING SETS ((${all}), (${texts[0]}), (${random.pick(['', texts.at(-1)])}))`,
    ];
    return sql` GROUP BY ${random.chance(0.15) ? or(random.pick(sets), all) : all}`;
  }

  groupedSelect(kinds, outer, mostKeys = 3) {
    const { random } = this;
    const source = this.source(outer);
    const keys = random.shuffled(source.columns).slice(0, random.integer(0, mostKeys));
    const operand = (kind) => this.flat.make(kind, source.columns);
    const aggregate = (kind) =>
      or(expression(aggregateCall(random, kind, operand)), this.flat.literal(kind));
    const results = [...kinds, 'int'].map((kind) => ({ text: aggregate(kind), kind }));
    if (keys.length > 0 && random.chance(0.1)) {
      results.push({ text: `grouping(${keys[0].text})`, kind: 'int' });
    }
    const visible = [...keys, ...results];
    const list = this.list(kinds, (kind) =>
      this.flat.make(kind, visible, random.chance(0.2) ? 1 : 0),
    );
    const having = random.chance(0.25)
      ? optional(sql` HAVING ${this.expressions.make('bool', visible)}`)
      : '';
    const grouping = keys.length > 0 ? this.groupBy(keys) : optional(' GROUP BY ()');
    return sql`SELECT ${list} ${source.sql}${grouping}${having}`;
  }

  /** A subquery of few columns, so that a window or DISTINCT ON can order by all of them. */
  narrowed(kinds, outer) {
    const all = ['int', ...kinds.slice(0, 3)];
    return this.derived(sql`(${this.plainSelect(all, outer)})`, all);
  }

  windowSelect(kinds, outer) {
    const source = this.narrowed(kinds, outer);
    const call = windowCalls(this.random, this.flat, source.columns, this.combinations);
    const make = (kind) =>
      this.random.chance(0.6) ? call(kind) : this.flat.leaf(kind, source.columns);
    return sql`SELECT ${this.list(kinds, make)} FROM ${source.sql}`;
  }

  distinctOnSelect(kinds, outer) {
    const source = this.narrowed(kinds, outer);
    const keys = this.random.shuffled(source.columns).map((column) => column.text);
    const list = this.list(kinds, (kind) => this.flat.leaf(kind, source.columns));
    const order = ordered(this.random, keys);
    return sql`(SELECT DISTINCT ON (${keys[0]}) ${list} FROM ${source.sql} ORDER BY ${order})`;
  }

  select(kinds, outer) {
    return this.random.choose([
      [6, () => this.plainSelect(kinds, outer)],
      [3.5, () => this.groupedSelect(kinds, outer)],
      [1.3, () => this.windowSelect(kinds, outer)],
    ]);
  }

  orderBy(kinds) {
    const positions = this.random.shuffled(kinds.map((_, index) => index + 1));
    return sql` ORDER BY ${ordered(this.random, positions)}`;
  }

  query(kinds, outer, isOrdered = false) {
    const { random } = this;
    if (!isOrdered && random.chance(0.03)) return this.distinctOnSelect(kinds, outer);
    let body = this.select(kinds, outer);
    while (random.chance(0.15) && this.mayNest()) {
      const other = this.select(kinds, outer);
      body = or(sql`(${body}) ${random.pick(SET_OPERATIONS)} (${other})`, body, other);
    }
    const limit = random.pick([
      ' LIMIT 1',
      ' LIMIT 3',
      ' LIMIT 5 OFFSET 2',
      ' OFFSET 1',
      ' LIMIT 20',
      ' LIMIT (SELECT count(*) FROM t3)',
      ' FETCH FIRST 2 ROWS WITH TIES',
    ]);
    const isLimited = random.chance(isOrdered ? 0.5 : 0.08);
    const tail = sql`${this.orderBy(kinds)}${isLimited ? optional(limit) : ''}`;
    return isOrdered ? sql`${body}${tail}` : sql`${body}${isLimited ? optional(tail) : ''}`;
  }

  subquery(kind, columns) {
    const { random } = this;
    if (!this.mayNest()) return undefined;
    const outer = random.chance(0.7) ? columns.filter(({ text }) => /^r\d/.test(text)) : [];
    const tested = this.flat.kindIn(columns);
    // Before a subquery, PostgreSQL takes ROW(…) as a list of columns even when it is cast.
    const value = (of = tested) =>
      of === 'pair' ? sql`coalesce(${this.flat.make(of, columns)})` : this.flat.make(of, columns);
    const not = random.pick(['', 'NOT ']);
    const quantified = `${random.pick(['=', '<>', '<', '>='])} ${random.pick(['ANY', 'ALL'])}`;
    const asTest = kind === 'bool' ? 1 : 0;
    return random.choose([
      [4 * asTest, () => sql`(${not}EXISTS (${this.query(['int'], outer)}))`],
      [4 * asTest, () => sql`(${value()} ${not}IN (${this.query([tested], outer)}))`],
      [
        asTest,
        () => sql`((${value()}, ${value('int')}) ${not}IN (${this.query([tested, 'int'], outer)}))`,
      ],
      [2 * asTest, () => sql`(${value()} ${quantified} (${this.query([tested], outer)}))`],
      [
        3 * asTest,
        () =>
          sql`(${value()} ${random.pick(['=', '<', '>'])} (${this.groupedSelect([tested], outer, 0)}))`,
      ],
      [kind === 'int' ? 0.4 : 0, () => this.guardedSubquery(this.flat.leaf('int', outer))],
      [1, () => sql`(${this.groupedSelect([kind], outer, 0)})`],
      [0.6, () => sql`(${this.select([kind], outer)}${this.orderBy([kind])} LIMIT 1)`],
    ]);
  }

  /** The subquery gives several rows for just those values that the CASE keeps from it. */
  guardedSubquery(value) {
    const subquery = `SELECT n FROM generate_series(1, 3) g(n) WHERE n <= ${value}`;
    return `CASE WHEN ${value} < 2 THEN (${subquery}) END`;
  }

  withClause() {
    const { random } = this;
    if (random.chance(0.02)) return this.recursion();
    if (!random.chance(0.15)) return '';
    const definitions = random.list(1, 2, (index) => {
      const kinds = ['int', ...this.kinds(1, 2)];
      const query = this.query(kinds, []);
      const columns = kinds.map((kind, position) => ({ name: `c${position}`, kind }));
      const source = { name: `w${index}`, columns, size: Math.max(this.combinations, 4) };
      this.sources.push(source, source);
      this.combinations = 1;
      return sql`${source.name} AS ${random.pick(['', '', 'MATERIALIZED '])}(${query})`;
    });
    return sql`WITH ${join(definitions)} `;
  }

  /** Follows one column of a table to another, for a few rounds or until no row is new. */
  recursion() {
    const { random } = this;
    const start = this.source([]);
    this.combinations = 1;
    const edge = this.aliased('t1', this.sources[1].columns);
    const [from, to] = random.shuffled(edge.columns.slice(0, 2)).map(({ text }) => text);
    const [operator, depth] = random.pick([
      ['UNION', '0'],
      ['UNION', 'c1 + 1'],
      ['UNION ALL', 'c1 + 1'],
    ]);
    const first = sql`SELECT DISTINCT ${this.flat.make('int', start.columns)}::bigint, 0 ${start.sql}`;
    const step = sql`SELECT DISTINCT ${to}::bigint, ${depth} FROM ${edge.sql} JOIN w ON ${from} = c0 WHERE c1 < 2`;
    const source = {
      name: 'w',
      columns: ['c0', 'c1'].map((name) => ({ name, kind: 'int' })),
      size: 100,
    };
    this.sources.push(source, source);
    return sql`WITH RECURSIVE w(c0, c1) AS (${first} ${operator} ${step}) `;
  }

  write(table) {
    const { random } = this;
    const target = this.aliased(table.name, table.columns);
    this.combinations = Math.max(table.rows.length, 1);
    const kinds = table.columns.map((column) => column.kind);
    const assignment = ({ name, kind }) =>
      sql`${name} = ${this.expressions.make(kind, target.columns)}`;
    const using = () => {
      const other = this.table();
      return sql` USING ${other.sql} WHERE ${this.condition(target.columns, other.columns, [], false)}`;
    };
    const changed = random.shuffled(table.columns).slice(0, random.integer(1, 2));
    return random.choose([
      [
        3,
        () =>
          sql`UPDATE ${target.sql} SET ${join(changed.map(assignment))}${this.where(target.columns, [])}`,
      ],
      [
        2,
        () => sql`DELETE FROM ${target.sql} WHERE ${this.expressions.make('bool', target.columns)}`,
      ],
      [1, () => sql`DELETE FROM ${target.sql}${using()}`],
      [2, () => sql`INSERT INTO ${table.name} ${this.query(kinds, [])}`],
    ]);
  }
}

/**
 * A case is { sql, isOrdered }, with the `definitions` and `relations` that its witnesses need. A
 * write also has `check`, which reads its table afterwards.
 */
export function makeStatement(random, tables) {
  const generator = new Generator(random, tables);
  const { relations } = generator;
  if (random.chance(0.06)) {
    const table = random.pick(tables);
    const returning = random.chance(0.2) ? ' RETURNING 1' : '';
    return {
      sql: sql`${generator.write(table)}${returning}`,
      check: `SELECT * FROM ${table.name}`,
      relations,
    };
  }
  const isOrdered = random.chance(0.25);
  const definitions = generator.withClause();
  return {
    sql: sql`${definitions}${generator.query(generator.kinds(1, 4), [], isOrdered)}`,
    isOrdered,
    definitions,
    relations,
  };
}
