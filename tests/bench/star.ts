// A chain of cinemas as a star schema, with the shapes of a decision-support suite: shared WITH queries,
// wide group keys, rollups, set operations and ranks. Scale 1 has three million tickets.
import { csv, DATES, Random, scaled, type Table, type Workload } from './data.ts';

const DAYS = 1826;
const FIRST_NAMES = 'Ada Bo Cem Dora Eli Fay Gus Hana Ivo Jun Kai Lea Mo Nia Otto Pia'.split(' ');
const GENRES = 'action comedy crime drama family fantasy history horror music romance'.split(' ');
const REGIONS = ['north', 'east', 'south', 'west', 'islands'];
const CINEMAS = 60;

function tables(scale: number): Table[] {
  const random = new Random();
  const [members, films] = [scaled(100_000, scale), scaled(18_000, scale)];
  const sometimes = (key: number) => (random.fraction() < 0.03 ? '' : key);
  const sale = (rows: number) => (id: number) => [
    id,
    1 + Math.floor(((id - 1) * DAYS) / rows),
    sometimes(random.between(1, members)),
    random.between(1, films),
    sometimes(random.between(1, CINEMAS)),
    random.between(1, 8),
    random.money(4, 160),
    random.money(0, 12),
  ];
  const facts = Object.entries({ tickets: 3_000_000, rentals: 750_000 }).map(([name, rows]) => ({
    name,
    columns: `sale_id integer, day_id integer, member_id integer, film_id integer, cinema_id integer,
      seats integer, paid numeric(9,2), rebate numeric(9,2)`,
    distributed: 'BY (film_id)',
    csv: csv(scaled(rows, scale), sale(scaled(rows, scale))),
  }));
  const calendar = (id: number) => {
    const [year, month] = String(DATES[id - 1]).split('-');
    return [id, DATES[id - 1], year, Number(month)];
  };
  return [
    {
      name: 'days',
      columns: 'day_id integer, dated date, yr integer, mon integer',
      distributed: 'REPLICATED',
      csv: csv(DAYS, calendar),
    },
    {
      name: 'cinemas',
      columns: 'cinema_id integer, cinema text, region text',
      distributed: 'REPLICATED',
      csv: csv(CINEMAS, (id) => [id, `Screen house ${id}`, REGIONS[id % REGIONS.length]]),
    },
    {
      name: 'films',
      columns: 'film_id integer, title text, studio text, genre text',
      distributed: 'BY (film_id)',
      csv: csv(films, (id) => [id, `Feature ${id}`, `Studio ${id % 300}`, random.pick(GENRES)]),
    },
    {
      name: 'members',
      columns: 'member_id integer, card text, given text, surname text, email text, born integer',
      distributed: 'BY (member_id)',
      csv: csv(members, (id) => [
        id,
        `CARD${String(id).padStart(12, '0')}`,
        random.pick(FIRST_NAMES),
        `Family ${random.popular(5000)}`,
        `member.${id}@mail.example`,
        random.between(1940, 2005),
      ]),
    },
    ...facts,
  ];
}

const yearly = (table: string) => `
  SELECT card, given, surname, email, yr, '${table}' AS channel, sum(paid - rebate) AS spent
  FROM members JOIN ${table} USING (member_id) JOIN days USING (day_id)
  GROUP BY card, given, surname, email, yr`;

const visits = (table: string) => `
  SELECT DISTINCT surname, given, dated FROM ${table} JOIN days USING (day_id)
  JOIN members USING (member_id) WHERE yr = 2020`;

