// Runs suites under Node, or in Chromium against a server of the checkout on loopback.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';
import { build } from 'esbuild';
import { lookup } from 'mrmime';
import { chromium } from 'playwright-core';
import { setUpChromium } from '../../wasm/toolchain/tools.ts';
import type { Options, PeerWorker } from './engines.ts';
import type { Line } from './measure.ts';
import { runSuite } from './suites.ts';

export interface Runner {
  run(suite: string, options: Options, report: (line: Line) => void): Promise<void>;
  close(): Promise<void>;
}

const OUTPUT = 'build/tests/bench';

function startPeer(): PeerWorker {
  const worker = new Worker(resolve(OUTPUT, 'peer_node.js'));
  return {
    ask(request) {
      worker.postMessage(request);
      return once(worker, 'message').then(
        ([reply]) => reply,
        (error) => ({ error: String(error) }),
      );
    },
    terminate: () => worker.terminate(),
  };
}

export async function nodeRunner(folder = ''): Promise<Runner> {
  const entryPoints = ['tests/bench/peer_node.ts'];
  await build({
    entryPoints,
    outdir: OUTPUT,
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
  });
  const { connect, splitStatements } = await import(pathToFileURL('dist/node.js').href);
  const openFile = async (path: string) => new Blob([await readFile(resolve(folder, path))]);
  const runtime = { connect, splitStatements, startPeer, openFile };
  return {
    run: (suite, options, report) => runSuite(suite, options, runtime, report),
    close: async () => {},
  };
}

export async function chromiumRunner(folder = '', paths: string[] = []): Promise<Runner> {
  const entryPoints = ['tests/bench/page.ts', 'tests/bench/peer_browser.ts'];
  const alias = {
    '@duckdb/duckdb-wasm/blocking':
      './node_modules/@duckdb/duckdb-wasm/dist/duckdb-browser-blocking.mjs',
  };
  await build({ entryPoints, outdir: OUTPUT, bundle: true, format: 'esm', alias });
  const server = createServer(async ({ url = '' }, response) => {
    const { pathname } = new URL(url, 'http://localhost');
    const own = paths.find((path) => pathname === `/folder/${encodeURIComponent(path)}`);
    const served = /^\/(build|dist|node_modules)\//.test(pathname);
    const file = own ? resolve(folder, own) : served && `.${pathname}`;
    const body = file ? await readFile(file).catch(() => '') : '';
    response.writeHead(200, { 'content-type': lookup(pathname) ?? 'text/html' }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  // A temporary profile, not a private window, where OPFS is slow and blobs are limited.
  const context = await chromium.launchPersistentContext('', {
    executablePath: await setUpChromium(),
    args: ['--disable-quic', '--disable-background-networking', '--disable-component-update'],
  });
  return {
    async run(suite, options, report) {
      const page = await context.newPage();
      await page.exposeFunction('report', report);
      await page.goto(origin);
      const args = `${JSON.stringify(suite)}, ${JSON.stringify(options)}, report`;
      await page.evaluate(`import('/${OUTPUT}/page.js').then((bench) => bench.runInPage(${args}))`);
      await page.close();
    },
    async close() {
      await context.close();
      server.close();
    },
  };
}

/** Each view of the playground on its largest profile. This always runs in Chromium. */
export async function measureCanvas(report: (line: Line) => void): Promise<void> {
  process.env.CHROMIUM = await setUpChromium();
  const { measureFrameTimes } = await import(pathToFileURL('tests/browser/frame_times.mjs').href);
  for (const { view, firstMs, fittedMs } of await measureFrameTimes()) {
    report({
      name: `${view}: a frame at its first zoom`,
      unit: 'ms',
      figures: { Hotshard: firstMs },
    });
    report({
      name: `${view}: a frame with everything in view`,
      unit: 'ms',
      figures: { Hotshard: fittedMs },
    });
  }
}
