// A made-up profile at the largest sizes that the canvas is meant for.

const range = (count) => Array.from({ length: count }, (_, index) => index);

function joinEvents(fragments) {
  const event = {
    timeMs: 0,
    batch: 5,
    batches: 32,
    fragment: 0,
    count: 1,
    buildRows: 0,
    buildBytes: 60_000,
    probeRows: 6400,
    matchedRows: 0,
  };
  const bits = (share) =>
    range(64).map((cell) => Math.round(230 * Math.min(1, Math.max(0, share * 64 - cell))));
  const events = [
    ...[2, 4, 8, 16, 32].map((batches) => ({ ...event, kind: 'split', batches })),
    { ...event, kind: 'stuck', key: 7 },
    ...range(32)
      .filter((batch) => batch !== 5)
      .map((batch) => ({ ...event, kind: 'batch', batch, buildBytes: 30_000 + batch * 500 })),
    ...range(fragments).map((fragment) => ({
      ...event,
      kind: 'fragment',
      fragment,
      matchedRows: Math.round((5700 * (fragment + 1)) / fragments),
      matchBits: bits((fragment + 1) / fragments),
    })),
    { ...event, kind: 'unmatched', matchedRows: 5700, matchBits: bits(1) },
  ];
  return events.map((each, index) => ({ ...each, timeMs: (90 * index) / events.length }));
}

function plan(nodes, joins, fragments) {
  const operators = [];
  const add = (kind, label, stage, rowsOn = () => 1000) => {
    const perNode = range(nodes).map((node) => ({
      node,
      rowsIn: rowsOn(node),
      rowsOut: rowsOn(node),
      timeMs: 4,
      memoryBytes: 40_000,
      spillBytes: 0,
      batches: 1,
      fragments: 1,
      sentRows:
        kind === 'redistribute'
          ? range(nodes).map((to) => Math.round(rowsOn(to) / nodes))
          : undefined,
    }));
    operators.push({
      id: operators.length,
      children: [],
      kind,
      label,
      detail: 'a.id = b.id',
      stage,
      estimatedRows: 1000 * nodes,
      skew: 1,
      hotKeys: [],
      perNode,
    });
    return operators.at(-1);
  };
  const skewed = (node) => (node === 0 ? 90_000 : 20_000);
  let parent = add('gather', 'Gather Motion', 0);
  for (const index of range(joins)) {
    const join = add('hash_join', 'Hash Left Join', 1, index === 0 ? skewed : undefined);
    const motion = add('redistribute', 'Redistribute Motion', 1, index === 0 ? skewed : undefined);
    motion.children = [add('scan', `Seq Scan on table_${index}`, index + 2).id];
    join.children = [motion.id];
    parent.children.unshift(join.id);
    parent = join;
  }
  parent.children.unshift(add('scan', 'Seq Scan on facts', 1).id);
  operators[1].hotKeys = [{ value: 7, share: 0.4, node: 0 }];
  Object.assign(operators[1].perNode[0], {
    batches: 32,
    fragments,
    joinEvents: joinEvents(fragments),
  });
  return operators;
}

export function largeProfile({ nodes = 16, joins = 20, steps = 2500, fragments = 2000 } = {}) {
  const operators = plan(nodes, joins, fragments);
  const expressions = [
    { id: 0, label: 'a', type: 'integer', args: [], uses: 2, alias: 'f0' },
    ...range(steps).flatMap((step) => [
      { id: 2 * step + 1, label: 'abs', type: 'integer', args: [2 * step], uses: 1 },
      {
        id: 2 * step + 2,
        label: 'coalesce',
        type: 'integer',
        args: [2 * step + 1, 2 * step],
        uses: 2,
        alias: `f${step + 1}`,
      },
    ]),
  ];
  const worker = (node) => {
    const spanMs = (node === 0 ? 95 : 40) / 512;
    const timeline = range(512).map((span) => ({
      startMs: 4 + span * spanMs,
      endMs: 4 + (span + 0.9) * spanMs,
      busyMs: 0.9 * spanMs,
      operator: ((span >> 4) + node + 1) % operators.length,
      memoryBytes: 500 * span,
      spilling: node === 0 && span > 300,
    }));
    return {
      node,
      busyMs: 460 * spanMs,
      peakMemoryBytes: 300_000,
      stoppedMs: 4 + 512 * spanMs,
      timeline,
    };
  };
  const shardWidth = 0x10000 / (4 * nodes);
  const shards = range(4 * nodes).map((shard) => ({
    shard,
    node: shard % nodes,
    hashLo: Math.floor(shard * shardWidth),
    hashHi: Math.floor((shard + 1) * shardWidth) - 1,
    rows: shard === 0 ? 70_000 : 5000,
  }));
  return {
    version: 1,
    queryId: 1,
    sql: 'SELECT 1',
    state: 'done',
    durationMs: 100,
    limits: { workMemBytes: 65_536, nodeMemoryBytes: 2 ** 20 },
    timing: { planMs: 1, codegenMs: 1, compileMs: 2, executeMs: 96 },
    code: { wasmBytes: 9000 },
    expressions: {
      dagNodes: expressions.length,
      treeNodes: Math.min(1e308, 3 * 2 ** steps - 2),
      nodes: expressions,
    },
    operators,
    perNode: range(nodes).map(worker),
    leader: { node: -1, busyMs: 4, peakMemoryBytes: 0, stoppedMs: 100, timeline: [] },
    tables: [{ name: 'facts', distribution: 'BY (k)', shards }],
    advice: [],
  };
}
