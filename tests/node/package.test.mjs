// The tarball, installed outside the checkout.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { cpSync, readdirSync, symlinkSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { folderWith, printed, root, run } from './run_command.mjs';

const TYPED_USE = `
  import { connect, type Profile } from 'hotshard';
  const db = await connect({ nodes: 2 });
  const profile: Profile = (await db.query<{ n: number }>('SELECT 1 AS n')).profile;
  const added: number | null = await db.transaction(
    async (tx) => (await tx.query({ text: 'SELECT $1', values: [1], rowMode: 'array' })).rows[0].length);
  // @ts-expect-error: there is no such option
  await connect({ shards: profile.version });`;

const cwd = folderWith({ 'package.json': '{ "type": "module" }', 'use.ts': TYPED_USE });

async function succeed(program, args, options = { cwd }) {
  const { out, err, status } = await run(program, args, options);
  assert.equal(status, 0, out + err);
  return out;
}

await succeed('npm', ['pack', '--ignore-scripts', '--pack-destination', cwd], { cwd: root });
const tarball = readdirSync(cwd).find((name) => name.endsWith('.tgz'));
await succeed('npm', ['install', '--offline', '--no-audit', '--no-fund', `./${tarball}`]);
const command = join(cwd, 'node_modules/.bin/hotshard');

test('the examples run against it', async () => {
  cpSync(join(root, 'examples'), join(cwd, 'examples'), { recursive: true });
  assert.match(await succeed(process.execPath, ['examples/node/find_hot_key.mjs']), /NULL/);
  await succeed(process.execPath, ['--test', 'examples/node/orders.test.mjs']);
  const out = await succeed(command, ['test', '--nodes', '1,4', 'examples/sqllogictest']);
  assert.match(out, /\n\d\d passed, 0 failed/);
});

test("the service's tests run against it, through node-postgres", async () => {
  cpSync(join(root, 'examples/service'), join(cwd, 'service'), { recursive: true });
  symlinkSync(join(root, 'node_modules/pg'), join(cwd, 'node_modules/pg'));
  await succeed(process.execPath, ['--test', 'service/sales.test.mjs']);
});

test('the command runs a query', async () => {
  assert.equal(await succeed(command, ['--format', 'csv', '-c', 'SELECT 6 * 7 AS n']), 'n\n42\n');
});

test('its types check a program', async () => {
  const flags = ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2022'];
  await succeed(join(root, 'node_modules/.bin/tsc'), [...flags, 'use.ts']);
});

test('hotshard serve serves the playground, and nothing beside it', async (t) => {
  const server = spawn(command, ['serve', '--port', '0']);
  t.after(() => server.kill());
  const [url, port] = await printed(server.stdout, /http:\/\/127\.0\.0\.1:(\d+)\//);
  assert.match(await (await fetch(url)).text(), /<title>.*Hotshard/);
  assert.equal((await fetch(`${url}engine.wasm`)).headers.get('content-type'), 'application/wasm');
  for (const path of ['/../cli.js', '/..%2fcli.js', '/%', '/missing']) {
    const response = await new Promise((resolve) =>
      get({ host: '127.0.0.1', port, path }, resolve),
    );
    assert.equal(response.resume().statusCode, 404, path);
  }
});
