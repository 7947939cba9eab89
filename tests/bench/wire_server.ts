// The child process of the suite `wire`: one engine behind its socket server. It sends its URL, and then
// answers each Order with one.
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { PGlite } from '@electric-sql/pglite';

export type Order = 'clone' | 'drop';

const [engine, nodes, connections] = process.argv.slice(2);
const answer = (url: string) => process.send?.(url);

async function serveHotshard(): Promise<void> {
  const { connect } = await import(pathToFileURL(resolve('dist/node.js')).href);
  const db = await connect({ nodes: Number(nodes) });
  answer((await db.listen({ port: 0 })).url);
}

/** PGlite has one database, so a copy is another instance behind a server of its own. */
async function servePglite(): Promise<void> {
  const { PGlite } = await import('@electric-sql/pglite');
  const { PGLiteSocketServer } = await import('@electric-sql/pglite-socket');
  async function serve(db: PGlite) {
    const maxConnections = Number(connections);
    const server = new PGLiteSocketServer({ db, host: '127.0.0.1', port: 0, maxConnections });
    await server.start();
    answer(`postgres://postgres@${server.getServerConn()}/postgres`);
    return server;
  }
  const { db } = await serve(await PGlite.create());
  let copy: Awaited<ReturnType<typeof serve>> | undefined;
  process.on('message', async (order: Order) => {
    if (order === 'clone') {
      copy = await serve((await db.clone()) as PGlite);
    } else {
      await copy?.stop();
      await copy?.db.close();
      answer('');
    }
  });
}

process.on('disconnect', () => process.exit());
await (engine === 'Hotshard' ? serveHotshard() : servePglite());
