// An Emscripten library that gives the C++ tests the same module loader as the workers have.
addToLibrary({
  $loader__deps: ['$wasmTable'],
  $loader: () => {
    Module.loader ??= require('./module_loader.cjs').moduleLoader(wasmMemory, wasmTable);
    return Module.loader;
  },
  module_instantiate__deps: ['$loader'],
  module_instantiate: (wasm, size, imports, count, error, room) =>
    loader().module_instantiate(wasm, size, imports, count, error, room),
  module_take_exports__deps: ['$loader'],
  module_take_exports: (into) => loader().module_take_exports(into),
  module_release__deps: ['$loader'],
  module_release: (address, count) => loader().module_release(address, count),
});
