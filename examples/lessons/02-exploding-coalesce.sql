-- # The exploding COALESCE
-- Three rows are enough. This failure happens before any row is read, while the query is being
-- planned and compiled.
-- view: dag
CREATE TABLE readings (id int, reading int) DISTRIBUTED BY (id);
INSERT INTO readings VALUES (1, 5), (2, NULL), (3, 100);

-- ## Three aliases
-- A select item may use the aliases before it. Here each step reads the one before twice, as
-- generated SQL often does.
--
-- An engine that pastes in an alias's definition wherever it is used builds this tree. Count the
-- copies of `reading`: each step doubles them.
-- view: dag, unfolded
SELECT id, f3
FROM (
  SELECT id, reading AS f0,
    coalesce(f0 + 1, f0) AS f1,
    coalesce(f1 + 1, f1) AS f2,
    coalesce(f2 + 1, f2) AS f3
  FROM readings
) steps
ORDER BY id;

-- ## Before: forty, as a tree
-- Forty steps still fit on a page, but the tree has doubled forty times. No machine can hold it:
-- the planner runs out of memory before it has read a row.
--
-- Hotshard never builds this tree. Its size is computed, and only its first levels are drawn.
-- view: dag, unfolded
SELECT id, f40
FROM (
  SELECT id, reading AS f0,
    coalesce(f0 + 1, f0) AS f1,
    coalesce(f1 + 1, f1) AS f2,
    coalesce(f2 + 1, f2) AS f3,
    coalesce(f3 + 1, f3) AS f4,
    coalesce(f4 + 1, f4) AS f5,
    coalesce(f5 + 1, f5) AS f6,
    coalesce(f6 + 1, f6) AS f7,
    coalesce(f7 + 1, f7) AS f8,
    coalesce(f8 + 1, f8) AS f9,
    coalesce(f9 + 1, f9) AS f10,
    coalesce(f10 + 1, f10) AS f11,
    coalesce(f11 + 1, f11) AS f12,
    coalesce(f12 + 1, f12) AS f13,
    coalesce(f13 + 1, f13) AS f14,
    coalesce(f14 + 1, f14) AS f15,
    coalesce(f15 + 1, f15) AS f16,
    coalesce(f16 + 1, f16) AS f17,
    coalesce(f17 + 1, f17) AS f18,
    coalesce(f18 + 1, f18) AS f19,
    coalesce(f19 + 1, f19) AS f20,
    coalesce(f20 + 1, f20) AS f21,
    coalesce(f21 + 1, f21) AS f22,
    coalesce(f22 + 1, f22) AS f23,
    coalesce(f23 + 1, f23) AS f24,
    coalesce(f24 + 1, f24) AS f25,
    coalesce(f25 + 1, f25) AS f26,
    coalesce(f26 + 1, f26) AS f27,
    coalesce(f27 + 1, f27) AS f28,
    coalesce(f28 + 1, f28) AS f29,
    coalesce(f29 + 1, f29) AS f30,
    coalesce(f30 + 1, f30) AS f31,
    coalesce(f31 + 1, f31) AS f32,
    coalesce(f32 + 1, f32) AS f33,
    coalesce(f33 + 1, f33) AS f34,
    coalesce(f34 + 1, f34) AS f35,
    coalesce(f35 + 1, f35) AS f36,
    coalesce(f36 + 1, f36) AS f37,
    coalesce(f37 + 1, f37) AS f38,
    coalesce(f38 + 1, f38) AS f39,
    coalesce(f39 + 1, f39) AS f40
  FROM readings
) steps
ORDER BY id;

-- ## After: forty, shared
-- Keep one node for each distinct expression, and let its users point at it. A step now adds two
-- nodes, however often it is read, and the generated code grows as slowly.
--
-- This is what really ran. Select a node to find it in the SQL.
-- view: dag
SELECT id, f40
FROM (
  SELECT id, reading AS f0,
    coalesce(f0 + 1, f0) AS f1,
    coalesce(f1 + 1, f1) AS f2,
    coalesce(f2 + 1, f2) AS f3,
    coalesce(f3 + 1, f3) AS f4,
    coalesce(f4 + 1, f4) AS f5,
    coalesce(f5 + 1, f5) AS f6,
    coalesce(f6 + 1, f6) AS f7,
    coalesce(f7 + 1, f7) AS f8,
    coalesce(f8 + 1, f8) AS f9,
    coalesce(f9 + 1, f9) AS f10,
    coalesce(f10 + 1, f10) AS f11,
    coalesce(f11 + 1, f11) AS f12,
    coalesce(f12 + 1, f12) AS f13,
    coalesce(f13 + 1, f13) AS f14,
    coalesce(f14 + 1, f14) AS f15,
    coalesce(f15 + 1, f15) AS f16,
    coalesce(f16 + 1, f16) AS f17,
    coalesce(f17 + 1, f17) AS f18,
    coalesce(f18 + 1, f18) AS f19,
    coalesce(f19 + 1, f19) AS f20,
    coalesce(f20 + 1, f20) AS f21,
    coalesce(f21 + 1, f21) AS f22,
    coalesce(f22 + 1, f22) AS f23,
    coalesce(f23 + 1, f23) AS f24,
    coalesce(f24 + 1, f24) AS f25,
    coalesce(f25 + 1, f25) AS f26,
    coalesce(f26 + 1, f26) AS f27,
    coalesce(f27 + 1, f27) AS f28,
    coalesce(f28 + 1, f28) AS f29,
    coalesce(f29 + 1, f29) AS f30,
    coalesce(f30 + 1, f30) AS f31,
    coalesce(f31 + 1, f31) AS f32,
    coalesce(f32 + 1, f32) AS f33,
    coalesce(f33 + 1, f33) AS f34,
    coalesce(f34 + 1, f34) AS f35,
    coalesce(f35 + 1, f35) AS f36,
    coalesce(f36 + 1, f36) AS f37,
    coalesce(f37 + 1, f37) AS f38,
    coalesce(f38 + 1, f38) AS f39,
    coalesce(f39 + 1, f39) AS f40
  FROM readings
) steps
ORDER BY id;
