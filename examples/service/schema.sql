-- The service's tables, as they are on Redshift. Both are distributed by the customer, so their join
-- stays on each node.
CREATE TABLE customers (
  id     bigint IDENTITY(1, 1) ENCODE az64,
  name   varchar(80) NOT NULL ENCODE zstd,
  region varchar(16) NOT NULL ENCODE bytedict,
  PRIMARY KEY (id)
) DISTKEY (id) SORTKEY (id);

CREATE TABLE orders (
  id          bigint IDENTITY(1, 1) ENCODE az64,
  customer_id bigint NOT NULL REFERENCES customers (id),
  reference   varchar(32) NOT NULL ENCODE zstd,
  placed      timestamp NOT NULL ENCODE raw,
  total       decimal(12, 2) NOT NULL ENCODE az64,
  UNIQUE (reference)
) DISTKEY (customer_id) COMPOUND SORTKEY (placed);
