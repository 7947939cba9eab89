// Instantiates engine.wasm and supplies its imports: the other half of bindings/worker_host.cpp.
// Addresses arrive as signed integers, and views are made per call, since the memory grows.
import { moduleLoader } from '../bindings/module_loader.cjs';
import { SqlError } from '../client/errors.ts';
import { nowMs, wallMs } from './clock.ts';
import { bytesOf, type ColumnFiles } from './column_files.ts';
import type { Environment, FileSource, Spill, Volume } from './environment.ts';

export interface Services {
  environment: Environment;
  spill: Spill;
  columnFiles: ColumnFiles;
  findFile(name: string): FileSource;
  findVolume(number: number): Volume;
  readTimeZones(): Uint8Array;
  allocate(to: number, size: number): Uint8Array<ArrayBuffer>;
  send(to: number, message: Uint8Array<ArrayBuffer>): void;
  /** As Host::peek. */
  peek(from: number): Uint8Array | undefined;
  wakeAt(timeMs: number): void;
}

interface Exports {
  memory: WebAssembly.Memory;
  __indirect_function_table: WebAssembly.Table;
  _initialize(): void;
  worker_start(address: number): number;
  worker_inbox(worker: number, size: number): number;
  worker_receive(worker: number, from: number, size: number): void;
  worker_run_slice(worker: number): number;
}

type Import = (...args: never[]) => unknown;

const SPILL_MEDIA = ['file', 'opfs', 'memory'];
const WASI_NOT_SUPPORTED = 52;

export class Engine {
  readonly #exports: Exports;
  readonly #loader: ReturnType<typeof moduleLoader>;
  readonly #worker: number;
  #error = '';

  constructor(module: WebAssembly.Module, address: number, services: Services) {
    const supplied = {
      ...this.#host(services),
      ...this.#files(services),
      ...this.#columns(services),
      ...this.#volumes(services),
      ...this.#system(),
    };
    const imports: WebAssembly.Imports = {};
    for (const { module: space, name } of WebAssembly.Module.imports(module)) {
      const missing = () => {
        if (space === 'env') throw new Error(`${name} is not defined`);
        return WASI_NOT_SUPPORTED;
      };
      imports[space] = { ...imports[space], [name]: supplied[name] ?? missing };
    }
    this.#exports = new WebAssembly.Instance(module, imports).exports as unknown as Exports;
    this.#loader = moduleLoader(this.#exports.memory, this.#exports.__indirect_function_table);
    this.#exports._initialize();
    this.#worker = this.#exports.worker_start(address);
  }

  receive(from: number, message: Uint8Array): void {
    const inbox = this.#exports.worker_inbox(this.#worker, message.length);
    this.#bytes(inbox, message.length).set(message);
    this.#exports.worker_receive(this.#worker, from, message.length);
  }

  /** Returns true if there is more to do. */
  runSlice(): boolean {
    return this.#exports.worker_run_slice(this.#worker) !== 0;
  }

  #bytes(address: number, size: number): Uint8Array {
    return new Uint8Array(this.#exports.memory.buffer, address >>> 0, size >>> 0);
  }

  #words(address: number, count: number): Uint32Array {
    return new Uint32Array(this.#exports.memory.buffer, address >>> 0, count);
  }

  #text(address: number, length: number): string {
    return new TextDecoder().decode(this.#bytes(address, length));
  }

