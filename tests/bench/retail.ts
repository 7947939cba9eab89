// A shop's sales, in the style and at the size of TPC-H: scale 1 has six million order lines.
import { csv, DATES, Random, scaled, type Table, type Workload } from './data.ts';

const COUNTRIES = 25;
const LINES_PER_ORDER = 4;
const CONTINENTS = ['Africa', 'America', 'Asia', 'Europe', 'Oceania'];
const SEGMENTS = ['school', 'hospital', 'workshop', 'office', 'household'];
const CARRIERS = ['air', 'barge', 'courier', 'post', 'rail', 'ship', 'van'];
const WORDS = (
  'amber brass cedar copper cotton fragile glass granite heavy indigo late linen maple olive ' +
  'parcel quiet refund silver spare steel urgent velvet walnut woollen'
).split(' ');

function dimensions(scale: number, random: Random, words: (count: number) => string): Table[] {
  const country = () => random.between(1, COUNTRIES);
  return [
    {
      name: 'countries',
      columns: 'country_id integer, country text, continent text',
      distributed: 'REPLICATED',
      csv: csv(COUNTRIES, (id) => [id, `Country ${id}`, CONTINENTS[id % CONTINENTS.length]]),
    },
    {
      name: 'vendors',
      columns: 'vendor_id integer, vendor text, country_id integer',
      distributed: 'BY (vendor_id)',
      csv: csv(scaled(10_000, scale), (id) => [id, `Vendor ${id}`, country()]),
    },
    {
      name: 'buyers',
      columns:
        'buyer_id integer, buyer text, country_id integer, segment text, balance numeric(15,2)',
      distributed: 'BY (buyer_id)',
      csv: csv(scaled(150_000, scale), (id) => [
        id,
        `Buyer ${id}`,
        country(),
        random.pick(SEGMENTS),
        random.money(-500, 9000),
      ]),
    },
    {
      name: 'products',
      columns: 'product_id integer, product text, brand text, weight integer, cost numeric(15,2)',
      distributed: 'BY (product_id)',
      csv: csv(scaled(200_000, scale), (id) => [
        id,
        words(3),
        `Brand ${random.between(1, 25)}`,
        random.between(1, 50),
        random.money(1, 900),
      ]),
    },
  ];
}

function tables(scale: number): Table[] {
  const random = new Random();
  const words = (count: number) =>
    Array.from({ length: count }, () => random.pick(WORDS)).join(' ');
  const key = (rows: number) => random.between(1, scaled(rows, scale));
  const days = Array.from({ length: scaled(1_500_000, scale) }, () => random.between(0, 2400));
  const line = (id: number) => {
    const order = Math.ceil(id / LINES_PER_ORDER);
    const shipped = (days[order - 1] ?? 0) + random.between(1, 120);
    const amounts = [
      random.between(1, 50),
      random.money(5, 90_000),
      random.money(0, 0.1),
      random.money(0, 0.08),
    ];
    const state = shipped > 1300 ? 'open' : random.pick(['kept', 'returned']);
    const dates = [DATES[shipped], DATES[shipped + random.between(-30, 30) + 29]];
    return [
      order,
      key(200_000),
      key(10_000),
      ...amounts,
      state,
      ...dates,
      random.pick(CARRIERS),
      words(3),
    ];
  };
  return [
    ...dimensions(scale, random, words),
    {
      name: 'orders',
      columns: 'order_id integer, buyer_id integer, ordered date, priority integer, note text',
      distributed: 'BY (order_id)',
      csv: csv(days.length, (id) => [
        id,
        key(140_000),
        DATES[days[id - 1] ?? 0],
        random.between(1, 5),
        words(6),
      ]),
    },
    {
      name: 'lines',
      columns: `order_id integer, product_id integer, vendor_id integer, quantity numeric(15,2),
        price numeric(15,2), rebate numeric(15,2), duty numeric(15,2), state text, shipped date,
        promised date, carrier text, remark text`,
      distributed: 'BY (order_id)',
      csv: csv(days.length * LINES_PER_ORDER, line),
    },
  ];
}

