-- # A partition, and why the minority stops
-- A theatre has 1,000 seats, and three replicas of who holds them. A node that is cut off keeps
-- running, and cannot tell whether it is alone or the others are dead.
-- view: cluster
-- replicas: 3
-- nodes: 4
CREATE TABLE seats (seat int, holder text) DISTRIBUTED BY (seat);
INSERT INTO seats SELECT i, NULL FROM generate_series(1, 1000) g(i);

-- ## One node is cut off
-- Node 1 hears no majority, so it stops leading. It asks for votes, and gets none. On the other
-- side two copies of each shard still hear each other, elect a leader and sell every seat.
--
-- Node 1's copies still show those seats as free. Had it gone on answering, it would have sold
-- them twice. Press Heal, and it catches up.
-- view: cluster
CALL isolate_node(1);

UPDATE seats SET holder = 'Ada';
SELECT count(holder) AS sold FROM seats;

-- ## No side has a majority
-- With two nodes cut off, some shards have one copy within reach. It has every row, but for all it
-- knows the other two have elected a leader and moved on.
--
-- So it neither writes nor reads, and after a few seconds the statement fails with `57P03`.
-- view: cluster
CALL isolate_node(1);
CALL isolate_node(2);

UPDATE seats SET holder = 'Ada';

-- ## The network heals
-- The same sale fails, and this time the script goes on. Once the copies hear each other they
-- elect leaders, with nobody's help. Ada's refused sale has left no trace, and Grace's commits.
-- view: cluster
-- errors: continue
CALL isolate_node(1);
CALL isolate_node(2);
UPDATE seats SET holder = 'Ada';

CALL heal_network();
UPDATE seats SET holder = 'Grace' WHERE seat <= 10;
SELECT holder, count(*) AS seats FROM seats GROUP BY holder ORDER BY holder;
