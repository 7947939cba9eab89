// The benchmark's side in Chromium.

import type { Options, PeerWorker } from './engines.ts';
import type { Line } from './measure.ts';
import { runSuite } from './suites.ts';

function startPeer(): PeerWorker {
  const worker = new Worker(new URL('./peer_browser.js', import.meta.url), { type: 'module' });
  return {
    ask: (request) =>
      new Promise((resolve) => {
        worker.onmessage = ({ data }) => resolve(data);
        worker.onerror = ({ message }) => resolve({ error: message });
        worker.postMessage(request);
      }),
    terminate: () => worker.terminate(),
  };
}

export async function runInPage(name: string, options: Options, report: (line: Line) => unknown) {
  const { connect, splitStatements } = await import(
    new URL('/dist/browser.js', import.meta.url).href
  );
  const openFile = async (path: string) =>
    (await fetch(`/folder/${encodeURIComponent(path)}`)).blob();
  await runSuite(name, options, { connect, splitStatements, startPeer, openFile }, report);
}
