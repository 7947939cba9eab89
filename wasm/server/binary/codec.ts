// PostgreSQL's binary format of a type, to and from the engine's text in its default styles.
import type { Reader, Writer } from '../bytes.ts';

export interface Codec {
  /** Its text is read the same way under any of a session's settings. */
  read(reader: Reader): string;
  write(writer: Writer, text: string): unknown;
}
