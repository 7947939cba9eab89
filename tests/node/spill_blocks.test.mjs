// The browser's spill buffers, against a plain array.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { importSource } from './import_source.mjs';

const { cachedSpill, memorySpill } = await importSource('wasm/worker/blocks.ts');

test('the cache returns what was written, in a file three times its size', () => {
  let seed = 1;
  const random = (bound) => {
    seed = (seed * 48271) % 2147483647;
    return seed % bound;
  };
  const spill = cachedSpill(memorySpill());
  for (let round = 0; round < 2; round++) {
    const expected = new Uint8Array(24 << 20);
    const written = [];
    for (let step = 0; step < 1000; step++) {
      const bytes = new Uint8Array(1 + random(step % 10 ? 2000 : 200_000)).fill(1 + random(255));
      const offset = random(expected.length - bytes.length);
      spill.write(offset, bytes);
      expected.set(bytes, offset);
      written.push([offset, bytes.length]);
      const [at, length] = written[random(written.length)];
      const read = Buffer.alloc(length);
      spill.read(at, read);
      assert.ok(read.equals(expected.subarray(at, at + length)), `step ${step}`);
    }
    spill.clear();
  }
});

test('small writes in a row reach the file as whole blocks', () => {
  let writes = 0;
  const spill = cachedSpill({ ...memorySpill(), write: () => writes++ });
  for (let page = 0; page < 16 << 10; page++) spill.write(page << 10, new Uint8Array(1024));
  assert.equal(writes, 128);
});

test('without OPFS, spilling stops at its limit', () => {
  assert.throws(() => memorySpill().write(2 ** 30, new Uint8Array(1)), { code: '53100' });
});
