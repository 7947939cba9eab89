// A small service's queries to Redshift. It knows only node-postgres: `db` is a Client or a Pool.

export const REVENUE_BY_REGION = `
  SELECT c.region, sum(o.total) AS revenue
  FROM orders o JOIN customers c ON c.id = o.customer_id
  WHERE o.placed >= $1::timestamp AND o.placed < dateadd(day, $2::int, $1::timestamp)
  GROUP BY c.region ORDER BY c.region`;

export async function revenueByRegion(db, firstDay, days) {
  return (await db.query(REVENUE_BY_REGION, [firstDay, days])).rows;
}

/** Gives whether the order was new. Redshift does not enforce UNIQUE, so the statement has to look. */
export async function recordOrder(db, { customer, reference, placed, total }) {
  const { rowCount } = await db.query(
    `INSERT INTO orders (customer_id, reference, placed, total)
     SELECT id, $2::varchar, $3::timestamp, $4::decimal(12, 2) FROM customers
     WHERE name = $1 AND NOT EXISTS (SELECT 1 FROM orders WHERE reference = $2::varchar)`,
    [customer, reference, placed, total],
  );
  return rowCount > 0;
}
