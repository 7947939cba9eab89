-- # The runaway query
-- There are a million trades in 100 shares. Pairing each trade with every other in the same share
-- makes ten billion pairs, and the client will wait only a second.
-- view: load
CREATE TABLE trades (id int, share int, price int) DISTRIBUTED BY (share);
INSERT INTO trades
SELECT i, i % 100, 1 + i % 9973 FROM generate_series(1, 1000000) g(i);

ANALYZE;
SET statement_timeout = '1s';

-- ## Before: only the client times out
-- This join is a mistake, and after a second the client gets its timeout. To the person who
-- ran it, that is the end.
--
-- But nobody told the nodes. Watch them work on past the deadline, on an answer that no one will
-- read, while every other query has to share them.
-- view: load
SET propagate_deadline = off;

SELECT count(*)
FROM trades a
JOIN trades b ON a.share = b.share
WHERE (a.id + b.id) % (a.price + b.price) = 17;

-- ## After: the deadline travels
-- Now the timeout goes out with the plan, as a deadline. Each node looks at the clock about every
-- thousand rows, even in the middle of one key's matches.
--
-- The client sees the same error, and this time the nodes are idle when it does.
-- view: load
SET propagate_deadline = on;

SELECT count(*)
FROM trades a
JOIN trades b ON a.share = b.share
WHERE (a.id + b.id) % (a.price + b.price) = 17;

-- ## Before: the neighbours pay
-- This runaway reads only share 4, so it all falls on that shard's leader. The shard has two idle
-- followers, but only its leader answers reads.
--
-- After the timeout two neighbours keep looking up a trade, and their times appear below the
-- picture. Share 8 is on another node. A look-up in share 4 waits for the runaway's turn to end: a
-- millisecond here, and far longer where a scan holds a disk.
-- view: load
-- replicas: 3
-- nodes: 4
-- neighbour: SELECT price FROM trades WHERE share = 4 AND id = 104
-- neighbour: SELECT price FROM trades WHERE share = 8 AND id = 108
SET propagate_deadline = off;

SELECT count(*)
FROM trades a
JOIN trades b USING (share)
CROSS JOIN generate_series(1, 40) g(day)
WHERE share = 4 AND (a.id + b.id + day) % (a.price + b.price) = 17;

-- ## After: the neighbours are spared
-- With the deadline sent along, the shard leader stops when the client does, and neither
-- neighbour has to wait for it.
-- view: load
-- replicas: 3
-- nodes: 4
-- neighbour: SELECT price FROM trades WHERE share = 4 AND id = 104
-- neighbour: SELECT price FROM trades WHERE share = 8 AND id = 108
SET propagate_deadline = on;

SELECT count(*)
FROM trades a
JOIN trades b USING (share)
CROSS JOIN generate_series(1, 40) g(day)
WHERE share = 4 AND (a.id + b.id + day) % (a.price + b.price) = 17;
