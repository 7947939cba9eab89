// node order_functions.mjs FILE.wasm, where the module has no names, and its most called functions
// come first.
//
// gzip finds a repeat only within 32 kB, and a module is a hundred times that. This puts functions
// that share runs of bytes next to each other: starting anywhere, it always goes on to the function
// that has the most in common with those just placed.
//
// Moving a function changes every call to it, which is wasm-opt's job. So this only appends a name
// section that names each function by its place, for --reorder-functions-by-name.
import { appendFileSync, readFileSync } from 'node:fs';

/** The length of the runs that are compared. A shorter repeat saves gzip next to nothing. */
const RUN_BYTES = 6;
/** A run's worth falls by a factor of e over this distance, as it nears the end of gzip's reach. */
const FADE_BYTES = 20_000;
/** A run that more functions have is within reach in any order. */
const MOST_HOLDERS = 1000;
/** At 0 the longest functions would always win, and at 1 the shortest. */
const LENGTH_PENALTY = 0.7;
/** The more functions have a run, the less it says about which should come next. */
const HOLDERS_PENALTY = 0.3;
/** A call to one of these takes a byte less, so the functions that come first stay first. */
const ONE_BYTE_INDICES = 128;

const CUSTOM_SECTION = 0;
const CODE_SECTION = 10;
const FUNCTION_NAMES = 1;

class Reader {
  #offset = 0;
  #bytes;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
  }

  /** @returns {number} */
  number() {
    const byte = this.#bytes[this.#offset++];
    if (byte === undefined) throw new Error('The module has no code section.');
    return byte < 128 ? byte : (byte & 127) + 128 * this.number();
  }

  /** Reads a length, and that many bytes. */
  sized() {
    const length = this.number();
    this.#offset += length;
    return this.#bytes.subarray(this.#offset - length, this.#offset);
  }
}

/** @type {(value: number) => number[]} */
const number = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...number(value >> 7)]);
/** @param {number[]} bytes */
const sized = (bytes) => number(bytes.length).concat(bytes);
/** @param {string} value */
const text = (value) => sized([...Buffer.from(value)]);

/** @param {Uint8Array} module */
function functionBodies(module) {
  const headerBytes = 8;
  const sections = new Reader(module.subarray(headerBytes));
  while (sections.number() !== CODE_SECTION) sections.sized();
  const code = new Reader(sections.sized());
  return Array.from({ length: code.number() }, () => code.sized());
}

/** @param {Uint8Array} body */
function hashesOfRuns(body) {
  /** @type {Set<number>} */
  const hashes = new Set();
  for (let start = 0; start + RUN_BYTES <= body.length; start++) {
    let hash = 0;
    for (let i = start; i < start + RUN_BYTES; i++) {
      hash = Math.imul(hash ^ (body[i] ?? 0), 0x9e3779b1) ^ (hash >>> 15);
    }
    // V8 keeps integers of 31 bits unboxed.
    hashes.add(hash >> 2);
  }
  return [...hashes];
}

/**
 * @typedef {{ holders: Body[], placedAt: number }} Run
 * @typedef {{ index: number, bytes: number, runs: Run[], scale: number, score: number }} Body
 */

/** @param {Uint8Array[]} bodies */
function findSharedRuns(bodies) {
  /** @type {Map<number, Run>} */
  const runs = new Map();
  return bodies.map((bytes, index) => {
    const hashes = hashesOfRuns(bytes);
    const scale = (hashes.length + 8) ** -LENGTH_PENALTY;
    /** @type {Body} */
    const body = { index, bytes: bytes.length, runs: [], scale, score: 0 };
    for (const hash of hashes) {
      const run = runs.get(hash) ?? { holders: [], placedAt: -Infinity };
      runs.set(hash, run);
      run.holders.push(body);
      body.runs.push(run);
    }
    return body;
  });
}

/**
 * Returns the bodies' indices, in their new order. A body's score is the sum of its runs' worths,
 * and placing a run restores the worth that it has lost since it was last placed.
 * @param {Body[]} waiting
 */
function chain(waiting) {
  const order = [];
  let position = 0;
  for (let best = 0; waiting.length > 0; ) {
    const [placed] = /** @type {[Body]} */ (waiting.splice(best, 1));
    order.push(placed.index);
    position += placed.bytes;
    const fade = Math.exp(-placed.bytes / FADE_BYTES);
    for (const body of waiting) body.score *= fade;
    for (const run of placed.runs) {
      if (run.holders.length > MOST_HOLDERS) continue;
      const faded = 1 - Math.exp((run.placedAt - position) / FADE_BYTES);
      const gain = faded / run.holders.length ** HOLDERS_PENALTY;
      for (const body of run.holders) body.score += gain * body.scale;
      run.placedAt = position;
    }
    best = 0;
    let bestScore = 0;
    waiting.forEach(({ score }, i) => {
      if (score > bestScore) [best, bestScore] = [i, score];
    });
  }
  return order;
}

/**
 * @param {number[]} order
 * @param {number} imported The imported functions are numbered first.
 */
function nameSection(order, imported) {
  const names = order
    .map((index, place) => ({ index: imported + index, name: String(place).padStart(6, '0') }))
    .sort((a, b) => a.index - b.index)
    .flatMap(({ index, name }) => [...number(index), ...text(name)]);
  const subsection = sized(number(order.length).concat(names));
  const section = sized(text('name').concat(FUNCTION_NAMES, subsection));
  return Uint8Array.from([CUSTOM_SECTION].concat(section));
}

const [, , path = ''] = process.argv;
const module = readFileSync(path);
const imports = WebAssembly.Module.imports(new WebAssembly.Module(module));
const imported = imports.filter(({ kind }) => kind === 'function').length;
const bodies = findSharedRuns(functionBodies(module));
const first = bodies.splice(0, ONE_BYTE_INDICES - imported);
appendFileSync(path, nameSection([...chain(first), ...chain(bodies)], imported));
