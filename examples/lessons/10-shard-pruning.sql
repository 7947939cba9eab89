-- # Shard pruning
-- A thousand sensors have sent 800,000 readings. The table is distributed by `sensor`, so all of
-- one sensor's readings are in one shard.
-- view: load
CREATE TABLE readings (sensor int, celsius int) DISTRIBUTED BY (sensor);
INSERT INTO readings
SELECT i % 1000, i % 37 FROM generate_series(1, 800000) g(i);
ANALYZE;

-- ## Before: every shard
-- This query wants one sensor, but it hides the key inside a cast. The planner cannot tell which
-- hash to look under, so every node reads everything it has.
-- view: load
SELECT count(*) AS readings, max(celsius) AS warmest
FROM readings
WHERE sensor::text = '42';

-- ## After: one shard
-- Compare the key itself with a constant, and the planner hashes 42 and reads only that shard. The
-- other nodes have nothing to do.
--
-- That is a gain for a look-up. For a heavy query it is a trap: all its work and memory fall on one
-- node, while the cluster's averages look healthy.
-- view: load
SELECT count(*) AS readings, max(celsius) AS warmest
FROM readings
WHERE sensor = 42;
