// Links that carry a script and its settings in the fragment, which no server ever sees.
import * as v from 'valibot';
import { WAREHOUSE_SETTINGS } from '../../wasm/client/warehouse.ts';
import { REPLICA_COUNTS } from './cluster_log.ts';
import { VIEWS } from './surface.ts';

const PREFIX = '#share=';
const VERSION = '2';
const MOST_BYTES = 2_000_000;

const Format1 = v.object({
  sql: v.string(),
  nodes: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(16))),
  warehouse: v.optional(v.picklist(WAREHOUSE_SETTINGS)),
  workMem: v.optional(v.string()),
  timeout: v.optional(v.string()),
  view: v.optional(v.picklist(VIEWS)),
});
const Shared = v.pipe(
  v.object({ ...Format1.entries, replicas: v.optional(v.picklist(REPLICA_COUNTS)) }),
  v.check(({ nodes = Number.POSITIVE_INFINITY, replicas = 1 }) => replicas <= nodes),
);
export type Shared = v.InferOutput<typeof Shared>;

/** By version. Format 1 is from before replicas, so its scripts ran with one. */
const READERS: Record<string, (json: unknown) => Shared> = {
  1: (json) => ({ ...v.parse(Format1, json), replicas: 1 }),
  [VERSION]: (json) => v.parse(Shared, json),
};

export async function encodeFragment(shared: Shared): Promise<string> {
  const text = new Blob([JSON.stringify(shared)]);
  if (text.size > MOST_BYTES)
    throw new Error('The script is over 2 MB, which is too long for a link.');
  const packed = new Response(text.stream().pipeThrough(new CompressionStream('deflate')));
  const binary = Array.from(new Uint8Array(await packed.arrayBuffer()), (byte) =>
    String.fromCharCode(byte),
  );
  const base64 = btoa(binary.join(''))
    .replaceAll('+', '-')
    .replaceAll('/', '_')
    .replaceAll('=', '');
  return `${PREFIX}${VERSION}.${base64}`;
}

async function unpack(base64: string): Promise<string> {
  const bytes = Uint8Array.from(atob(base64.replaceAll('-', '+').replaceAll('_', '/')), (letter) =>
    letter.charCodeAt(0),
  );
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      size += chunk.length;
      if (size > MOST_BYTES) output.error();
      else output.enqueue(chunk);
    },
  });
  return new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate')).pipeThrough(limit),
  ).text();
}

/** Undefined if the fragment holds no script. */
export async function decodeFragment(fragment: string): Promise<Shared | undefined> {
  const [version = '', base64 = ''] = fragment.slice(PREFIX.length).split('.');
  const isNumbered = /^\d+$/.test(version);
  const read = READERS[isNumbered ? version : VERSION];
  if (fragment.startsWith(PREFIX) && !read) {
    throw new Error(
      `This link is in format ${version}, and this playground reads formats up to ${VERSION}.`,
    );
  }
  try {
    if (fragment.startsWith('#sql='))
      return { sql: decodeURIComponent(fragment.slice('#sql='.length)) };
    if (fragment.startsWith(PREFIX)) return read?.(JSON.parse(await unpack(base64)));
  } catch {
    throw new Error(
      'This link is damaged, or holds over 2 MB. It may have been cut short when it was copied.',
    );
  }
}
