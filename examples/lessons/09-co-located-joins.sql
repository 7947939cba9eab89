-- # Co-located and shuffled joins
-- There are 200,000 customers and 500,000 payments. Each table is distributed by its own id, which
-- is what copying a schema from a single-node database usually gives.
-- view: load
CREATE TABLE customers (id int, region int) DISTRIBUTED BY (id);
INSERT INTO customers SELECT i, i % 6 FROM generate_series(1, 200000) g(i);

CREATE TABLE payments (id int, customer_id int, amount int) DISTRIBUTED BY (id);
INSERT INTO payments
SELECT i, 1 + i * 7 % 200000, i % 90 FROM generate_series(1, 500000) g(i);
ANALYZE;

-- ## Before: shuffled
-- Two rows can be joined only on the same node. A payment is stored by its own id, so it is rarely
-- on its customer's node.
--
-- The wide yellow edge is the cost: a whole table goes through a motion, every time this join runs.
-- view: plan
SELECT c.region, sum(p.amount) AS total
FROM payments p
JOIN customers c ON c.id = p.customer_id
GROUP BY c.region
ORDER BY c.region;

-- ## After: co-located
-- Distribute the payments by `customer_id`, and each is stored beside its customer. The motion
-- under the join is gone. Only a few partial sums still travel.
-- view: plan
ALTER TABLE payments SET DISTRIBUTED BY (customer_id);

SELECT c.region, sum(p.amount) AS total
FROM payments p
JOIN customers c ON c.id = p.customer_id
GROUP BY c.region
ORDER BY c.region;
