-- # A write and its majority
-- A bank keeps 1,000 accounts with three replicas. Each shard is a Raft group: one copy leads, and
-- two on other nodes follow. The catalog, which lists each table's contents, is one more group.
-- view: cluster
-- replicas: 3
-- nodes: 4
CREATE TABLE accounts (id int, balance int) DISTRIBUTED BY (id);
INSERT INTO accounts SELECT i, 100 FROM generate_series(1, 1000) g(i);

-- ## Two of three are enough
-- The new row hashes to one shard, whose leader logs it and sends it to both followers. The first
-- answer makes a majority, and nobody waits for the second.
--
-- The row is safe then, but in no table yet. An entry in the catalog's log commits it, by a
-- majority again. Press Play to follow each message.
-- view: cluster
INSERT INTO accounts VALUES (1001, 50);

-- ## With a follower down
-- Node 2 has a copy of that shard, and is killed. The shard leader and the other follower are
-- still two of three, so the writes commit, and the dead copy falls behind. Only the first waits,
-- while node 2's own shards elect new leaders.
--
-- Restart node 2 and it is sent what it missed. Leave it down for ten seconds, and its copies are
-- made again on the other nodes.
-- view: cluster
CALL kill_node(2);

INSERT INTO accounts VALUES (1001, 50);
INSERT INTO accounts VALUES (1001, 20);
INSERT INTO accounts VALUES (1001, 5);
