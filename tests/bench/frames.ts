// What people do with data frames: groupings, medians, windows, string functions and range joins. Scale 1
// has three million readings.
import { csv, Random, scaled, type Table, type Workload } from './data.ts';

const HOSTS = ['mail.example', 'post.example', 'Relay.example', 'inbox.example'];
const BANDS = 200;

function tables(scale: number): Table[] {
  const random = new Random();
  const [rows, sensors] = [scaled(3_000_000, scale), scaled(30_000, scale)];
  const label = (prefix: string, number: number) => prefix + String(number).padStart(6, '0');
  const at = (seconds: number) => new Date(1.7e12 + seconds * 1000).toISOString().slice(0, 19);
  const reading = (id: number) => {
    const sensor = random.between(1, sensors);
    return [
      id,
      at(id * 5),
      label('site', random.between(1, 100)),
      random.between(1, 100),
      sensor,
      label('tag', random.between(1, sensors)),
      `Keeper.${sensor}@${HOSTS[sensor % HOSTS.length]}`,
      random.between(1, 15),
      random.money(0, 1000),
      (random.fraction() * 100).toFixed(6),
    ];
  };
  const outage = (id: number) => {
    const start = random.between(0, rows * 5);
    return [id, at(start), at(start + random.between(1, 300))];
  };
  return [
    {
      name: 'readings',
      columns: `id integer, taken timestamp, site text, zone integer, sensor integer, tag text, keeper text,
        grade integer, cost numeric(10,2), level double precision`,
      distributed: 'BY (id)',
      csv: csv(rows, reading),
    },
    {
      name: 'bands',
      columns: 'band integer, low numeric(10,2), high numeric(10,2)',
      distributed: 'BY (band)',
      csv: csv(BANDS, (id) => [id, (id - 1) * 5, id * 5]),
    },
    {
      name: 'outages',
      columns: 'outage integer, began timestamp, ended timestamp',
      distributed: 'BY (outage)',
      csv: csv(scaled(50_000, scale), outage),
    },
  ];
}

/** So that the time is not that of fetching millions of rows. */
const summed = (value: string, rest = '') =>
  `SELECT count(*), sum(x) FROM (SELECT ${value} AS x FROM readings ${rest}) t`;

const queries = {
  'few groups': 'SELECT site, sum(grade), avg(level) FROM readings GROUP BY 1 ORDER BY 1',
  'many groups': summed('max(grade) - min(zone)', 'GROUP BY tag'),
  'a group for each row': summed('sum(level)', 'GROUP BY site, zone, sensor, tag'),
  'median and deviation': summed(
    'percentile_cont(0.5) WITHIN GROUP (ORDER BY level) + stddev(level)',
    'GROUP BY site, zone',
  ),
  correlation: summed('power(corr(grade, level), 2)', 'GROUP BY site, zone'),
  'two largest of each': `
    SELECT count(*), sum(level) FROM (
      SELECT level, row_number() OVER (PARTITION BY sensor ORDER BY level DESC) AS place FROM readings) t
    WHERE place <= 2`,
  'running sum': summed('sum(cost) OVER (PARTITION BY sensor ORDER BY taken)'),
  'moving average': summed('avg(level) OVER (PARTITION BY zone ORDER BY taken ROWS 6 PRECEDING)'),
  'moving maximum of all rows': summed(
    'max(cost) OVER (ORDER BY taken ROWS BETWEEN 100 PRECEDING AND 100 FOLLOWING)',
  ),
  'split and lower': `
    SELECT lower(split_part(keeper, '@', 2)), count(*) FROM readings GROUP BY 1 ORDER BY 1`,
  'regular expression': summed("length(regexp_replace(keeper, '^[^.]+[.]([0-9]+)@.*$', '\\1'))"),
  'join to bands': `
    SELECT band, count(*) FROM readings JOIN bands ON cost >= low AND cost < high GROUP BY 1 ORDER BY 1`,
  'join to periods': `
    SELECT count(*), sum(cost) FROM readings JOIN outages ON taken >= began AND taken < ended`,
};

export const frames = (scale: number): Workload => ({ tables: tables(scale), queries });
