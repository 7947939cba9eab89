-- # Out of memory: UNION ALL
-- A year has 600,000 visits, each by a different visitor. Counting the distinct visitors of one
-- quarter needs a hash table of 150,000 entries, spread over the nodes.
--
-- Each node may use 6 MB, and spilling is off.
-- view: load
CREATE TABLE visits (visitor text, quarter int) DISTRIBUTED BY (visitor);
INSERT INTO visits
SELECT 'visitor-from-the-web-' || i, 1 + i % 4 FROM generate_series(1, 600000) g(i);

ANALYZE;
SET enable_spill = off;
SET node_memory_limit = '6MB';

-- ## Before: all branches at once
-- Any one of these four branches fits in memory with room to spare. But UNION ALL starts them
-- together, so each node holds four hash tables at the same time, and their sum does not fit.
-- view: load
SET union_all_mode = 'parallel';

SELECT 1 AS quarter, count(*) AS visitors
FROM (SELECT DISTINCT visitor FROM visits WHERE quarter = 1) v
UNION ALL
SELECT 2 AS quarter, count(*) AS visitors
FROM (SELECT DISTINCT visitor FROM visits WHERE quarter = 2) v
UNION ALL
SELECT 3 AS quarter, count(*) AS visitors
FROM (SELECT DISTINCT visitor FROM visits WHERE quarter = 3) v
UNION ALL
SELECT 4 AS quarter, count(*) AS visitors
FROM (SELECT DISTINCT visitor FROM visits WHERE quarter = 4) v
ORDER BY quarter;

-- ## After: one at a time
-- Run in turn, a branch gives its memory back before the next one starts. The peak is that of one
-- branch, and the price is that they no longer overlap.
-- view: load
SET union_all_mode = 'serial';

SELECT 1 AS quarter, count(*) AS visitors
FROM (SELECT DISTINCT visitor FROM visits WHERE quarter = 1) v
UNION ALL
SELECT 2 AS quarter, count(*) AS visitors
FROM (SELECT DISTINCT visitor FROM visits WHERE quarter = 2) v
UNION ALL
SELECT 3 AS quarter, count(*) AS visitors
FROM (SELECT DISTINCT visitor FROM visits WHERE quarter = 3) v
UNION ALL
SELECT 4 AS quarter, count(*) AS visitors
FROM (SELECT DISTINCT visitor FROM visits WHERE quarter = 4) v
ORDER BY quarter;
