// Reads and writes the protocol's integers and strings. A read past the end is the client's fault.
import { isUtf8 } from 'node:buffer';
import { SqlError } from '../client/errors.ts';

export const violation = (message: string) => new SqlError({ code: '08P01', message });

export function textOf(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  throw new SqlError({ code: '22021', message: 'invalid byte sequence for encoding "UTF8"' });
}

export class Reader {
  readonly #bytes: Buffer;
  #at = 0;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  get left(): number {
    return this.#bytes.length - this.#at;
  }

  bytes(size: number): Buffer {
    return this.#bytes.subarray(this.#advance(size), this.#at);
  }

  byte(): number {
    return this.#bytes.readUInt8(this.#advance(1));
  }

  int16(): number {
    return this.#bytes.readInt16BE(this.#advance(2));
  }

  uint16(): number {
    return this.#bytes.readUInt16BE(this.#advance(2));
  }

  int32(): number {
    return this.#bytes.readInt32BE(this.#advance(4));
  }

  uint32(): number {
    return this.#bytes.readUInt32BE(this.#advance(4));
  }

  int64(): bigint {
    return this.#bytes.readBigInt64BE(this.#advance(8));
  }

  /** Up to a zero byte. */
  string(): string {
    const end = this.#bytes.indexOf(0, this.#at);
    if (end < 0) throw violation('invalid string in message');
    return textOf(this.#bytes.subarray(this.#advance(end + 1 - this.#at), end));
  }

  /** After its size, which is -1 for NULL. */
  value(): Buffer | null {
    const size = this.int32();
    return size === -1 ? null : this.bytes(size);
  }

  /** After a count of 16 bits. */
  list<Item>(read: () => Item): Item[] {
    const items = [];
    for (let count = this.uint16(); count > 0; count--) items.push(read());
    return items;
  }

  end(): void {
    if (this.left > 0) throw violation('invalid message format');
  }

  /** Gives where it was. */
  #advance(size: number): number {
    if (size < 0 || size > this.left) throw violation('insufficient data left in message');
    this.#at += size;
    return this.#at - size;
  }
}

export class Writer {
  #bytes = Buffer.allocUnsafe(64);
  #size = 0;

  bytes(bytes: Uint8Array): this {
    const at = this.#grow(bytes.length);
    this.#bytes.set(bytes, at);
    return this;
  }

  byte(value: number): this {
    return this.#integer(value, 1);
  }

  int16(value: number): this {
    return this.#integer(value, 2);
  }

  int32(value: number): this {
    return this.#integer(value, 4);
  }

  int64(value: bigint): this {
    const at = this.#grow(8);
    this.#bytes.writeBigInt64BE(value, at);
    return this;
  }

  /** A zero byte would end it early, and what follows would be read as more fields. */
  string(text: string): this {
    return this.bytes(Buffer.from(`${text.replaceAll('\0', '')}\0`));
  }

  value(bytes: Uint8Array | null): this {
    return bytes ? this.int32(bytes.length).bytes(bytes) : this.int32(-1);
  }

  /** Puts a message's type and length before what `fill` writes. */
  message(type: string, fill?: (writer: this) => unknown): this {
    const at = this.byte(type.charCodeAt(0)).#grow(4);
    fill?.(this);
    this.#bytes.writeInt32BE(this.#size - at, at);
    return this;
  }

  finish(): Buffer {
    return this.#bytes.subarray(0, this.#size);
  }

  /** Signed or not. */
  #integer(value: number, size: number): this {
    const at = this.#grow(size);
    for (let i = 0; i < size; i++) this.#bytes[at + i] = value >> (8 * (size - 1 - i));
    return this;
  }

  /** Gives where the new bytes start. */
  #grow(size: number): number {
    this.#size += size;
    if (this.#size > this.#bytes.length) {
      const larger = Buffer.allocUnsafe(2 * this.#size);
      this.#bytes.copy(larger);
      this.#bytes = larger;
    }
    return this.#size - size;
  }
}
