// A clickstream: strings, many groups, DISTINCT, windows and top-N. Scale 1 has three million rows.
import { csv, DATES, Random, scaled, type Workload } from './data.ts';

const SECTIONS = ['blog', 'cart', 'docs', 'help', 'news', 'search', 'shop', 'video'];
const BROWSERS = ['Chrome', 'Chrome', 'Chrome', 'Edge', 'Firefox', 'Safari', 'Safari'];
const TERMS = 'best buy cheap free guide how map near price recipe review ticket weather'.split(
  ' ',
);

const queries = {
  'distinct visitors': 'SELECT count(DISTINCT visitor) FROM clicks',
  'top pages': 'SELECT url, count(*) AS n FROM clicks GROUP BY url ORDER BY n DESC, url LIMIT 10',
  'visitors by region': `
    SELECT region, count(DISTINCT visitor) AS n, avg(load_ms) FROM clicks
    GROUP BY region ORDER BY n DESC, region LIMIT 10`,
  'visitor and phrase': `
    SELECT visitor, phrase, count(*) AS n FROM clicks WHERE phrase IS NOT NULL
    GROUP BY 1, 2 ORDER BY n DESC, 1, 2 LIMIT 10`,
  substring: `
    SELECT browser, count(*), min(url) FROM clicks WHERE url LIKE '%/docs/%7%' GROUP BY 1 ORDER BY 1`,
  'string functions': `
    SELECT upper(split_part(url, '/', 2)) AS section, avg(length(url)), count(*) FROM clicks
    GROUP BY 1 ORDER BY 1`,
  'by hour': `
    SELECT count(*) AS n, max(load_ms) AS slowest FROM clicks
    GROUP BY date_trunc('hour', seen) ORDER BY n DESC, slowest LIMIT 10`,
  'top rows': 'SELECT click_id, url FROM clicks ORDER BY load_ms DESC, click_id LIMIT 10',
  'sessions by lag': `
    SELECT count(*) FROM (
      SELECT seen, lag(seen) OVER (PARTITION BY visitor ORDER BY seen) AS previous FROM clicks) t
    WHERE previous IS NULL OR seen > previous + INTERVAL '30 minutes'`,
  'rank in group': `
    SELECT region, click_id FROM (
      SELECT region, click_id, row_number() OVER (PARTITION BY region ORDER BY load_ms DESC, click_id) AS r
      FROM clicks) t
    WHERE r = 1 ORDER BY region LIMIT 10`,
};

export function clicks(scale: number): Workload {
  const random = new Random();
  const two = (most: number) => String(random.between(0, most)).padStart(2, '0');
  const row = (id: number) => {
    const page = random.popular(scaled(500_000, scale));
    const phrase = `${random.pick(TERMS)} ${random.pick(TERMS)} ${random.popular(1000)}`;
    return [
      id,
      random.between(1, scaled(400_000, scale)) * 7_919_003,
      `${DATES[random.between(0, 29)]} ${two(23)}:${two(59)}:${two(59)}`,
      `shop.example/${SECTIONS[page % SECTIONS.length]}/page-${page}`,
      random.fraction() < 0.15 ? phrase : '',
      random.pick(BROWSERS),
      random.popular(2000),
      random.popular(30_000),
    ];
  };
  const table = {
    name: 'clicks',
    columns: `click_id bigint, visitor bigint, seen timestamp, url text, phrase text, browser text,
      region integer, load_ms integer`,
    distributed: 'BY (visitor)',
    csv: csv(scaled(3_000_000, scale), row),
  };
  return { tables: [table], queries };
}
