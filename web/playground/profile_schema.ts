// What a saved profile must look like. It does not compile unless it describes exactly a Profile.
import * as v from 'valibot';
import type { Profile } from '../../wasm/client/profile.ts';

const MOST_OPERATORS = 2000;
const MOST_NODES = 16;

const list = <Item extends v.GenericSchema>(item: Item, most: number) =>
  v.pipe(v.array(item), v.maxLength(most));
const number = v.pipe(v.number(), v.finite());
const amount = v.pipe(number, v.minValue(0));
const text = v.string();
const key = v.nullable(v.union([text, number, v.boolean()]));
const hotKeys = v.array(v.object({ value: key, share: amount, node: number }));

const joinEvent = v.object({
  kind: v.picklist(['split', 'stuck', 'batch', 'fragment', 'unmatched']),
  timeMs: number,
  batch: amount,
  batches: amount,
  fragment: amount,
  count: amount,
  buildRows: amount,
  buildBytes: amount,
  probeRows: amount,
  matchedRows: amount,
  matchBits: v.exactOptional(v.array(amount)),
  key: v.exactOptional(key),
});

const counters = v.object({
  node: number,
  rowsIn: amount,
  rowsOut: amount,
  timeMs: number,
  memoryBytes: amount,
  spillBytes: amount,
  batches: amount,
  fragments: amount,
  sentRows: v.exactOptional(v.array(amount)),
  joinEvents: v.exactOptional(v.array(joinEvent)),
});

const operator = v.object({
  id: amount,
  children: v.array(amount),
  kind: text,
  label: text,
  detail: text,
  stage: amount,
  estimatedRows: number,
  skew: amount,
  cutShort: v.exactOptional(v.literal(true)),
  hotKeys,
  perNode: v.array(counters),
  leader: v.exactOptional(counters),
});

const span = v.object({
  startMs: amount,
  endMs: amount,
  operator: number,
  busyMs: number,
  memoryBytes: amount,
  spilling: v.boolean(),
});

const worker = v.object({
  node: number,
  busyMs: amount,
  peakMemoryBytes: amount,
  stoppedMs: v.exactOptional(number),
  timeline: v.array(span),
});

const expression = v.object({
  id: amount,
  label: text,
  type: text,
  args: v.array(amount),
  uses: amount,
  alias: v.exactOptional(text),
  position: v.exactOptional(amount),
});

const table = v.object({
  name: text,
  distribution: text,
  written: v.exactOptional(v.picklist(['change', 'fill', 'load', 'rewrite'])),
  scratch: v.exactOptional(v.literal(true)),
  hotKeys,
  shards: v.array(
    v.object({
      shard: amount,
      node: amount,
      hashLo: amount,
      hashHi: amount,
      rows: number,
      pruned: v.exactOptional(v.literal(true)),
    }),
  ),
});

const figure = v.exactOptional(number);
const finding = v.object({
  kind: text,
  cause: v.exactOptional(text),
  node: figure,
  operator: figure,
  table: v.exactOptional(text),
  evidence: v.object({
    rows: figure,
    meanRows: figure,
    expectedRows: figure,
    keptRows: figure,
    probeRows: figure,
    movedRows: figure,
    distinctValues: figure,
    fragments: figure,
    bytes: figure,
    lateMs: figure,
    key: v.exactOptional(key),
    share: figure,
  }),
  sampled: v.boolean(),
  remedy: v.exactOptional(text),
});

export const ProfileSchema = v.object({
  version: v.literal(1),
  queryId: amount,
  sql: text,
  state: v.picklist(['running', 'done', 'failed', 'cancelled', 'timed_out']),
  error: v.exactOptional(v.object({ code: text, message: text })),
  durationMs: amount,
  deadlineMs: v.exactOptional(amount),
  limits: v.object({
    workMemBytes: amount,
    nodeMemoryBytes: amount,
    resourceGroup: v.exactOptional(v.object({ name: text, percent: amount })),
  }),
  failedOver: v.exactOptional(v.literal(true)),
  absentNodes: v.exactOptional(list(amount, MOST_NODES)),
  spillMedium: v.exactOptional(v.picklist(['file', 'opfs', 'memory'])),
  timing: v.object({ planMs: amount, codegenMs: amount, compileMs: amount, executeMs: amount }),
  code: v.object({ wasmBytes: amount }),
  expressions: v.object({ dagNodes: amount, treeNodes: amount, nodes: v.array(expression) }),
  operators: list(operator, MOST_OPERATORS),
  perNode: list(worker, MOST_NODES),
  leader: worker,
  tables: v.array(table),
  findings: v.array(finding),
  advice: v.array(v.object({ kind: text, message: text, sql: v.exactOptional(text) })),
});

const savedWorker = v.object({
  ...worker.entries,
  timeline: v.array(v.partial(span, ['memoryBytes'])),
});

/** A file of version 1 may lack the fields that were added within that version. */
export const SavedProfileSchema = v.object({
  ...v.partial(ProfileSchema, ['findings']).entries,
  perNode: list(savedWorker, MOST_NODES),
  leader: savedWorker,
  tables: v.array(v.partial(table, ['hotKeys'])),
});

/** With every optional field made present, so that one which only one side has is noticed too. */
type Whole<T> = T extends object ? { [Name in keyof T]-?: Whole<T[Name]> } : T;
type Same<A, B> = [A, Whole<A>, B, Whole<B>] extends [B, Whole<B>, A, Whole<A>] ? true : false;
true satisfies Same<v.InferOutput<typeof ProfileSchema>, Profile>;
