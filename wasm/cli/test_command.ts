// `hotshard test`: runs sqllogictest files over a matrix of node counts and settings.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseArgs } from 'node:util';
import { connect, type Database } from '../node.ts';
import { attempt } from '../worker/node_files.ts';
import type { Variant } from './sqllogictest/conditions.ts';
import { findFiles } from './sqllogictest/files.ts';
import { junitReport, type Run } from './sqllogictest/junit.ts';
import { type Outcome, Runner } from './sqllogictest/runner.ts';
import {
  applySetting,
  EXIT,
  parseNodes,
  parseReplicas,
  parseSetting,
  parseWarehouse,
  UsageError,
} from './usage.ts';

const MOST_FAILURES_SHOWN = 10;

/** Each takes another path through the planner, the cluster or the operators to the same answer. */
const HOSTILE: Variant[] = [
  { nodes: 3, settings: { debug_distribution: 'first_column', enable_skew_join: 'on' } },
  { nodes: 4, settings: { debug_distribution: 'last_column', optimizer_join_order: 'greedy' } },
  { nodes: 3, settings: { debug_distribution: 'replicated' } },
  {
    nodes: 4,
    settings: { debug_distribution: 'random', optimizer_enable_motion_broadcast: 'off' },
  },
  { nodes: 3, settings: { debug_rewrites: 'off', optimizer_join_order: 'query' } },
  { nodes: 4, settings: { work_mem: '64kB' } },
  { nodes: 3, settings: { debug_constant_hash: 'on' } },
  { nodes: 4, replicas: 3, settings: {} },
];

function matrix(nodes: string[], sets: string[], replicas?: string): Variant[] {
  const choices = new Map<string, string[]>();
  for (const [name, values] of sets.map(parseSetting)) {
    choices.set(name, [...(choices.get(name) ?? []), ...values.split(',')]);
  }
  let variants: Variant[] = nodes
    .flatMap((list) => list.split(','))
    .map(parseNodes)
    .map((count) => ({ nodes: count, replicas: parseReplicas(replicas, count), settings: {} }));
  for (const [name, values] of choices) {
    variants = variants.flatMap((variant) =>
      values.map((value) => ({ ...variant, settings: { ...variant.settings, [name]: value } })),
    );
  }
  return variants;
}

const describeVariant = ({ nodes, replicas, settings }: Variant) =>
  Object.entries({ nodes, replicas, ...settings })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${value}`)
    .join(' ');

async function runFile(pool: Database, file: string, variant: Variant): Promise<Outcome> {
  const prepare = async (session: Database) => {
    for (const [name, value] of Object.entries(variant.settings))
      await applySetting(session, name, value);
  };
  const db = await pool.database({ nodes: variant.nodes, replicas: variant.replicas });
  try {
    await prepare(db);
    return await new Runner(db, variant, prepare).run(file);
  } finally {
    await db.close();
  }
}

function printRun({ file, variant, passed, skipped, failures, seconds }: Run): void {
  const indent = (text: string) => text.replace(/^/gm, '    ');
  for (const { file, line, sql, problem } of failures.slice(0, MOST_FAILURES_SHOWN)) {
    console.log(`${file}:${line}: failed with ${variant}\n${indent(sql)}\n${indent(problem)}\n`);
  }
  const verdict = failures.length > 0 ? 'FAIL' : passed > 0 ? 'ok  ' : 'skip';
  const counts = summarise(passed, failures.length, skipped);
  console.log(`${verdict} ${file} (${variant}): ${counts} in ${seconds.toFixed(1)} s`);
}

const summarise = (passed: number, failed: number, skipped: number) =>
  `${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ''}`;

export async function testCommand(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      nodes: { type: 'string', multiple: true, default: ['4'] },
      set: { type: 'string', multiple: true, default: [] },
      replicas: { type: 'string' },
      warehouse: { type: 'string' },
      hostile: { type: 'boolean' },
      junit: { type: 'string' },
    },
  });
  const files = positionals.flatMap(findFiles);
  if (files.length === 0) throw new UsageError('name at least one test file');
  const variants = matrix(values.nodes, values.set, values.replicas);
  const base = variants[0]?.settings;
  for (const { settings, ...cluster } of values.hostile ? HOSTILE : []) {
    variants.push({
      ...cluster,
      settings: { debug_verify_plans: 'on', ...base, ...settings },
      hostile: true,
    });
  }

  // A run that is cut short has not passed.
  process.exitCode = EXIT.failed;
  const runs: Run[] = [];
  const pool = await connect({ nodes: 1, warehouse: parseWarehouse(values.warehouse) });
  try {
    for (const file of files) {
      for (const variant of variants) {
        const startMs = performance.now();
        const outcome = await runFile(pool, file, variant);
        const seconds = (performance.now() - startMs) / 1000;
        const run = { ...outcome, file, variant: describeVariant(variant), seconds };
        runs.push(run);
        printRun(run);
      }
    }
  } finally {
    await pool.close();
  }

  const total = (count: (run: Run) => number) => runs.reduce((sum, run) => sum + count(run), 0);
  const [passed, failed] = [total((run) => run.passed), total((run) => run.failures.length)];
  if (passed + failed === 0) console.error('hotshard: every record was skipped');
  console.log(
    summarise(
      passed,
      failed,
      total((run) => run.skipped),
    ),
  );
  const { junit } = values;
  if (junit !== undefined) {
    attempt(`write file "${junit}"`, () => {
      mkdirSync(dirname(junit), { recursive: true });
      writeFileSync(junit, junitReport(runs));
    });
  }
  return failed > 0 || passed === 0 ? EXIT.failed : EXIT.ok;
}
