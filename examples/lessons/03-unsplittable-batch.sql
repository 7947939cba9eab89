-- # The batch that will not split
-- A shop has 24,000 orders. Guests all check out as customer 7, who so has two thirds of them. There
-- are 1,000 coupons, and each is valid for one customer and a short run of order numbers.
--
-- A join may use only 128 kB on each node, and its sides are taken as written: the orders are
-- built into a hash table, and the coupons probe it.
-- view: load
CREATE TABLE orders (id int, customer int, note text) DISTRIBUTED BY (customer);
INSERT INTO orders
SELECT i, CASE WHEN i % 3 > 0 THEN 7 ELSE i END, 'gift wrapped, order number ' || i
FROM generate_series(1, 24000) g(i);

CREATE TABLE coupons (customer int, first_order int) DISTRIBUTED BY (customer);
INSERT INTO coupons SELECT 7, i * 30 FROM generate_series(1, 1000) g(i);

ANALYZE;
SET work_mem = '128kB';
SET optimizer_join_order = 'query';

-- ## Before
-- When a hash table outgrows `work_mem`, the join halves its rows into batches by their key's hash.
-- But all guest orders have one key, so no halving can part them.
--
-- Hotshard stops splitting, and loads that batch a fragment at a time, reading the coupons again
-- for each. One bit per coupon remembers a match, so that a last pass can find the unused ones.
-- Press play under the picture.
-- view: join
SELECT count(*) AS coupons,
       count(o.id) AS used,
       max(o.note) AS last_note
FROM coupons c
LEFT JOIN orders o
  ON o.customer = c.customer
 AND o.id BETWEEN c.first_order AND c.first_order + 1;

-- ## After: build the small side
-- The loop keeps the limit and gives the right answer, but it reads the probe side many times.
--
-- Left to choose, the planner builds the hash table from the 1,000 coupons and streams the orders
-- past it. The key is as hot as before, but now it fits, and every row is read once.
-- view: join
SET optimizer_join_order = 'exhaustive';

SELECT count(*) AS coupons,
       count(o.id) AS used,
       max(o.note) AS last_note
FROM coupons c
LEFT JOIN orders o
  ON o.customer = c.customer
 AND o.id BETWEEN c.first_order AND c.first_order + 1;
