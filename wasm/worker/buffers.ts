// Buffers for messages between workers. A new one costs a page fault for every 4 kB, and brings the
// next garbage collection nearer. So pages of rows are sent on again in the buffers that arrive.
// Chunks travel one way only, and their buffers go back to the sender.

/** Holds the engine's largest page, with its message's header. */
const PAGE_BYTES = 132 * 1024;
const MOST_KEPT = 16;
const LARGEST_RETURNED_BYTES = 8 << 20;
const RETURNED_KEPT_MS = 500;

export class Buffers {
  readonly #kept: ArrayBuffer[] = [];
  readonly #returned: ArrayBuffer[] = [];
  #timer?: ReturnType<typeof setTimeout>;

  take(size: number): Uint8Array<ArrayBuffer> {
    if (size < PAGE_BYTES / 4 || size > LARGEST_RETURNED_BYTES) return new Uint8Array(size);
    if (size <= PAGE_BYTES)
      return new Uint8Array(this.#kept.pop() ?? new ArrayBuffer(PAGE_BYTES), 0, size);
    const fitting = this.#returned.findIndex(({ byteLength }) => byteLength >= size);
    const [buffer] = fitting < 0 ? [] : this.#returned.splice(fitting, 1);
    return new Uint8Array(buffer ?? new ArrayBuffer(2 ** Math.ceil(Math.log2(size))), 0, size);
  }

  /** For a message that has been read, and the port that it came by. */
  keep({ buffer }: Uint8Array<ArrayBuffer>, port: MessagePort): void {
    const { byteLength } = buffer;
    if (byteLength === PAGE_BYTES && this.#kept.length < MOST_KEPT) this.#kept.push(buffer);
    if (byteLength > PAGE_BYTES && byteLength <= LARGEST_RETURNED_BYTES)
      port.postMessage(buffer, [buffer]);
  }

  takeBack(buffer: ArrayBuffer): void {
    if (this.#returned.push(buffer) > MOST_KEPT) this.#returned.shift();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#returned.splice(0), RETURNED_KEPT_MS);
  }
}
