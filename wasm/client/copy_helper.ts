// What the client does for the leader in the middle of a COPY: it lists a folder, unpacks gzip or text
// that is not UTF-8, has the workers load their decoders, holds the lines after FROM STDIN as a file,
// and makes a Parquet file of rows.
import { SqlError } from './errors.ts';
import { type FileStore, readableNames, withTemporaryFile } from './file_store.ts';
import { loadFormats } from './files.ts';
import { foldersOf, listParts } from './parts.ts';
import type { CopyReply, Signal } from './protocol.ts';
import type { Scalar } from './types.ts';

type ParquetFile = InstanceType<Awaited<ReturnType<typeof loadFormats>>['ParquetFile']>;

export interface CopyCall {
  send(message: Signal): void;
  /** Fires when the call has ended, either way. */
  ended: AbortSignal;
}

/** Serves one call, which may run several statements. */
export class CopyHelper {
  readonly #store: FileStore;
  readonly #call: CopyCall;
  #output?: { name: string; file: Promise<ParquetFile> };
  /** Lets go of the unpacked files of the statement that is running. */
  #releases: (() => void)[] = [];

  constructor(store: FileStore, call: CopyCall) {
    this.#store = store;
    this.#call = call;
    call.ended.addEventListener('abort', () => this.endStatement());
  }

  take(reply: CopyReply): void {
    if (reply.type === 'pack') {
      const file = loadFormats().then(({ ParquetFile }) => new ParquetFile(reply.fields));
      this.#output = { name: reply.file, file };
      this.#attempt(`write "${reply.file}"`, () => file);
    } else if (reply.type === 'packed') {
      this.#attempt(`write "${this.#output?.name}"`, () => this.#save());
    } else if (reply.type === 'hold') {
      this.#attempt('hold the rows', () => this.#lend(new Blob([reply.text])));
    } else if (reply.type === 'decode') {
      const answer = () => this.#call.send({ type: 'answer' });
      this.#attempt(`read "${reply.file}"`, () => this.#store.loadDecoders().then(answer));
    } else {
      const work = () => (reply.type === 'list' ? this.#list(reply.file) : this.#unpack(reply));
      this.#attempt(`read "${reply.file}"`, work);
    }
  }

  /** False unless the rows are a file's. */
  takeRows(rows: Scalar[][]): boolean {
    const output = this.#output;
    if (!output) return false;
    output.file = output.file.then((file) => {
      file.add(rows);
      return file;
    });
    // Even after a failure, so that the leader gets as far as reading the answer.
    const more = () => this.#call.send({ type: 'more' });
    this.#attempt(`write "${output.name}"`, () => output.file.finally(more));
    return true;
  }

  endStatement(): void {
    this.#output = undefined;
    for (const release of this.#releases.splice(0)) release();
  }

  #attempt(action: string, work: () => Promise<unknown>): void {
    work().catch((error) => {
      const { code, message, detail, hint } =
        error instanceof SqlError
          ? error
          : new SqlError({ code: '58030', message: `could not ${action}: ${error}` });
      this.#call.send({ type: 'answer', error: { code, message, detail, hint } });
    });
  }

  async #list(written: string): Promise<void> {
    const { readFolder } = this.#store.platform;
    const added = foldersOf(readableNames(this.#store, written));
    const sources = readFolder ? [added, readFolder] : [added];
    this.#call.send({ type: 'answer', ...(await listParts(written, sources, this.#call.ended)) });
  }

  async #unpack({ file, encoding }: { file: string; encoding?: string }): Promise<void> {
    const signal = this.#call.ended;
    const packed = this.#store.addedFile(file) ?? (await this.#store.platform.openPath(file));
    await this.#lend(await (await loadFormats()).unpackFile(packed, { encoding, signal }));
  }

  /** Answers with a file that lasts as long as the statement. */
  async #lend(file: Blob): Promise<void> {
    await withTemporaryFile(this.#store, file, async (name) => {
      if (this.#call.ended.aborted) return;
      this.#call.send({ type: 'answer', file: name });
      await new Promise<void>((resolve) => this.#releases.push(resolve));
    });
  }

  async #save(): Promise<void> {
    if (!this.#output) return;
    const { name, file } = this.#output;
    const bytes = await (await file).finish(this.#call.ended);
    if (this.#call.ended.aborted) return;
    await this.#store.saveFile(name, bytes);
    this.#call.send({ type: 'answer' });
  }
}
