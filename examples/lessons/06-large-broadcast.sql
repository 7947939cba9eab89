-- # Out of memory: a large broadcast
-- The catalogue had 100 products when it was last analyzed. It has since grown to 160,000.
--
-- Each node may use 5 MB, and spilling is off.
-- view: load
SET auto_analyze = off;

CREATE TABLE orders (id int, product_id int) DISTRIBUTED BY (id);
INSERT INTO orders SELECT i, 1 + i % 160000 FROM generate_series(1, 400000) g(i);

CREATE TABLE products (id int, title text) DISTRIBUTED BY (id);
INSERT INTO products SELECT i, 'Folding chair, model ' || i FROM generate_series(1, 100) g(i);
ANALYZE orders;
ANALYZE products;
INSERT INTO products SELECT i, 'Folding chair, model ' || i FROM generate_series(101, 160000) g(i);

SET enable_spill = off;
SET node_memory_limit = '5MB';

-- ## Before
-- Copying a tiny table to every node is cheaper than moving a large one, and the planner believes
-- that `products` has 100 rows. It has 160,000.
--
-- A broadcast does not divide the work: each node must hold the whole table, and all of them hit
-- the limit together. More nodes would only mean more copies.
-- view: load
SELECT count(*) AS orders, max(p.title) AS last_title
FROM orders o
JOIN products p ON p.id = o.product_id;

-- ## After: redistribute
-- Without the broadcast, each order travels to its product's node. More rows cross between nodes,
-- but a node holds only its own part of the catalogue, and that fits.
--
-- `ANALYZE products` would have led the planner to the same choice.
-- view: load
SET optimizer_enable_motion_broadcast = off;

SELECT count(*) AS orders, max(p.title) AS last_title
FROM orders o
JOIN products p ON p.id = o.product_id;
