import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { importSource } from './import_source.mjs';

const { findLayerFaults } = await importSource('wasm/toolchain/layers.ts');

function faultsOf(t, files) {
  const engine = mkdtempSync(join(tmpdir(), 'hotshard-layers-'));
  t.after(() => rmSync(engine, { recursive: true }));
  const all = { 'layers.json': '{ "layers": ["low", "high"] }', ...files };
  for (const [name, text] of Object.entries(all)) {
    mkdirSync(dirname(join(engine, name)), { recursive: true });
    writeFileSync(join(engine, name), text);
  }
  return findLayerFaults(engine);
}

test('a file may include its own layer, an earlier one and a library', (t) => {
  const text = '#include "high/inner/b.h"\n#include "low/a.h"\n#include <vector>\n';
  assert.deepEqual(faultsOf(t, { 'high/inner/b.cpp': text }), []);
});

test('an include of a later layer is refused, however it is spelled', (t) => {
  const lines = ['"high/b.h"', '<high/b.h>', '"low/../high/b.h"', '"../high/b.h"'];
  const text = lines.map((name) => `#include ${name}`).join('\n');
  assert.deepEqual(faultsOf(t, { 'low/a.h': text }), [
    'engine/low/a.h:1: high/b.h is of a later layer',
    'engine/low/a.h:2: high/b.h is of a later layer',
    'engine/low/a.h:3: low/../high/b.h is of a later layer',
    'engine/low/a.h:4: ../high/b.h starts with no layer',
  ]);
});

test('a folder that is no layer, and an Emscripten header, are refused', (t) => {
  assert.deepEqual(faultsOf(t, { 'new/c.h': '', 'low/a.cpp': '#include <emscripten.h>' }), [
    'engine/low/a.cpp:1: only wasm/ may include emscripten.h',
    'engine/new/c.h: its folder is not in engine/layers.json',
  ]);
});
