-- # Out of memory: stale statistics
-- There are 5,000 stores and 400,000 visits. Statistics were gathered for the stores only, so the
-- planner takes `visits` for a table of 1,000 rows.
--
-- Each node may use 4 MB, and spilling is off, as in warehouses that keep every operator in memory.
-- view: load
SET auto_analyze = off;

CREATE TABLE stores (id int, city int) DISTRIBUTED BY (id);
INSERT INTO stores SELECT i, i % 5 FROM generate_series(1, 5000) g(i);
ANALYZE stores;

CREATE TABLE visits (store_id int, page text) DISTRIBUTED BY (store_id);
INSERT INTO visits
SELECT 1 + i % 5000, '/catalogue/garden-furniture/item/' || i
FROM generate_series(1, 400000) g(i);

SET enable_spill = off;
SET node_memory_limit = '4MB';

-- ## Before
-- A hash join keeps one side in memory, and it should be the smaller. Nobody has analyzed `visits`,
-- so the planner guesses 1,000 rows and picks it over the 5,000 stores.
--
-- Find the build side in the picture, and compare its rows with the estimate beside them. The
-- query fails long before all 400,000 have arrived.
-- view: plan
SELECT s.city, max(s.id || v.page) AS last_link
FROM stores s
JOIN visits v ON v.store_id = s.id
GROUP BY s.city
ORDER BY s.city;

-- ## After: ANALYZE
-- With true row counts the sides change places. The stores are built into a small hash table, and
-- the visits stream past it without being kept.
-- view: plan
ANALYZE visits;

SELECT s.city, max(s.id || v.page) AS last_link
FROM stores s
JOIN visits v ON v.store_id = s.id
GROUP BY s.city
ORDER BY s.city;
