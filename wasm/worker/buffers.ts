// Buffers for pages of rows between workers. A new one costs a page fault for every 4 kB, so those
// that arrive are sent on again.

/** Holds the engine's largest page, with its message's header. */
const BUFFER_BYTES = 132 * 1024;
const MOST_KEPT = 16;

export class Buffers {
  readonly #kept: ArrayBuffer[] = [];

  take(size: number): Uint8Array<ArrayBuffer> {
    if (size < BUFFER_BYTES / 4 || size > BUFFER_BYTES) return new Uint8Array(size);
    return new Uint8Array(this.#kept.pop() ?? new ArrayBuffer(BUFFER_BYTES), 0, size);
  }

  keep({ buffer }: Uint8Array<ArrayBuffer>): void {
    if (buffer.byteLength === BUFFER_BYTES && this.#kept.length < MOST_KEPT)
      this.#kept.push(buffer);
  }
}
