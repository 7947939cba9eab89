-- # A shard leader is killed
-- There are 600,000 orders, with three replicas. Only a shard's leader answers reads, and each node
-- leads four shards.
-- view: cluster
-- replicas: 3
-- nodes: 4 to 6
CREATE TABLE orders (id int, total int) DISTRIBUTED BY (id);
INSERT INTO orders SELECT i, i % 997 FROM generate_series(1, 600000) g(i);
ANALYZE;

-- ## Before: every node reads its share
-- A scan reads each shard once, on its leader. The followers' copies lie unread, and the nodes
-- have equal work.
-- view: load
SELECT count(*) AS orders, sum(total) AS revenue FROM orders;

-- ## The election
-- Node 1 dies, and nobody is told. Its followers notice only its silence. One of them asks whether
-- it could win, starts a new term, and with one vote beside its own has a majority.
--
-- The query waits for that, and gives the same answer. Select a shard's row to see its election,
-- or restart node 1 to see it take its shards back.
-- view: cluster
CALL kill_node(1);

SELECT count(*) AS orders, sum(total) AS revenue FROM orders;

-- ## After: the survivors carry its load
-- The first query sits out the election, and the picture shows the second. No row had to be copied,
-- since the new shard leaders had them all. But the same rows are now read by fewer nodes, so a
-- cluster that must outlive a node needs that much room to spare.
-- view: load
CALL kill_node(1);
SELECT min(total) AS smallest FROM orders;

SELECT count(*) AS orders, sum(total) AS revenue FROM orders;
