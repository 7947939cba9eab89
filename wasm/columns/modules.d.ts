declare module '*.wasm' {
  const bytes: Uint8Array;
  export default bytes;
}

// Flechette keeps its declarations apart from its sources.
declare module '@uwdata/flechette/src/constants.js' {
  export * from '@uwdata/flechette/dist/types/constants.js';
}
declare module '@uwdata/flechette/src/decode/block.js' {
  export * from '@uwdata/flechette/dist/types/decode/block.js';
}
declare module '@uwdata/flechette/src/decode/message.js' {
  export * from '@uwdata/flechette/dist/types/decode/message.js';
}
declare module '@uwdata/flechette/src/decode/schema.js' {
  export * from '@uwdata/flechette/dist/types/decode/schema.js';
}
declare module '@uwdata/flechette/src/decode/table-from-ipc.js' {
  export * from '@uwdata/flechette/dist/types/decode/table-from-ipc.js';
}
declare module '@uwdata/flechette/src/util/read.js' {
  export * from '@uwdata/flechette/dist/types/util/read.js';
}
