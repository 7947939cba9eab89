// The build makes this compress-utils' way to find its module, which so travels inside the bundle.
import bytes from '../../node_modules/compress-utils/dist/algorithms/lz4/decompress/lz4.wasm';

export const resolveWasm = async () => bytes;
