-- # A slow node
-- A million payments, with three replicas. A node that is slow still sends its heartbeats, so no
-- election replaces it.
-- view: cluster
-- replicas: 3
-- nodes: 4
CREATE TABLE payments (id int, cents int) DISTRIBUTED BY (id);
INSERT INTO payments SELECT i, i % 9973 FROM generate_series(1, 1000000) g(i);
ANALYZE;

-- ## Before: all at full speed
-- Each node scans the shards that it leads, and they finish at about the same time.
-- view: load
SELECT count(*) AS payments, sum(sqrt(cents))::int AS score FROM payments;

-- ## A scan waits for it
-- Node 2 is made 50 times slower, by a pause after each bit of work. The rows are as even as before,
-- but a scan needs every shard, and only a shard's leader may answer. The two idle copies of each
-- of node 2's shards are no help, and the query takes as long as its slowest node.
-- view: load
CALL slow_node(2, 50);

SELECT count(*) AS payments, sum(sqrt(cents))::int AS score FROM payments;

-- ## A commit does not
-- Node 2 is just as slow, and follows the shard that this row goes to. But a write needs any two of
-- three copies, so it commits on the quick follower's answer. Node 2 stores it later.
--
-- The statement still calls on every node before it commits, and a write to a shard that node 2
-- leads would have to wait for it.
-- view: cluster
CALL slow_node(2, 50);

INSERT INTO payments VALUES (1001, 250);
