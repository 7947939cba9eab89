-- # Out of memory: a small resource group
-- Each node has 40 MB for queries, and spilling is off. A resource group gets a fixed share of
-- that: 5% for `dashboards`, and 50% for `reports`.
-- view: load
CREATE TABLE receipts (email text) DISTRIBUTED BY (email);
INSERT INTO receipts
SELECT 'customer.' || i || '@example.com' FROM generate_series(1, 300000) g(i);

ANALYZE;
SET enable_spill = off;
SET node_memory_limit = '40MB';
CALL create_resource_group('dashboards', 5);
CALL create_resource_group('reports', 50);

-- ## Before: a 5% share
-- The plan is good, the data is even and the cluster is idle, yet the query runs out of memory.
--
-- The clue is at the end of the error: `quota/sum_quota: 5/100`. This session belongs to a group
-- that may use only 2 MB of each node's 40.
-- view: load
SET resource_group = 'dashboards';

SELECT count(*) AS customers
FROM (SELECT DISTINCT email FROM receipts) r;

-- ## After: a 50% share
-- The same query, in a group with a larger share, stays well under its limit. Nothing was wrong
-- with the SQL.
-- view: load
SET resource_group = 'reports';

SELECT count(*) AS customers
FROM (SELECT DISTINCT email FROM receipts) r;
