// `query` and `exec`, which a database's handle and a transaction both have.
import { checkedOptions, checkedQuery, type Last, QUERY_RULES } from './options.ts';
import type { Statement } from './session.ts';
import type {
  ArrayOptions,
  ObjectRow,
  Parameter,
  QueryConfig,
  QueryOptions,
  Result,
  Value,
} from './types.ts';

type Params = readonly Parameter[];

/** Waits for its turn, and gives a result for each statement. */
type Run = (statement: Statement, options: QueryOptions) => Promise<Result<unknown>[]>;

export class Queryable {
  readonly #run: Run;

  protected constructor(run: Run) {
    this.#run = run;
  }

  /** Runs one statement, with `$1`, `$2`, … taken from `params`. */
  query<Row = Value[]>(config: QueryConfig & ArrayOptions, params?: Params): Promise<Result<Row>>;
  query<Row = Value[]>(
    sql: string | QueryConfig,
    params: Params | undefined,
    options: ArrayOptions,
  ): Promise<Result<Row>>;
  query<Row = ObjectRow>(
    sql: string | QueryConfig,
    params?: Params,
    options?: QueryOptions,
  ): Promise<Result<Row>>;
  async query(sql: string | QueryConfig, params?: Params, ...given: Last<QueryOptions>) {
    const { text, values, ...options } = checkedQuery(sql, params, given);
    const [result] = await this.#run({ sql: text, params: values }, options);
    return result;
  }

  /** Runs several statements. Outside a transaction each commits alone. An error stops the rest. */
  exec(script: string, options: ArrayOptions): Promise<Result<Value[]>[]>;
  exec(script: string, options?: QueryOptions): Promise<Result[]>;
  async exec(script: string, ...given: Last<QueryOptions>) {
    return this.#run({ sql: script, script: true }, checkedOptions('exec', given, QUERY_RULES));
  }
}
