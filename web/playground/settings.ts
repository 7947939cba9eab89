// A session's settings, read out and put back.
import type { Database } from '../../wasm/browser.ts';

export type SettingValues = Record<string, string>;

const OF_A_TRANSACTION = ['transaction_isolation', 'transaction_read_only'];

export async function readSettings(database: Database): Promise<SettingValues> {
  const { rows } = await database.query('SHOW ALL', [], { rowMode: 'array' });
  return Object.fromEntries(rows.map(([name, value]) => [name, String(value)]));
}

export const changedSettings = (values: SettingValues, defaults: SettingValues): SettingValues =>
  Object.fromEntries(
    Object.entries(values).filter(
      ([name, value]) => value !== defaults[name] && !OF_A_TRANSACTION.includes(name),
    ),
  );

/** For a new session, whose defaults it gives. A value that no longer holds is left out. */
export async function restoreSettings(
  database: Database,
  values: SettingValues,
): Promise<SettingValues> {
  const defaults = await readSettings(database);
  for (const setting of Object.entries(values))
    await database.query('SELECT set_config($1, $2, false)', setting).catch(() => {});
  return defaults;
}
