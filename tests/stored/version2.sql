-- What version2.db.gz holds, on three nodes: all that format 2 added to format 1.
CREATE SCHEMA shop;
CREATE TYPE shop.mood AS ENUM ('sad', 'glad');
CREATE DOMAIN shop.price AS numeric(8, 2) NOT NULL CHECK (VALUE > 0);
CREATE TABLE shop.things (
  id serial PRIMARY KEY,
  label name UNIQUE,
  kind "char" DEFAULT 'x',
  source oid,
  price shop.price,
  tags hstore,
  CONSTRAINT named CHECK (label <> '')
) DISTRIBUTED BY (source);
INSERT INTO shop.things (label, source, price) SELECT 'n' || i, 4294967295 - i, i FROM generate_series(1, 20) g(i);
CREATE INDEX by_label ON shop.things (lower(label) DESC) INCLUDE (kind) WHERE source > 0;
CREATE VIEW shop.labels AS SELECT label FROM shop.things;
COMMENT ON SCHEMA shop IS 'a schema';
COMMENT ON TABLE shop.things IS 'a table';
COMMENT ON COLUMN shop.labels.label IS 'a column';
COMMENT ON INDEX shop.by_label IS 'an index';
COMMENT ON CONSTRAINT named ON shop.things IS 'a constraint';
COMMENT ON TYPE shop.mood IS 'a type';