const NET = 'price * (1 - rebate)';

const queries = {
  'scan and aggregate': `
    SELECT state, count(*), sum(quantity), sum(${NET}), sum(${NET} * (1 + duty)), avg(price)
    FROM lines WHERE shipped < DATE '2024-08-01' GROUP BY state ORDER BY state`,
  'selective scan': `
    SELECT sum(price * rebate) FROM lines
    WHERE shipped BETWEEN DATE '2020-01-01' AND DATE '2020-12-31' AND rebate > 0.07 AND quantity <= 20`,
  'co-located join': `
    SELECT carrier, priority, count(*) FROM orders JOIN lines USING (order_id)
    WHERE carrier IN ('post', 'rail') AND promised < shipped + 10 GROUP BY 1, 2 ORDER BY 1, 2`,
  'three tables, top 10': `
    SELECT order_id, sum(${NET}) AS net FROM buyers JOIN orders USING (buyer_id) JOIN lines USING (order_id)
    WHERE segment = 'office' AND ordered < DATE '2021-05-01' AND shipped >= DATE '2021-05-01'
    GROUP BY order_id ORDER BY net DESC, order_id LIMIT 10`,
  'five tables': `
    SELECT country, sum(${NET}) FROM lines l, orders o, buyers b, vendors v, countries c
    WHERE l.order_id = o.order_id AND o.buyer_id = b.buyer_id AND l.vendor_id = v.vendor_id
      AND b.country_id = v.country_id AND v.country_id = c.country_id AND continent = 'Europe'
      AND ordered >= DATE '2023-01-01' GROUP BY country ORDER BY country`,
  'margin by year': `
    SELECT continent, extract(year FROM ordered) AS y, sum(${NET} - cost * quantity)
    FROM lines JOIN orders USING (order_id) JOIN products USING (product_id)
      JOIN vendors USING (vendor_id) JOIN countries USING (country_id)
    WHERE product LIKE '%walnut%' GROUP BY 1, 2 ORDER BY 1, 2`,
  'many groups': `
    SELECT buyer_id, buyer, sum(${NET}) AS lost FROM buyers JOIN orders USING (buyer_id) JOIN lines USING (order_id)
    WHERE state = 'returned' AND ordered >= DATE '2021-01-01' GROUP BY 1, 2 ORDER BY lost DESC, buyer_id LIMIT 20`,
  'outer join': `
    SELECT n, count(*) FROM (
      SELECT b.buyer_id, count(order_id) AS n FROM buyers b
      LEFT JOIN orders o ON o.buyer_id = b.buyer_id AND note NOT LIKE '%urgent%refund%' GROUP BY 1) t
    GROUP BY n ORDER BY n`,
  exists: `
    SELECT priority, count(*) FROM orders o WHERE ordered BETWEEN DATE '2019-01-01' AND DATE '2019-06-30'
      AND EXISTS (SELECT 1 FROM lines l WHERE l.order_id = o.order_id AND shipped > promised - 5)
    GROUP BY 1 ORDER BY 1`,
  'not exists': `
    SELECT segment, count(*), sum(balance) FROM buyers b
    WHERE balance > (SELECT avg(balance) FROM buyers)
      AND NOT EXISTS (SELECT 1 FROM orders o WHERE o.buyer_id = b.buyer_id) GROUP BY 1 ORDER BY 1`,
  'correlated aggregate': `
    SELECT count(*), sum(price) FROM lines l JOIN products p USING (product_id)
    WHERE brand = 'Brand 7' AND weight = 12
      AND quantity > (SELECT max(quantity) - 5 FROM lines m WHERE m.product_id = p.product_id)`,
  'large having': `
    SELECT order_id, ordered FROM orders
    WHERE order_id IN (SELECT order_id FROM lines GROUP BY 1 HAVING sum(quantity) > 190)
    ORDER BY order_id LIMIT 100`,
};

export const retail = (scale: number): Workload => ({ tables: tables(scale), queries });
