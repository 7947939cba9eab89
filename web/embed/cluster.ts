// The workers and the files that all the demos on a page share.
import { connect, type Database } from '../../wasm/browser.ts';

let pool: Promise<Database> | undefined;
const downloads = new Map<string, Promise<Blob>>();

async function download(url: URL): Promise<Blob> {
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`HTTP status ${response.status}`);
    return await response.blob();
  } catch (error) {
    downloads.delete(url.href);
    throw new Error(`${url} could not be fetched: ${(error as Error).message}`);
  }
}

/** An empty database on the page's workers, whose COPY can read `files` by their names. */
export async function openDatabase(nodes: number, files: URL[]): Promise<Database> {
  pool ??= connect({ nodes: 1 }).catch((error) => {
    pool = undefined;
    throw error;
  });
  for (const url of files) if (!downloads.has(url.href)) downloads.set(url.href, download(url));
  const [root, ...blobs] = await Promise.all([
    pool,
    ...files.map((url) => downloads.get(url.href)),
  ]);
  for (const [index, url] of files.entries()) {
    await root.addFile(
      decodeURIComponent(url.pathname.split('/').at(-1) ?? ''),
      blobs[index] ?? new Blob(),
    );
  }
  return root.database({ nodes });
}
