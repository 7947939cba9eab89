// Parquet's mix of repeated and bit-packed numbers, in which levels and a dictionary's indexes are written.
// The library's decoder takes a byte at a time and a whole page at once.
import { viewOf } from '../import/bytes.ts';

const tooFew = () => new Error('a page has fewer values than it says');
const tooLarge = () => new Error('a page has an index or a level that is too large');

/** That `unpack` may read past its last number. */
const SLACK_BYTES = 8;

/** Gives a negative number if one is not below `limit`. V8 keeps all of this in integer registers. */
function unpack(
  view: DataView,
  start: number,
  firstBit: number,
  width: number,
  numbers: Int32Array,
  limit: number,
): number {
  const mask = width === 32 ? -1 : (1 << width) - 1;
  const most = (limit - 1) | 0;
  let faults = 0;
  for (
    let index = 0, bit = firstBit | 0;
    index < numbers.length;
    index++, bit = (bit + width) | 0
  ) {
    const at = (start + (bit >> 3)) | 0;
    let word = (view.getInt32(at, true) >>> (bit & 7)) | 0;
    // A word holds up to 25 bits, wherever in its first byte they start.
    if (width > 25) word |= (view.getUint8(at + 4) << 24) << (8 - (bit & 7));
    const number = word & mask;
    faults |= number | (most - number);
    numbers[index] = number;
  }
  return faults;
}

export class Hybrid {
  readonly #view: DataView;
  readonly #bytes: Uint8Array;
  readonly #width: number;
  /** Of the next group. */
  #offset = 0;
  #left = 0;
  #repeated = 0;
  /** Where the next packed number starts; -1 in a group that repeats. */
  #bit = -1;
  #packedOffset = 0;

  constructor(bytes: Uint8Array, width: number) {
    if (!(width <= 32)) throw new Error(`a page has numbers of ${width} bits`);
    this.#bytes = bytes;
    this.#view = viewOf(bytes);
    this.#width = width;
  }

  /** Fills `numbers`. Each is below `limit`. */
  take(numbers: Int32Array, limit: number): Int32Array {
    for (let done = 0; done < numbers.length; ) {
      if (this.#left === 0) this.#startGroup();
      const end = Math.min(done + this.#left, numbers.length);
      if (this.#bit >= 0) this.#unpack(numbers, done, end, limit);
      else if (this.#repeated >>> 0 < limit) numbers.fill(this.#repeated, done, end);
      else throw tooLarge();
      this.#left -= end - done;
      done = end;
    }
    return numbers;
  }

  /** Passes over the next `count` if they are one group of that number. */
  skipsRepeats(number: number, count: number): boolean {
    if (this.#left === 0) this.#startGroup();
    const repeats = this.#bit < 0 && this.#repeated === number && this.#left >= count;
    if (repeats) this.#left -= count;
    return repeats;
  }

  #byte(): number {
    const byte = this.#bytes[this.#offset++];
    if (byte === undefined) throw tooFew();
    return byte;
  }

  #startGroup(): void {
    let header = 0;
    for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
      byte = this.#byte();
      header |= (byte & 0x7f) << shift;
    }
    const count = header >>> 1;
    if (header & 1) {
      this.#left = count * 8;
      this.#bit = 0;
      this.#packedOffset = this.#offset;
      this.#offset += count * this.#width;
      return;
    }
    this.#left = count;
    this.#bit = -1;
    this.#repeated = 0;
    for (let shift = 0; shift < this.#width; shift += 8) this.#repeated |= this.#byte() << shift;
  }

  #unpack(numbers: Int32Array, from: number, to: number, limit: number): void {
    const start = this.#packedOffset;
    const bits = this.#bit + (to - from) * this.#width;
    const end = start + Math.ceil(bits / 8);
    if (end > this.#bytes.length) throw tooFew();
    let view = this.#view;
    const isNearEnd = end + SLACK_BYTES > this.#bytes.length;
    if (isNearEnd) {
      const padded = new Uint8Array(end - start + SLACK_BYTES);
      padded.set(this.#bytes.subarray(start, end));
      view = viewOf(padded);
    }
    const faults = unpack(
      view,
      isNearEnd ? 0 : start,
      this.#bit,
      this.#width,
      numbers.subarray(from, to),
      limit,
    );
    if (faults < 0) throw tooLarge();
    this.#packedOffset += bits >> 3;
    this.#bit = bits & 7;
  }
}
