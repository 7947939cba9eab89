-- # Anonymous users on node 0
-- A site logs 600,000 clicks over two days. Three in five come from visitors who never logged in, so their
-- `user_id` is NULL and only `visitor_id` tells them apart.
--
-- Both tables are stored evenly, by their own ids. Broadcasting is off, as it would be if `users`
-- were too large to copy to every node.
-- view: load
CREATE TABLE users (id int, plan text, joined_day int) DISTRIBUTED BY (id);
INSERT INTO users
SELECT i, CASE WHEN i % 4 = 0 THEN 'paid' ELSE 'free' END, i % 3
FROM generate_series(1, 20000) g(i);

CREATE TABLE clicks (id int, user_id int, visitor_id int, day int)
  DISTRIBUTED BY (id);
INSERT INTO clicks
SELECT i, CASE WHEN i % 5 < 2 THEN 1 + i / 5 % 20000 END, 100000 + i % 70001, 1 + i % 2
FROM generate_series(1, 600000) g(i);

ANALYZE;
SET optimizer_enable_motion_broadcast = off;

-- ## Before
-- To join clicks to users, each click travels to the node that its `user_id` hashes to. Three
-- clicks in five are anonymous, and every NULL hashes to the same place.
--
-- So node 0 gets most of the rows, and the query is only as fast as that one node. Adding nodes
-- will not help: try 16.
-- view: load
SELECT coalesce(u.plan, 'anonymous') || ', day ' || c.day
         AS segment,
       count(*) AS clicks,
       count(*) FILTER (WHERE c.day = u.joined_day)
         AS by_new_users
FROM clicks c
LEFT JOIN users u ON u.id = c.user_id
GROUP BY segment
ORDER BY segment;

-- ## Exclude NULLs
-- Often the question is only about known users. Say so, and the anonymous clicks are dropped where
-- they are stored, before anything is sent.
--
-- The nodes now share the join evenly, but the answer has lost its anonymous rows.
-- view: load
SELECT coalesce(u.plan, 'anonymous') || ', day ' || c.day
         AS segment,
       count(*) AS clicks,
       count(*) FILTER (WHERE c.day = u.joined_day)
         AS by_new_users
FROM clicks c
LEFT JOIN users u ON u.id = c.user_id
WHERE c.user_id IS NOT NULL
GROUP BY segment
ORDER BY segment;

-- ## Split and UNION ALL
-- To keep the whole answer, ask twice. Known users go through the join. Anonymous clicks can match
-- nobody, so they skip it and are counted where they lie.
-- view: load
SELECT coalesce(u.plan, 'anonymous') || ', day ' || c.day
         AS segment,
       count(*) AS clicks,
       count(*) FILTER (WHERE c.day = u.joined_day)
         AS by_new_users
FROM clicks c
LEFT JOIN users u ON u.id = c.user_id
WHERE c.user_id IS NOT NULL
GROUP BY segment
UNION ALL
SELECT 'anonymous, day ' || day, count(*), 0
FROM clicks WHERE user_id IS NULL GROUP BY day
ORDER BY segment;

-- ## Aggregate first
-- Or shrink the hot key before it travels. Each node first counts its own clicks per user and day,
-- so its anonymous clicks leave as one row a day.
--
-- For simpler aggregates than these, Hotshard's planner does this by itself.
-- view: load
SELECT coalesce(u.plan, 'anonymous') || ', day ' || c.day
         AS segment,
       sum(c.n)::bigint AS clicks,
       sum(CASE c.day WHEN u.joined_day THEN c.n
           ELSE 0 END)::bigint
         AS by_new_users
FROM (SELECT user_id, day, count(*) AS n
      FROM clicks GROUP BY user_id, day) c
LEFT JOIN users u ON u.id = c.user_id
GROUP BY segment
ORDER BY segment;

-- ## A tempting key
-- Why not store the clicks by `user_id`, so that nothing has to move? Nothing does, but the pile-up
-- is now on disk: see the first shard, where NULL hashes to. Every query on this table waits for
-- node 0, and node 0 fills up first.
-- view: load
CREATE TABLE clicks_by_user AS
SELECT * FROM clicks DISTRIBUTED BY (user_id);
ANALYZE clicks_by_user;

SELECT coalesce(u.plan, 'anonymous') || ', day ' || c.day
         AS segment,
       count(*) AS clicks,
       count(*) FILTER (WHERE c.day = u.joined_day)
         AS by_new_users
FROM clicks_by_user c
LEFT JOIN users u ON u.id = c.user_id
GROUP BY segment
ORDER BY segment;

-- ## Merge the ids
-- The lasting cure is a key that is never NULL: the user's id if there is one, else the visitor's.
-- The two ranges of ids must not overlap.
--
-- Storage is even, the join moves nothing, and the answer is whole.
-- view: load
CREATE TABLE clicks_by_person AS
SELECT id, coalesce(user_id, visitor_id) AS person_id, day
FROM clicks DISTRIBUTED BY (person_id);
ANALYZE clicks_by_person;

SELECT coalesce(u.plan, 'anonymous') || ', day ' || c.day
         AS segment,
       count(*) AS clicks,
       count(*) FILTER (WHERE c.day = u.joined_day)
         AS by_new_users
FROM clicks_by_person c
LEFT JOIN users u ON u.id = c.person_id
GROUP BY segment
ORDER BY segment;
