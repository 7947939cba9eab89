-- What version1.db.gz holds. That file is never made again: every release must open it.
CREATE SCHEMA shop;
CREATE TYPE shop.mood AS ENUM ('sad', 'fine', 'glad');
CREATE TYPE shop.spot AS (x int, label text, mood shop.mood);
CREATE DOMAIN shop.price AS numeric(8,2) NOT NULL CHECK (VALUE >= 0);
CREATE SEQUENCE shop.tickets START 100 INCREMENT 5;
CREATE FUNCTION shop.twice(n int DEFAULT 21) RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT 2 * n';
CALL create_resource_group('small', 10);

CREATE TABLE shop.kinds (
  b boolean, i2 smallint, i4 int, i8 bigint, narrow numeric(10,3), wide numeric, f4 real, f8 float8,
  d date, t time, ts timestamp, tz timestamptz, span interval, s text, v varchar(9), c char(4), u uuid,
  raw bytea, j json, jb jsonb, path jsonpath, sup super, mood shop.mood, list int[], spot shop.spot
) DISTRIBUTED RANDOMLY;
INSERT INTO shop.kinds
SELECT i % 2 = 0, -i, i * 1000, i * 10000000000, i / 8.0, 1e25 + i / 4.0, i / 2.0, i / 3.0,
  date '2024-02-28' + i, time '01:02:03' + i * interval '1 s', timestamp '1999-12-31 23:59:59' + i * interval '1 s',
  timestamptz '2024-01-01 00:00+02' + i * interval '1 day', i * interval '1 mon 2 days 3 s', 'größe ' || i, 'v' || i % 2, 'c',
  md5(i::text)::uuid, decode(md5(i::text), 'hex'), ('{"a":  ' || i || '}')::json, jsonb_build_object('a', ARRAY[i, 2], 'n', 1.50),
  '$.a[*] ? (@ > 1)'::jsonpath, json_parse('[' || i || ']'), 'glad', ARRAY[i, NULL], ROW(i, 'here', 'sad')::shop.spot
FROM generate_series(1, 3) g(i);
INSERT INTO shop.kinds DEFAULT VALUES;

CREATE TABLE shop.countries (code char(2) PRIMARY KEY, name text) DISTRIBUTED REPLICATED;
INSERT INTO shop.countries VALUES ('no', 'Norway'), ('pe', 'Peru'), ('xx', 'Nowhere');
DELETE FROM shop.countries WHERE code = 'xx';

CREATE TABLE shop.orders (
  id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, gone text, country char(2) REFERENCES shop.countries ON DELETE CASCADE,
  price shop.price, ticket bigint DEFAULT nextval('shop.tickets'), doubled numeric GENERATED ALWAYS AS (2 * price) STORED
) DISTRIBUTED BY (id);
INSERT INTO shop.orders (country, price) SELECT (ARRAY['no', 'pe'])[1 + i % 2], i % 100 FROM generate_series(1, 3000) g(i);
DELETE FROM shop.orders WHERE id % 10 = 0;
ALTER TABLE shop.orders DROP gone, ADD note text;
CREATE VIEW shop.totals AS SELECT country, sum(price) AS total FROM shop.orders GROUP BY 1;
CREATE MATERIALIZED VIEW shop.counted AS SELECT count(*) AS orders FROM shop.orders;
ANALYZE shop.orders;

CREATE TABLE events (day date, kind text) PARTITION BY RANGE (day) DISTRIBUTED BY (kind);
CREATE TABLE events_2024 PARTITION OF events FOR VALUES FROM ('2024-01-01') TO ('2025-01-01');
CREATE TABLE events_other PARTITION OF events DEFAULT;
INSERT INTO events VALUES ('2024-05-01', 'open'), ('2026-05-01', 'close');

-- A key of many types, since the hash is part of the format.
CREATE TABLE by_keys AS SELECT i, i::text AS s, i / 4.0 AS n, i::float8 AS f, date '2000-01-01' + i AS d, md5(i::text)::uuid AS u
FROM generate_series(1, 40) g(i) DISTRIBUTED BY (i, s, n, f, d, u);
