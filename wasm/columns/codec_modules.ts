// The build makes this compress-utils' way to find its modules, which so travel inside the bundle.
import lz4 from '../../node_modules/compress-utils/dist/algorithms/lz4/decompress/lz4.wasm';
import zstd from '../../node_modules/compress-utils/dist/algorithms/zstd/decompress/zstd.wasm';

export const resolveWasm = async (url: URL) => (url.pathname.endsWith('zstd.wasm') ? zstd : lz4);
