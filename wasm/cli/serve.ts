// `hotshard serve`: the static playground, on loopback only.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { lookup } from 'mrmime';
import { EXIT, UsageError, wholeNumber } from './usage.ts';

const HOST = '127.0.0.1';
const DEFAULT_PORT = 5480;
const site = fileURLToPath(new URL('./site/', import.meta.url));

async function respond({ method, url = '/' }: IncomingMessage, response: ServerResponse) {
  if (method !== 'GET' && method !== 'HEAD') {
    response.writeHead(405, { allow: 'GET, HEAD' }).end();
    return;
  }
  try {
    const { pathname } = new URL(url, `http://${HOST}`);
    const file = join(site, decodeURIComponent(pathname).replace(/\/$/, '/index.html'));
    if (!file.startsWith(site)) throw new Error('outside the site');
    const body = await readFile(file);
    const type = lookup(file) ?? 'text/plain';
    response.writeHead(200, { 'content-type': type, 'cache-control': 'no-cache' }).end(body);
  } catch (error) {
    const isFolder = (error as NodeJS.ErrnoException).code === 'EISDIR';
    const name = url.replace(/\?.*/, '').split('/').at(-1);
    if (isFolder) response.writeHead(301, { location: `./${name}/` }).end();
    else response.writeHead(404, { 'content-type': 'text/plain' }).end('Not found\n');
  }
}

export async function serveCommand(args: string[]): Promise<number> {
  const { values } = parseArgs({ args, options: { port: { type: 'string' } } });
  const server = createServer(respond);
  const listen = (port: number) => once(server.listen(port, HOST), 'listening');
  if (values.port === undefined) {
    await listen(DEFAULT_PORT).catch(() => listen(0));
  } else {
    await listen(wholeNumber('--port', values.port, 0, 65535)).catch(({ code }) => {
      throw new UsageError(`cannot listen on port ${values.port} (${code})`);
    });
  }
  const { port } = server.address() as AddressInfo;
  console.log(`The playground is at http://${HOST}:${port}/ (Ctrl-C stops it)`);
  await once(server, 'close');
  return EXIT.ok;
}
