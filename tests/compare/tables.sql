-- A small shop, which every script here starts from. Its keys repeat, are NULL, and lack partners.
CREATE TABLE customers (id int PRIMARY KEY, name varchar(20) NOT NULL, email text, country char(2),
  joined date, referrer int, is_active boolean) DISTRIBUTED BY (id);
CREATE TABLE products (id smallint, title text, category varchar(12), price numeric(7,2),
  weight real) DISTRIBUTED REPLICATED;
CREATE TABLE orders (id bigint, customer_id int, placed_at timestamp, status text,
  total numeric(10,2), discount double precision) DISTRIBUTED BY (customer_id);
CREATE TABLE items (order_id bigint, product_id int, quantity int, paid numeric(9,2)) DISTRIBUTED RANDOMLY;
CREATE TABLE events (id uuid, user_id int, kind text, at timestamptz, url text, spent interval) DISTRIBUTED BY (kind);
CREATE TABLE nothing (a int, b text);
INSERT INTO customers
SELECT i, initcap(substr('abcdefghijklmnopqrstuvwxyz', i % 20 + 1, 3 + i % 4)) || ' ' || chr(65 + i % 26),
  CASE WHEN i % 7 > 0 THEN 'user' || i || '@' || CASE i % 3 WHEN 0 THEN 'example.com' ELSE 'Mail.example.org' END END,
  CASE i % 6 WHEN 0 THEN 'US' WHEN 1 THEN 'DE' WHEN 2 THEN 'US' WHEN 3 THEN 'F' WHEN 4 THEN 'JP' END,
  date '2022-11-15' + i * 11, nullif(i / 3, 0), CASE WHEN i % 9 > 0 THEN i % 4 > 0 END
FROM generate_series(1, 40) i;
INSERT INTO products
SELECT i, 'Product ' || to_char(i, 'FM00'), CASE i % 4 WHEN 0 THEN 'Books' WHEN 1 THEN 'Games' WHEN 2 THEN 'Home' END,
  (i * 7919 % 9000) / 100.0 + 0.99, i * 0.25
FROM generate_series(1, 14) i;
INSERT INTO orders
SELECT i, CASE WHEN i % 5 = 0 THEN 7 WHEN i % 23 > 0 THEN i * 13 % 35 + 1 END,
  timestamp '2023-01-01 08:00' + i * interval '53 hours 17 minutes 3 seconds',
  CASE i % 7 WHEN 0 THEN 'returned' WHEN 1 THEN 'open' WHEN 2 THEN NULL ELSE 'shipped' END,
  CASE WHEN i % 31 > 0 THEN (i * 104729 % 50000) / 100.0 END, (i % 5) / 8.0
FROM generate_series(1, 300) i;
INSERT INTO items
SELECT i % 310 + 1, i * 7 % 15, i % 6, (i * 613 % 20000) / 100.0 FROM generate_series(1, 1100) i;
INSERT INTO events
SELECT md5(i::text)::uuid, i % 17, CASE i % 10 WHEN 0 THEN 'buy' WHEN 1 THEN 'cart' WHEN 2 THEN 'cart' ELSE 'view' END,
  timestamptz '2024-02-27 00:00+00' + i * i * interval '1.5 seconds',
  'https://shop.example/' || CASE i % 3 WHEN 0 THEN 'p/' || i % 14 WHEN 1 THEN 'search?q=t' || i % 5 || '&page=2' ELSE '' END,
  i % 50 * interval '7 seconds'
FROM generate_series(1, 500) i;

CREATE VIEW shaped AS SELECT 1::smallint AS n, 'a'::varchar(2) AS word, ARRAY[1] AS list;
CREATE TABLE like_shaped (LIKE shaped INCLUDING ALL, more int);
INSERT INTO like_shaped VALUES (1, 'abc');
INSERT INTO like_shaped VALUES (1, 'ab', '{2}', 3) RETURNING *, pg_typeof(n)::text;
CREATE TABLE shadowed AS SELECT 'permanent' AS kind;
CREATE TEMP TABLE shadowed AS SELECT 'temporary' AS kind;
SET search_path = public, pg_temp;
TABLE shadowed;
SET search_path = pg_temp, public;
TABLE shadowed;
CREATE TABLE passing (n int);
RESET search_path;
TABLE pg_temp.passing;
DROP TABLE pg_temp.passing, pg_temp.shadowed;
CREATE TABLE divisors AS SELECT i AS a, i % 3 AS b FROM generate_series(0, 9) i;
SELECT count(coalesce(b, (SELECT 1 / a FROM divisors WHERE a < 1))) FROM divisors;
SELECT a, CASE WHEN b = 1 THEN (SELECT coalesce(6 / i.a, 0) + o.a FROM divisors i WHERE i.a = o.a - 5) END FROM divisors o;
SELECT CASE WHEN b = 1 THEN (SELECT 1 / a FROM divisors WHERE a < 1) END FROM divisors;
SELECT CASE WHEN b = 1 THEN (SELECT 1 / a FROM divisors WHERE a > 1) END FROM divisors;
