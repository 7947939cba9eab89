// The JavaScript half of module_loader.h. It is plain CommonJS so that the C++ tests can load it
// without a bundler. Addresses arrive as signed integers.

/**
 * @param {WebAssembly.Memory} memory
 * @param {WebAssembly.Table} table
 */
exports.moduleLoader = (memory, table) => {
  /** @type {number[]} */
  const freeSlots = [];
  /** @type {unknown[]} */
  let exported = [];

  /** @type {(address: number, count: number) => Uint32Array} */
  const slotsAt = (address, count) => new Uint32Array(memory.buffer, address >>> 0, count);

  /** @type {(module: WebAssembly.Module, slots: Uint32Array) => WebAssembly.Imports} */
  function link(module, slots) {
    /** @type {WebAssembly.Imports} */
    const imports = { env: { memory } };
    const wanted = WebAssembly.Module.imports(module).filter(({ kind }) => kind === 'function');
    wanted.forEach(({ module: space, name }, index) => {
      const functions = imports[space] ?? {};
      // A table entry is a wasm function, so calls to it never pass through JavaScript.
      functions[name] = table.get(slots[index] ?? 0);
      imports[space] = functions;
    });
    return imports;
  }

  return {
    /**
     * Returns the number of exported functions, or -1 after writing a message to `error`.
     * @type {(wasm: number, size: number, imports: number, count: number, error: number, room: number) => number}
     */
    module_instantiate(wasm, size, imports, count, error, room) {
      try {
        const module = new WebAssembly.Module(new Uint8Array(memory.buffer, wasm >>> 0, size));
        const instance = new WebAssembly.Instance(module, link(module, slotsAt(imports, count)));
        // The instance's own keys would put names such as "10" first.
        exported = WebAssembly.Module.exports(module)
          .filter(({ kind }) => kind === 'function')
          .map(({ name }) => instance.exports[name]);
        return exported.length;
      } catch (cause) {
        const into = new Uint8Array(memory.buffer, error >>> 0, room);
        new TextEncoder().encodeInto(String(cause), into);
        return -1;
      }
    },

    /** @type {(into: number) => void} */
    module_take_exports(into) {
      const slots = slotsAt(into, exported.length);
      exported.forEach((value, index) => {
        const slot = freeSlots.pop() ?? table.grow(1);
        table.set(slot, value);
        slots[index] = slot;
      });
      exported = [];
    },

    /** @type {(address: number, count: number) => void} */
    module_release(address, count) {
      for (const slot of slotsAt(address, count)) {
        table.set(slot, null);
        freeSlots.push(slot);
      }
    },
  };
};
