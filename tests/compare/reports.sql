-- Reports and models, as analysts write them.
SELECT date_trunc('month', placed_at) AS month, count(*), sum(total), avg(total), round(avg(total), 2) FROM orders GROUP BY 1 ORDER BY 1;
SELECT to_char(placed_at, 'YYYY-"Q"Q') q, count(DISTINCT customer_id), count(DISTINCT status), sum(total) FILTER (WHERE status = 'shipped') FROM orders GROUP BY q ORDER BY q;
WITH firsts AS (SELECT customer_id, min(placed_at)::date AS first_day FROM orders GROUP BY 1),
activity AS (SELECT date_trunc('month', f.first_day)::date AS cohort,
  (extract(year FROM age(o.placed_at, f.first_day)) * 12 + extract(month FROM age(o.placed_at, f.first_day)))::int AS n, o.customer_id
  FROM orders o JOIN firsts f USING (customer_id))
SELECT cohort, n, count(DISTINCT customer_id), round(100.0 * count(DISTINCT customer_id) / first_value(count(DISTINCT customer_id)) OVER (PARTITION BY cohort ORDER BY n), 1) FROM activity GROUP BY 1, 2 ORDER BY 1, 2;
WITH marked AS (SELECT user_id, at, CASE WHEN at - lag(at) OVER w > interval '3 hours' OR lag(at) OVER w IS NULL THEN 1 ELSE 0 END AS starts FROM events WINDOW w AS (PARTITION BY user_id ORDER BY at)),
numbered AS (SELECT *, sum(starts) OVER (PARTITION BY user_id ORDER BY at) AS session FROM marked)
SELECT user_id, session, count(*), max(at) - min(at), extract(epoch FROM max(at) - min(at)) / 60 FROM numbered GROUP BY 1, 2 ORDER BY 1, 2;
SELECT d::date, coalesce(sum(o.total), 0) FROM generate_series('2023-01-01'::date, '2023-02-01'::date, '1 day') d LEFT JOIN orders o ON o.placed_at::date = d::date GROUP BY 1 ORDER BY 1;
SELECT generate_series(min(placed_at)::date, max(placed_at)::date, '3 months')::date FROM orders;
SELECT day FROM generate_series((SELECT min(joined) FROM customers), (SELECT max(joined) FROM customers), interval '2 months') AS t(day);
SELECT md5(cast(coalesce(cast(id AS text), '_null_') || '-' || coalesce(cast(email AS text), '_null_') AS text)) AS surrogate FROM customers;
SELECT count(*) AS failures, count(*) != 0 AS should_warn FROM (SELECT customer_id AS unique_field, count(*) AS n FROM orders WHERE customer_id IS NOT NULL GROUP BY customer_id HAVING count(*) > 1) t;
WITH p AS (SELECT 0 AS n UNION ALL SELECT 1), u AS (SELECT p0.n * power(2, 0) + p1.n * power(2, 1) + p2.n * power(2, 2) + 1 AS n FROM p p0 CROSS JOIN p p1 CROSS JOIN p p2)
SELECT date '2024-01-01' + ((interval '1 day') * (row_number() OVER (ORDER BY 1) - 1)) AS day FROM u WHERE n <= 7 ORDER BY 1;
SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY customer_id ORDER BY placed_at DESC) rn FROM orders) t WHERE rn = 1;
SELECT DISTINCT ON (customer_id) customer_id, id, total FROM orders ORDER BY customer_id, total DESC NULLS LAST, id;
SELECT c.*, o.id, o.total FROM customers c LEFT JOIN LATERAL (SELECT * FROM orders WHERE customer_id = c.id ORDER BY total DESC, id LIMIT 2) o ON true;
SELECT c.id, s.* FROM customers c, LATERAL (SELECT count(*) n, max(placed_at) last, sum(total) / nullif(count(*), 0) mean FROM orders o WHERE o.customer_id = c.id) s;
SELECT id, k, v FROM products CROSS JOIN LATERAL (VALUES ('price', price), ('double', price * 2), ('id', id)) AS t(k, v);
SELECT country, status, grouping(country, status), sum(total), rank() OVER (PARTITION BY grouping(country) + grouping(status), CASE WHEN grouping(status) = 0 THEN country END ORDER BY sum(total) DESC)
FROM orders o JOIN customers c ON c.id = o.customer_id GROUP BY ROLLUP (country, status) ORDER BY 3 DESC, 1, 2;
SELECT coalesce(category, 'all') AS category, count(*) FROM products GROUP BY CUBE (category) ORDER BY 1, 2;
SELECT category, title, sum(paid) revenue, sum(paid) * 100 / sum(sum(paid)) OVER (PARTITION BY category) share FROM items JOIN products p ON p.id = product_id GROUP BY 1, 2 ORDER BY 1, 2;
WITH t AS (SELECT customer_id, status, sum(total) s FROM orders GROUP BY 1, 2) SELECT a.customer_id FROM t a WHERE s > (SELECT avg(s) * 1.2 FROM t b WHERE a.status = b.status) ORDER BY 1 LIMIT 100;
WITH y AS (SELECT customer_id c, extract(year FROM placed_at) y, sum(total) s, 'a' kind FROM orders GROUP BY 1, 2 UNION ALL SELECT customer_id, extract(year FROM placed_at), sum(paid), 'b' FROM orders JOIN items ON id = order_id GROUP BY 1, 2)
SELECT a1.c FROM y a1, y a2, y b1, y b2 WHERE a1.c = a2.c AND a1.c = b1.c AND b1.c = b2.c AND a1.kind = 'a' AND a2.kind = 'a' AND b1.kind = 'b' AND b2.kind = 'b' AND a1.y = 2023 AND a2.y = 2023 + 1 AND b1.y = 2023 AND b2.y = 2024
AND CASE WHEN b1.s > 0 THEN b2.s / b1.s END > CASE WHEN a1.s > 0 THEN a2.s / a1.s END ORDER BY 1;
SELECT CASE WHEN (SELECT count(*) FROM items WHERE quantity BETWEEN 1 AND 2) > 100 THEN (SELECT avg(paid) FROM items WHERE quantity BETWEEN 1 AND 2) ELSE (SELECT avg(quantity) FROM items) END b FROM products WHERE id = 1;
SELECT country, count(*) FROM customers c WHERE EXISTS (SELECT * FROM orders WHERE customer_id = c.id) AND (EXISTS (SELECT * FROM events WHERE user_id = c.id AND kind = 'buy') OR c.id IN (SELECT referrer FROM customers)) GROUP BY 1;
SELECT count(DISTINCT order_id), sum(paid) FROM items a WHERE EXISTS (SELECT 1 FROM items b WHERE a.order_id = b.order_id AND a.product_id <> b.product_id) AND NOT EXISTS (SELECT 1 FROM orders WHERE id = a.order_id AND status = 'returned');
SELECT count(*) FROM (SELECT DISTINCT customer_id FROM orders INTERSECT SELECT user_id FROM events EXCEPT SELECT referrer FROM customers WHERE id < 9) t;
SELECT sum(CASE WHEN a.k IS NOT NULL AND b.k IS NULL THEN 1 ELSE 0 END), sum((a.k IS NULL)::int) FROM (SELECT customer_id k FROM orders GROUP BY 1) a FULL JOIN (SELECT user_id k FROM events GROUP BY 1) b ON a.k = b.k;
SELECT product_id, stddev_samp(quantity), avg(quantity), round(CASE avg(quantity) WHEN 0 THEN NULL ELSE stddev_samp(quantity) / avg(quantity) END, 10) FROM items GROUP BY 1;
SELECT cast(a AS decimal(15,4)) / cast(b AS decimal(15,4)) FROM (SELECT count(*) a FROM orders WHERE status = 'open') x, (SELECT count(*) b FROM orders) y;
SELECT id, avg(total) OVER (ORDER BY placed_at RANGE BETWEEN '7 days' PRECEDING AND CURRENT ROW), avg(total) OVER (ORDER BY id ROWS 6 PRECEDING) FROM orders ORDER BY id;
SELECT id, count(*) OVER (ORDER BY joined RANGE BETWEEN interval '1 month' PRECEDING AND interval '1 month' FOLLOWING) FROM customers;
SELECT id, sum(total) OVER (PARTITION BY status ORDER BY customer_id GROUPS BETWEEN 1 PRECEDING AND 2 FOLLOWING), count(*) OVER (ORDER BY status DESC, discount GROUPS 1 PRECEDING) FROM orders;
SELECT id, max(id) OVER (ORDER BY country GROUPS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING), count(*) OVER (ORDER BY country GROUPS BETWEEN 3 PRECEDING AND 2 PRECEDING) FROM customers;
SELECT id, ntile(4) OVER (ORDER BY total, id), percent_rank() OVER (ORDER BY total), cume_dist() OVER (ORDER BY total) FROM orders;
SELECT DISTINCT status, first_value(id) OVER w, last_value(id) OVER (w ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) FROM orders WINDOW w AS (PARTITION BY status ORDER BY id);
SELECT id, total - lag(total, 1, 0) OVER (ORDER BY id), lead(status, 2, 'none') OVER (ORDER BY id), string_agg(status, '>') OVER (PARTITION BY customer_id ORDER BY id ROWS 2 PRECEDING) FROM orders;
SELECT min(id), max(id) FROM (SELECT id, id - row_number() OVER (ORDER BY id) g FROM orders WHERE status = 'shipped') t GROUP BY g ORDER BY 1;
SELECT status, percentile_cont(0.5) WITHIN GROUP (ORDER BY total), percentile_disc(0.9) WITHIN GROUP (ORDER BY placed_at), percentile_cont(.25) WITHIN GROUP (ORDER BY discount DESC) FROM orders GROUP BY 1;
SELECT kind, percentile_cont(0.95) WITHIN GROUP (ORDER BY spent), avg(spent), sum(spent), justify_hours(sum(spent)) FROM events GROUP BY 1;
SELECT status, mode() WITHIN GROUP (ORDER BY customer_id), mode() WITHIN GROUP (ORDER BY discount DESC) FILTER (WHERE id > 99), count(*) FROM orders GROUP BY 1;
SELECT mode() WITHIN GROUP (ORDER BY b), corr(a, a), regr_count(a, a), bit_or(a) FROM nothing;
SELECT status, corr(total, discount), covar_pop(total, id), covar_samp(total, id), regr_slope(total, id), regr_intercept(total, id), regr_r2(total, id), regr_count(total, customer_id) FROM orders GROUP BY 1;
SELECT regr_avgx(total, id), regr_avgy(total, id), regr_sxx(total, id), regr_syy(total, id), regr_sxy(total, id), corr(total, 1), regr_r2(1, id), regr_slope(id, 1) FROM orders;
SELECT id, round(corr(total, id) OVER (ORDER BY id ROWS 5 PRECEDING)::numeric, 9) FROM orders;
SELECT status, bit_or(customer_id), bit_and(id | 5), bit_xor(id::smallint), bit_xor(DISTINCT customer_id) FROM orders GROUP BY 1;
SELECT country, string_agg(name, ', ' ORDER BY joined DESC), string_agg(DISTINCT is_active::text, '/'), bool_and(is_active), bool_or(email IS NULL), every(id > 0) FROM customers GROUP BY 1;
SELECT width_bucket(total, 0, 500, 10) b, count(*), repeat('#', count(*)::int / 4), int4(floor(min(total) / 50) * 50) FROM orders GROUP BY b ORDER BY b;
SELECT lower(split_part(email, '@', 2)) AS domain, count(*) FROM customers GROUP BY domain HAVING count(*) > 1 ORDER BY count(*) DESC;
SELECT substring(url FROM 'q=([^&]+)'), regexp_replace(url, '^https?://([^/]+).*$', '\1'), count(*) FROM events GROUP BY 1, 2;
SELECT (regexp_match(url, '/p/(\d+)'))[1]::int AS product, (string_to_array(url, '/'))[4], (regexp_split_to_array(url, '[?&]'))[2] FROM events;
SELECT customer_id, (array_agg(status ORDER BY id DESC))[1], (array_agg(DISTINCT total))[1], (array_agg(id ORDER BY total, id) FILTER (WHERE id > 99))[1] FROM orders GROUP BY 1;
SELECT status, array_to_string(array_agg(DISTINCT customer_id), ','), array_to_string(array_agg(id > 9 ORDER BY id), ''), array_to_string(array_agg(status), '') FROM orders GROUP BY 1;
SELECT string_agg(DISTINCT country, ','), string_agg(DISTINCT name, ',' ORDER BY name DESC), array_to_string(array_agg(country ORDER BY id), '|'), (SELECT array_to_string(array_agg(a), ',') FROM nothing) FROM customers;
SELECT id = ANY (ARRAY(SELECT referrer FROM customers)), id > ALL (ARRAY(SELECT a FROM nothing)) FROM products;
SELECT n, s FROM unnest(ARRAY['a', 'b', NULL]) WITH ORDINALITY AS t(s, n);
SELECT unnest(ARRAY[1, 2.5, id]) FROM products;
SELECT id, part FROM customers, unnest(string_to_array(email, '.')) AS part;
SELECT id, regexp_split_to_table(name, '\s+') FROM customers;
SELECT * FROM string_to_table('a,b,,c', ',') WITH ORDINALITY;
SELECT count(*) FILTER (WHERE kind = 'buy')::float / nullif(count(*) FILTER (WHERE kind = 'view'), 0) FROM events;
SELECT extract(dow FROM at) AS dow, extract(hour FROM at)::int AS hour, count(*) FROM events GROUP BY 1, 2 ORDER BY 1, 2;
SELECT date_bin('15 minutes', at, '2024-01-01'), to_timestamp(floor(extract(epoch FROM at) / 300) * 300), at AT TIME ZONE 'UTC', date_trunc('day', at, 'UTC') FROM events;
SELECT a.user_id, min(b.at - a.at) FROM events a JOIN events b ON a.user_id = b.user_id AND b.at > a.at AND b.at <= a.at + interval '1 day' WHERE a.kind = 'cart' AND b.kind = 'buy' GROUP BY 1;
SELECT id FROM orders ORDER BY total DESC NULLS LAST, id LIMIT (SELECT count(*) / 10 FROM customers) OFFSET (SELECT 2);
SELECT p.id, i.paid FROM products p, LATERAL (SELECT paid FROM items WHERE product_id = p.id ORDER BY paid LIMIT p.id % 3) i;
SELECT customer_id FROM orders ORDER BY customer_id FETCH FIRST 3 ROWS WITH TIES;
SELECT c.id, c.name, count(o.id) FROM customers c LEFT JOIN orders o ON o.customer_id = c.id GROUP BY c.id ORDER BY count(o.id) DESC, c.id LIMIT 5;
SELECT id FROM orders WHERE (customer_id, placed_at) IN (SELECT customer_id, max(placed_at) FROM orders GROUP BY 1);
SELECT id FROM orders WHERE (placed_at, id) > ('2024-06-01', 0) ORDER BY placed_at, id LIMIT 4;
SELECT id FROM orders WHERE status = ANY ('{open,returned}') AND status NOT ILIKE ALL (ARRAY['O%']) AND id <> ALL (ARRAY[7, 14]);
SELECT id, (SELECT string_agg(p.title, ';' ORDER BY p.title) FROM items i JOIN products p ON p.id = i.product_id WHERE i.order_id = o.id) FROM orders o;
SELECT id, (SELECT sum(total) FROM orders p WHERE p.customer_id = o.customer_id AND p.id <= o.id) FROM orders o;
SELECT id FROM customers c WHERE NOT EXISTS (SELECT FROM products p WHERE category = 'Books' AND NOT EXISTS (SELECT FROM items i JOIN orders o ON o.id = i.order_id WHERE i.product_id = p.id AND o.customer_id = c.id));
SELECT status, (SELECT count(*) FROM products WHERE price > avg(o.total) / 5) FROM orders o GROUP BY 1;
SELECT status FROM orders o GROUP BY status HAVING sum(total) >= ALL (SELECT sum(total) FROM orders GROUP BY status);
SELECT 'total' AS label, sum(total) FROM orders UNION ALL SELECT status, sum(total) FROM orders GROUP BY 1 UNION ALL SELECT NULL, 0 ORDER BY 2 DESC, 1;
SELECT * FROM (SELECT id, name FROM customers) a NATURAL FULL JOIN (SELECT id, title FROM products) b;
SELECT to_char(sum(total), 'FM$999,999,990.00'), to_char(avg(discount) * 100, '990D0%'), pg_size_pretty(sum(id) * 1000), pg_size_pretty(count(*)) FROM orders;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20) SELECT sum(i), count(*) FROM n;
WITH RECURSIVE tree AS (SELECT id, name::text AS path, 0 AS depth FROM customers WHERE referrer IS NULL UNION ALL SELECT c.id, path || ' > ' || c.name, depth + 1 FROM customers c JOIN tree t ON c.referrer = t.id) SELECT * FROM tree ORDER BY path, id;
WITH RECURSIVE days AS (SELECT date '2024-02-27' AS d UNION ALL SELECT d + 1 FROM days WHERE d < '2024-03-03'), counts AS (SELECT at::date d, count(*) n FROM events GROUP BY 1) SELECT * FROM days LEFT JOIN counts USING (d);
WITH RECURSIVE edges AS (SELECT id a, id * 3 % 11 b FROM products), reach(n) AS (SELECT 1 UNION SELECT b FROM edges JOIN reach ON a = n) SELECT x.n, y.n FROM reach x JOIN reach y ON x.n < y.n;
WITH RECURSIVE a(n) AS (VALUES (1), (1), (NULL) UNION SELECT n % 3 + 1 FROM a), b(n) AS (SELECT max(n) FROM a UNION ALL SELECT n * 2 FROM b WHERE n < (SELECT sum(n) * 9 FROM a)) SELECT * FROM b;
WITH RECURSIVE plain AS (SELECT 1 AS n UNION SELECT 2) SELECT * FROM plain;
SELECT id FROM products WHERE id IN (WITH RECURSIVE f(a, b) AS (SELECT 1, 1 UNION ALL SELECT b, a + b FROM f WHERE b < 99) SELECT a FROM f);
WITH RECURSIVE r AS (SELECT a FROM nothing UNION ALL SELECT a FROM r) SELECT count(*) FROM r;
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 5), s(n) AS (SELECT 1 UNION ALL SELECT n / 0 FROM s) SELECT * FROM r;
TABLE products;
VALUES (1, 'a'), (2.5, NULL) ORDER BY 1 DESC;
SELECT FROM products;
SELECT count(*) FROM orders TABLESAMPLE BERNOULLI (100);
SELECT count(*) < 200 FROM orders TABLESAMPLE SYSTEM (0);
SELECT count(c), count(c.*), count(o.*) FROM customers c LEFT JOIN orders o ON o.customer_id = c.id;
SELECT c.id FROM customers c LEFT JOIN orders o ON o.customer_id = c.id WHERE o IS NULL;
SELECT generate_series(1, id % 3) AS n, count(*) FROM products GROUP BY 1;
SELECT a, b, count(*), sum(a) FROM nothing GROUP BY GROUPING SETS ((), (a), (a, b), ());
SELECT status, discount > 0 AS cut, count(DISTINCT customer_id), string_agg(DISTINCT status, '') FROM orders GROUP BY status, ROLLUP (cut) HAVING grouping(discount > 0) = 1 OR status > 'p';
SELECT extract(year FROM placed_at), extract(quarter FROM placed_at), sum(total) FROM orders GROUP BY ROLLUP (1, 2) ORDER BY 1 NULLS FIRST, 2;
SELECT table_name::text, column_name::text, data_type::text, is_nullable::text, character_maximum_length, numeric_precision, numeric_scale, ordinal_position::int FROM information_schema.columns WHERE table_schema = 'public';
SELECT table_name::text, table_type::text FROM information_schema.tables WHERE table_schema NOT IN ('pg_catalog', 'information_schema', 'sys');
