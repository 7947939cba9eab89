// Loads a table whose distribution key is mostly NULL, and lets Hotshard name and cure the skew.
import { connect } from 'hotshard';

const db = await connect({ nodes: 4 });
await db.exec(`
  CREATE TABLE visits (visit_id int, user_id int) DISTRIBUTED BY (user_id);
  INSERT INTO visits
  SELECT i, CASE WHEN i % 10 < 3 THEN i END FROM generate_series(1, 200000) g(i)`);

const skew = async () => (await db.query('SELECT distribution, skew FROM sys.table_skew')).rows;
console.table(await skew());

const { profile } = await db.query('SELECT count(*), max(user_id) FROM visits');
const [advice] = profile.advice;
console.log(`${advice.message}\n${advice.sql}`);

await db.exec(advice.sql);
console.table(await skew());
await db.close();