  /** Copies a list of (address, size) pairs into one buffer. */
  #gather(
    list: number,
    count: number,
    allocate = (size: number) => new Uint8Array(size),
  ): Uint8Array<ArrayBuffer> {
    const words = this.#words(list, 2 * count);
    const parts = Array.from({ length: count }, (_, i) =>
      this.#bytes(words[2 * i] ?? 0, words[2 * i + 1] ?? 0),
    );
    const whole = allocate(parts.reduce((size, part) => size + part.length, 0));
    let offset = 0;
    for (const part of parts) {
      whole.set(part, offset);
      offset += part.length;
    }
    return whole;
  }

  /** A JavaScript exception must not unwind through C++, so it becomes -1 and a saved message. */
  #attempt(work: () => unknown): number {
    try {
      return Number(work() ?? 0);
    } catch (error) {
      const { code, message, detail, hint } =
        error instanceof SqlError ? error : new SqlError({ code: '58000', message: `${error}` });
      this.#error = [code, message, detail, hint]
        .map((part = '') => part.replaceAll('\0', ''))
        .join('\0');
      return -1;
    }
  }

  #host({ allocate, send, peek, wakeAt }: Services): Record<string, Import> {
    type Loader = ReturnType<typeof moduleLoader>;
    return {
      host_now_ms: nowMs,
      host_wall_ms: wallMs,
      host_wake_at: wakeAt,
      host_random_seed: () => crypto.getRandomValues(new BigInt64Array(1))[0],
      host_send: (to: number, parts: number, count: number) =>
        this.#attempt(() =>
          send(
            to,
            this.#gather(parts, count, (size) => allocate(to, size)),
          ),
        ),
      host_peek: (from: number, into: number, room: number) => {
        const start = peek(from)?.subarray(0, room) ?? [];
        this.#bytes(into, room).set(start);
        return start.length;
      },
      host_take_error: (into: number, room: number) =>
        new TextEncoder().encodeInto(this.#error, this.#bytes(into, room)).written,
      module_instantiate: (...args: Parameters<Loader['module_instantiate']>) =>
        this.#loader.module_instantiate(...args),
      module_take_exports: (into: number) => this.#loader.module_take_exports(into),
      module_release: (slots: number, count: number) => this.#loader.module_release(slots, count),
    };
  }

  #files({ environment, spill, findFile, readTimeZones }: Services): Record<string, Import> {
    // The engine asks for their size first.
    let measuredRules: Uint8Array | undefined;
    return {
      host_file_size: (name: number, length: number) =>
        this.#attempt(() => environment.fileSize(findFile(this.#text(name, length)))),
      host_read_file: (name: number, length: number, offset: number, into: number, size: number) =>
        this.#attempt(() =>
          environment.readFile(findFile(this.#text(name, length)), offset, this.#bytes(into, size)),
        ),
      host_write_file: (name: number, length: number, offset: number, from: number, size: number) =>
        this.#attempt(() =>
          environment.writeFile(this.#text(name, length), offset, this.#bytes(from, size)),
        ),
      host_read_time_zones: (into: number, room: number) =>
        this.#attempt(() => {
          const rules = measuredRules ?? readTimeZones();
          measuredRules = rules.length > room ? rules : undefined;
          if (!measuredRules) this.#bytes(into, room).set(rules);
          return rules.length;
        }),
      host_write_spill: (offset: number, from: number, size: number) =>
        this.#attempt(() => spill.write(offset, this.#bytes(from, size))),
      host_read_spill: (offset: number, into: number, size: number) =>
        this.#attempt(() => spill.read(offset, this.#bytes(into, size))),
      host_clear_spill: () => this.#attempt(() => spill.clear()),
      host_spill_medium: () => SPILL_MEDIA.indexOf(spill.medium),
    };
  }

  #columns({ environment, findFile, columnFiles }: Services): Record<string, Import> {
    return {
      host_open_columns: (name: number, length: number, rows: number) =>
        this.#attempt(() => {
          const borders = new Float64Array(this.#exports.memory.buffer, rows >>> 0, 2);
          const [first = 0, end = 0] = borders;
          const file = findFile(this.#text(name, length));
          const { handle, range } = columnFiles.open(bytesOf(environment, file), { first, end });
          borders.set([range.first, range.end]);
          return handle;
        }),
      host_read_run: (handle: number, column: number, ask: number, into: number) =>
        this.#attempt(() => {
          const head = columnFiles.read(handle, column, ask);
          this.#words(into, head.length).set(head);
        }),
      host_copy_run: (...addresses: number[]) => {
        for (const [at, bytes] of columnFiles.takeSections().entries())
          this.#bytes(addresses[at] ?? 0, bytes.length).set(bytes);
      },
      host_close_columns: (handle: number) => columnFiles.close(handle),
    };
  }

  #volumes({ findVolume }: Services): Record<string, Import> {
    return {
      host_volume_size: (volume: number) => this.#attempt(() => findVolume(volume).size()),
      host_read_volume: (volume: number, offset: number, into: number, size: number) =>
        this.#attempt(() => findVolume(volume).read(offset, this.#bytes(into, size))),
      host_write_volume: (volume: number, offset: number, from: number, size: number) =>
        this.#attempt(() => findVolume(volume).write(offset, this.#bytes(from, size))),
      host_sync_volume: (volume: number) => this.#attempt(() => findVolume(volume).sync()),
      host_truncate_volume: (volume: number, size: number) =>
        this.#attempt(() => findVolume(volume).truncate(size)),
    };
  }

  /** The little of WASI that the C library uses: an empty environment, and printing. */
  #system(): Record<string, Import> {
    return {
      emscripten_notify_memory_growth: () => {},
      environ_sizes_get: (count: number, size: number) => {
        this.#words(count, 1)[0] = 0;
        this.#words(size, 1)[0] = 0;
        return 0;
      },
      environ_get: () => 0,
      fd_write: (_: number, parts: number, count: number, written: number) => {
        const bytes = this.#gather(parts, count);
        console.error(new TextDecoder().decode(bytes).trimEnd());
        this.#words(written, 1)[0] = bytes.length;
        return 0;
      },
    };
  }
}
