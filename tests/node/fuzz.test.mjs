// A short run of the generated comparison with PostgreSQL.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fuzz } from '../fuzz/fuzz.mjs';

const RUNS = {
  queries: { only: 'queries', count: 800 },
  'queries under the skew join': {
    only: 'queries',
    count: 300,
    settings: { enable_skew_join: 'on' },
  },
  'function calls': { only: 'functions', count: 1500 },
};

for (const [index, [name, options]] of Object.entries(RUNS).entries()) {
  test(`generated ${name} give PostgreSQL's answers`, async () => {
    const differences = [];
    const report = (script) => differences.push(script);
    const { compared } = await fuzz({ seed: 1 + 100 * index, settings: {}, ...options, report });
    assert.deepEqual(differences, []);
    assert.ok(compared >= options.count);
  });
}
