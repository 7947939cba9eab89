// The same rows from CSV, Parquet and Arrow, each into an empty table.
import { type Bench, load } from './engines.ts';
import { assertSameAnswer, inTurns, type Line } from './measure.ts';
import { retail } from './retail.ts';

/** Of `retail`, which gives a million order lines. */
const SHARE = 1 / 6;
const LOADS = 5;
const CHECK = `SELECT count(*), sum(price * order_id), max(shipped), sum(length(remark || state)) FROM copied`;

export async function* files({ ours, scale }: Bench): AsyncGenerator<Line> {
  const tables = retail(scale * SHARE).tables.filter(({ name }) => name === 'lines');
  await load(ours, tables);
  const { db } = ours;
  const copies: Record<string, string> = {};
  for (const format of ['csv', 'parquet', 'arrow'] as const) {
    await db.addFile(`lines.${format}`, await db.exportFile('SELECT * FROM lines', format));
    const options = format === 'csv' ? '(FORMAT csv, HEADER true)' : '';
    copies[format] = `COPY copied FROM 'lines.${format}' ${options}`;
  }
  const { rows: expected } = await ours.run(CHECK.replace('copied', 'lines'));
  yield await inTurns(`${expected[0]?.[0]} rows loaded`, copies, LOADS, async (copy) => {
    await db.exec('DROP TABLE IF EXISTS copied; CREATE TABLE copied (LIKE lines)');
    const { ms } = await ours.run(copy);
    assertSameAnswer(copy, (await ours.run(CHECK)).rows, expected);
    return ms;
  });
}
