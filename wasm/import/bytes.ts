// Helpers for the bytes of binary files.
import { SqlError } from '../client/errors.ts';

export const viewOf = (bytes: Uint8Array) =>
  new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

const TOO_LARGE = /invalid (string|array buffer) length|allocation failed|out of memory/i;

/** Whatever else a decoder throws, it has met bytes that break the format's rules. */
export function decodingFailure(error: unknown, format: string): unknown {
  if (error instanceof SqlError || error instanceof DOMException) return error;
  const detail = error instanceof Error ? error.message : String(error);
  if (TOO_LARGE.test(detail)) {
    const message = `the ${format} file has a part that is too large to unpack`;
    return new SqlError({ code: '54000', message, detail });
  }
  const message = `the ${format} file is damaged or cut short`;
  return new SqlError({ code: '22P04', message, detail });
}
