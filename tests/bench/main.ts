// `npm run bench`: measures the built engine beside its peers. docs/testing.md lists the flags.
import { readdirSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { KEEPING_SUITES, runKeeping } from './keeping.ts';
import type { Line } from './measure.ts';
import type { PeerName } from './peer.ts';
import { chart, formatLine } from './report.ts';
import { chromiumRunner, measureCanvas, nodeRunner } from './runners.ts';
import { SUITES } from './suites.ts';
import { measureWire } from './wire.ts';

const PEERS: Record<string, PeerName> = { duckdb: 'DuckDB-Wasm', pglite: 'PGlite' };

const KNOWN = { ...SUITES, canvas: measureCanvas, wire: measureWire, ...KEEPING_SUITES };

const { values: flags } = parseArgs({
  options: {
    scale: { type: 'string', default: '1' },
    nodes: { type: 'string', default: '2' },
    only: { type: 'string' },
    folder: { type: 'string' },
    peers: { type: 'string', default: Object.keys(PEERS).join() },
    against: { type: 'string' },
    chromium: { type: 'boolean' },
    json: { type: 'string' },
    chart: { type: 'string' },
  },
});

function choose(flag: 'only' | 'peers', known: object, usual: string[] = []): string[] {
  const names = (flags[flag] ?? usual.join()).split(',').filter(Boolean);
  if (names.every((name) => Object.hasOwn(known, name))) return names;
  console.error(`--${flag} takes some of ${Object.keys(known).join()}`);
  process.exit(2);
}

const usual = Object.keys(KNOWN).filter((name) => (name === 'folder') === Boolean(flags.folder));
const suites = choose('only', KNOWN, usual).filter((name) => name !== 'against' || flags.against);
const folder = flags.folder
  ? readdirSync(flags.folder, { recursive: true }).map(String).sort()
  : [];
const peers = choose('peers', PEERS).flatMap((name) => PEERS[name] ?? []);
const options = { scale: Number(flags.scale), nodes: Number(flags.nodes), peers, folder };
const host = flags.chromium ? 'Chromium' : `Node ${process.version}`;
const machine = `${host}, ${availableParallelism()} cores of ${cpus()[0]?.model}`;
console.log(`Scale ${options.scale}, ${options.nodes} nodes, ${machine}`);

const runner = await (flags.chromium
  ? chromiumRunner(flags.folder, folder)
  : nodeRunner(flags.folder));
const results: Record<string, Line[]> = {};
for (const suite of suites) {
  console.log(suite);
  const lines: Line[] = [];
  results[suite] = lines;
  const report = (line: Line) => {
    lines.push(line);
    console.log(formatLine(line));
  };
  const run = () => {
    if (suite in KEEPING_SUITES)
      return runKeeping(suite, { ...options, against: flags.against }, report);
    if (suite === 'wire') return measureWire(options, report);
    return suite === 'canvas' ? measureCanvas(report) : runner.run(suite, options, report);
  };
  await run().catch((error) => {
    console.log(`  FAILED: ${error.message}`);
    process.exitCode = 1;
  });
}
await runner.close();
if (flags.json)
  writeFileSync(flags.json, `${JSON.stringify({ ...options, machine, results }, null, 2)}\n`);
if (flags.chart) writeFileSync(flags.chart, chart(results));
