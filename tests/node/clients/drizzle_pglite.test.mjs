// Drizzle's driver for PGlite, given a Hotshard handle and no socket.
import { after } from 'node:test';
import { drizzle } from 'drizzle-orm/pglite';
import { migrate } from 'drizzle-orm/pglite/migrator';
import { connect } from '../../../dist/node.js';
import { testDrizzle } from './drizzle_job.mjs';
import * as schema from './drizzle_schema.mjs';

const client = await connect({ nodes: 2 });
after(() => client.close());

testDrizzle('PGlite', drizzle(client, { schema }), migrate);
