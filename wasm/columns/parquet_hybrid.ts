// Parquet's mix of repeated and bit-packed numbers, in which levels and a dictionary's indexes are written.
// The library's decoder takes a byte at a time and a whole page at once.

/** So that a whole word can be read at the last byte. */
const PADDING_BYTES = 8;

export class Hybrid {
  readonly #view: DataView;
  readonly #size: number;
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
    const padded = new Uint8Array(bytes.length + PADDING_BYTES);
    padded.set(bytes);
    this.#view = new DataView(padded.buffer);
    this.#size = bytes.length;
    this.#width = width;
  }

  /** Each is below `limit`. */
  take(count: number, limit: number): Int32Array {
    const numbers = new Int32Array(count);
    for (let done = 0; done < count; ) {
      if (this.#left === 0) this.#startGroup();
      const end = Math.min(done + this.#left, count);
      if (this.#bit < 0) numbers.fill(this.#repeated, done, end);
      const most = this.#bit < 0 ? this.#repeated >>> 0 : this.#unpack(numbers, done, end);
      if (most >= limit) throw new Error('a page has an index or a level that is too large');
      this.#left -= end - done;
      done = end;
    }
    return numbers;
  }

  #byte(): number {
    if (this.#offset >= this.#size) throw new Error('a page has fewer values than it says');
    return this.#view.getUint8(this.#offset++);
  }

  #startGroup(): void {
    let header = 0;
    for (let scale = 1, byte = 0x80; byte >= 0x80; scale *= 0x80) {
      byte = this.#byte();
      header += (byte & 0x7f) * scale;
    }
    const count = Math.floor(header / 2);
    if (header % 2 === 1) {
      [this.#left, this.#bit, this.#packedOffset] = [count * 8, 0, this.#offset];
      this.#offset += count * this.#width;
      return;
    }
    [this.#left, this.#bit, this.#repeated] = [count, -1, 0];
    for (let shift = 0; shift < this.#width; shift += 8) this.#repeated |= this.#byte() << shift;
  }

  /** Gives the largest. */
  #unpack(numbers: Int32Array, from: number, to: number): number {
    const view = this.#view;
    const width = this.#width;
    const start = this.#packedOffset;
    const mask = 2 ** width - 1;
    let bit = this.#bit;
    if (start + (bit + (to - from) * width) / 8 > this.#size)
      throw new Error('a page has fewer values than it says');
    let most = 0;
    for (let index = from; index < to; index++, bit += width) {
      const at = start + (bit >>> 3);
      let word = view.getUint32(at, true) >>> (bit & 7);
      if (width + (bit & 7) > 32) word |= view.getUint8(at + 4) << (32 - (bit & 7));
      const number = word & mask;
      numbers[index] = number;
      most = Math.max(most, number >>> 0);
    }
    // Whole bytes move to the offset, so that the count of bits stays small.
    this.#packedOffset += bit >>> 3;
    this.#bit = bit & 7;
    return most;
  }
}
