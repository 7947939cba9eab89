// The profile of one statement: plain JSON, in format version 1. Times are milliseconds since the
// statement reached the leader. This is its declaration: tsc holds the playground's schema to it,
// and tests/node/profile.test.mjs holds the engine and the canvas to that schema.

export interface Profile {
  version: 1;
  queryId: number;
  sql: string;
  state: 'running' | 'done' | 'failed' | 'cancelled' | 'timed_out';
  error?: { code: string; message: string };
  durationMs: number;
  /** Absent without a statement_timeout. */
  deadlineMs?: number;
  /** In a resource group, `nodeMemoryBytes` is the group's `percent` of node_memory_limit. */
  limits: {
    workMemBytes: number;
    nodeMemoryBytes: number;
    resourceGroup?: { name: string; percent: number };
  };
  /** Some shard was served by another node than its home. */
  failedOver?: true;
  /** With `failedOver`: the nodes that served no shard. They have their entries in `perNode`. */
  absentNodes?: number[];
  spillMedium?: 'file' | 'opfs' | 'memory';
  timing: { planMs: number; codegenMs: number; compileMs: number; executeMs: number };
  code: { wasmBytes: number };
  /** `treeNodes` is the count without sharing, capped at 1e308. */
  expressions: { dagNodes: number; treeNodes: number; nodes: ExpressionNode[] };
  /** The root comes first. Empty for a statement that runs no plan. */
  operators: OperatorProfile[];
  perNode: WorkerProfile[];
  leader: WorkerProfile;
  /** The tables that the statement read or wrote. */
  tables: TableProfile[];
  /** What went wrong. The advice, hints, EXPLAIN and the canvas put these into words. */
  findings: Finding[];
  advice: Advice[];
}

/** One node of the expression DAG. Its arguments come before it in the list. */
export interface ExpressionNode {
  id: number;
  label: string;
  type: string;
  args: number[];
  uses: number;
  alias?: string;
  /** Where it starts in `sql`, in characters from 1. */
  position?: number;
}

export interface OperatorProfile {
  id: number;
  /** A join's probe side comes first, then its build side. */
  children: number[];
  /** 'scan', 'hash_join', 'aggregate', 'sort', 'window', 'redistribute', 'broadcast', 'gather', … */
  kind: string;
  /** As EXPLAIN names it, such as "Hash Left Join" or "Seq Scan on orders". */
  label: string;
  /** Its keys or condition, in short. */
  detail: string;
  /** Stage 0 runs on the leader. A motion belongs to the stage that receives its rows. */
  stage: number;
  estimatedRows: number;
  /** The largest node's rowsIn over the mean. */
  skew: number;
  /** Set if a LIMIT, or an empty join, stopped it early. Its counts then say nothing of skew. */
  cutShort?: true;
  hotKeys: HotKey[];
  perNode: OperatorCounters[];
  leader?: OperatorCounters;
}

export interface HotKey {
  value: string | number | boolean | null;
  share: number;
  node: number;
}

/** On a motion, `rowsIn` is what this worker sent and `rowsOut` what it received. */
export interface OperatorCounters {
  /** -1 for the leader. */
  node: number;
  rowsIn: number;
  rowsOut: number;
  timeMs: number;
  memoryBytes: number;
  spillBytes: number;
  batches: number;
  fragments: number;
  /** On a redistribute or broadcast: rows sent to each node. */
  sentRows?: number[];
  /** On a hash join: what it did, in order. Long runs of events are merged; see `count`. */
  joinEvents?: JoinEvent[];
}

export interface JoinEvent {
  /**
   * split: the batch count doubled to `batches`. stuck: `batch` would not split, because of `key`.
   * batch: a batch that fits was loaded and probed. fragment: one work_mem-sized piece of a batch was
   * loaded, and the probe side rewound and probed. unmatched: the last pass over the probe rows.
   */
  kind: 'split' | 'stuck' | 'batch' | 'fragment' | 'unmatched';
  timeMs: number;
  batch: number;
  batches: number;
  /** The fragment's number in its batch, from 0. */
  fragment: number;
  /** How many consecutive events this one stands for. Rows and bytes are their sums. */
  count: number;
  buildRows: number;
  buildBytes: number;
  probeRows: number;
  /** Probe rows whose match bit is set by now. */
  matchedRows: number;
  /** For up to 64 equal ranges of the batch's probe rows: the share of bits set, from 0 to 255. */
  matchBits?: number[];
  key?: string | number | boolean | null;
}

export interface WorkerProfile {
  node: number;
  busyMs: number;
  peakMemoryBytes: number;
  /** Absent while it is still working. */
  stoppedMs?: number;
  /** At most 512 spans, in order. The gaps are waiting. */
  timeline: Span[];
}

export interface Span {
  startMs: number;
  endMs: number;
  /** The operator that took most of the span, or -1 for compiling the module and starting. */
  operator: number;
  busyMs: number;
  /** What the query held on this worker at the span's end, or at a new peak within it. */
  memoryBytes: number;
  spilling: boolean;
}

export interface TableProfile {
  name: string;
  /** Such as "BY (user_id)", "RANDOMLY" or "REPLICATED". */
  distribution: string;
  /** Set on the table that was written: by a query (`fill` if it was empty), COPY or ALTER TABLE. */
  written?: 'change' | 'fill' | 'load' | 'rewrite';
  /** It holds rows that earlier steps of the statement made, which the profile does not show. */
  scratch?: true;
  /** The commonest values of a distribution key of one column, by the table's statistics. */
  hotKeys: HotKey[];
  shards: ShardProfile[];
}

/** It holds the hashes from hashLo to hashHi, both included. */
export interface ShardProfile {
  shard: number;
  node: number;
  hashLo: number;
  hashHi: number;
  rows: number;
  /** Set if the statement's scans skipped it. */
  pruned?: true;
}

export interface Finding {
  /** Such as 'straggler', 'bad_estimate' or 'out_of_memory'. Later releases may add kinds. */
  kind: string;
  /** Why, such as 'null_key' or 'broadcast_build_side'. */
  cause?: string;
  /** -1 for the leader. */
  node?: number;
  /** An operator's id. */
  operator?: number;
  /** As in `tables`. */
  table?: string;
  evidence: Evidence;
  /** Whether some of the evidence comes from a sample, and so is approximate. */
  sampled: boolean;
  /** A script that mends this one fault. */
  remedy?: string;
}

export interface Evidence {
  rows?: number;
  meanRows?: number;
  expectedRows?: number;
  keptRows?: number;
  probeRows?: number;
  movedRows?: number;
  distinctValues?: number;
  fragments?: number;
  bytes?: number;
  lateMs?: number;
  /** The value at fault, and its share of the rows. */
  key?: string | number | boolean | null;
  share?: number;
}

export interface Advice {
  kind: string;
  message: string;
  /** One script that applies the remedy, if there is one. */
  sql?: string;
}
