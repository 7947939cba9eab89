// A script's lines, from a file or a pipe, read as they are needed.
import { SqlError } from '../node.ts';

/** Only a line feed ends a line, so that a carriage return inside a value stays in it. */
export async function* linesOf(
  input: AsyncIterable<Uint8Array>,
  name: string,
): AsyncIterable<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  const decode = (bytes?: Uint8Array) => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      const hint =
        'Save it as UTF-8. COPY from a file reads other encodings, by the option ENCODING.';
      throw new SqlError({ code: '22021', message: `${name} is not UTF-8 text`, hint });
    }
  };
  let rest = '';
  for await (const bytes of input) {
    const lines = decode(bytes).split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    yield* lines;
  }
  rest += decode();
  if (rest) yield rest;
}