const queries = {
  'star join': `
    SELECT genre, studio, sum(paid) AS total FROM tickets JOIN days USING (day_id)
    JOIN films USING (film_id) JOIN cinemas USING (cinema_id)
    WHERE yr = 2020 AND mon = 11 AND region = 'west' GROUP BY 1, 2 ORDER BY total DESC, 1, 2 LIMIT 100`,
  'year on year, by wide keys': `
    WITH yearly AS (${yearly('tickets')} UNION ALL ${yearly('rentals')})
    SELECT a.card, a.email FROM yearly a, yearly b, yearly c, yearly d
    WHERE a.card = b.card AND a.card = c.card AND a.card = d.card
      AND a.channel = 'tickets' AND a.yr = 2019 AND b.channel = 'tickets' AND b.yr = 2020
      AND c.channel = 'rentals' AND c.yr = 2019 AND d.channel = 'rentals' AND d.yr = 2020
      AND d.spent * a.spent > b.spent * c.spent ORDER BY 1 LIMIT 100`,
  'deviation, month on month': `
    WITH spread AS (
      SELECT film_id, mon, stddev_samp(seats) AS deviation, avg(seats) AS mean
      FROM tickets JOIN days USING (day_id) WHERE yr = 2021 GROUP BY 1, 2)
    SELECT a.film_id, a.mean, b.deviation FROM spread a JOIN spread b USING (film_id)
    WHERE a.mon = 1 AND b.mon = 2 AND a.deviation > a.mean * 0.91 ORDER BY 1 LIMIT 100`,
  rollup: `
    SELECT genre, studio, title, avg(seats) AS mean, sum(paid) AS total
    FROM tickets JOIN films USING (film_id) JOIN days USING (day_id) WHERE yr > 2019
    GROUP BY ROLLUP (genre, studio, title) ORDER BY total DESC, 1, 2, 3 LIMIT 100`,
  'ranks of a rollup': `
    SELECT genre, total, place FROM (
      SELECT genre, total, rank() OVER (PARTITION BY genre ORDER BY total DESC) AS place FROM (
        SELECT genre, sum(paid) AS total FROM tickets JOIN films USING (film_id) JOIN days USING (day_id)
        WHERE yr = 2020 GROUP BY ROLLUP (genre, studio, title, mon, cinema_id)) sums) ranked
    WHERE place <= 10 AND genre IS NOT NULL ORDER BY 1, 3`,
  intersect: `SELECT count(*) FROM (${visits('tickets')} INTERSECT ${visits('rentals')}) t`,
  except: `SELECT count(*) FROM (${visits('tickets')} EXCEPT ${visits('rentals')}) t`,
  'above their peers': `
    WITH spent AS (
      SELECT member_id, cinema_id, sum(paid) AS total FROM rentals JOIN days USING (day_id)
      WHERE yr = 2019 GROUP BY 1, 2)
    SELECT card, total FROM spent s JOIN members USING (member_id)
    WHERE total > (SELECT avg(total) * 2 FROM spent o WHERE o.cinema_id = s.cinema_id)
    ORDER BY 1, 2 LIMIT 100`,
  'one channel and not the other': `
    SELECT born, count(*) FROM members m
    WHERE EXISTS (SELECT 1 FROM tickets t JOIN days USING (day_id) WHERE t.member_id = m.member_id AND yr = 2021)
      AND NOT EXISTS (SELECT 1 FROM rentals r JOIN days USING (day_id) WHERE r.member_id = m.member_id AND yr = 2021)
    GROUP BY 1 ORDER BY 1`,
  'months against their average': `
    SELECT studio, mon, total, mean FROM (
      SELECT studio, mon, sum(paid) AS total, avg(sum(paid)) OVER (PARTITION BY studio) AS mean
      FROM tickets JOIN films USING (film_id) JOIN days USING (day_id) WHERE yr = 2022 GROUP BY 1, 2) t
    WHERE total > mean * 1.1 ORDER BY 1, 2 LIMIT 100`,
  'channels together': `
    SELECT region, mon, sum(paid), sum(CASE WHEN seats > 4 THEN rebate END)
    FROM (SELECT * FROM tickets UNION ALL SELECT * FROM rentals) sales
    JOIN days USING (day_id) JOIN cinemas USING (cinema_id) WHERE yr = 2018 GROUP BY 1, 2 ORDER BY 1, 2`,
};

export const star = (scale: number): Workload => ({ tables: tables(scale), queries });
