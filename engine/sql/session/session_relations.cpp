// The relations of pg_catalog that show sessions, as sql/catalog/relation_specs.h reads them. The
// leader supplies their rows, through BindContext::session_rows.
#include "sql/catalog/relation_specs.h"

namespace hotshard::sql {

const std::string_view session_relations = R"(
pg_database 1262
  oid oid *; datname name *; datdba oid 10; encoding int4 6;
  datlocprovider char 'c'; datistemplate bool false; datallowconn bool true;
  dathasloginevt bool false; datconnlimit int4 -1; datfrozenxid xid '0'; datminmxid xid '0';
  dattablespace oid 1663; datcollate text 'C'; datctype text 'C'; datlocale text; daticurules text;
  datcollversion text; datacl aclitem[];

pg_stat_activity 12226
  datid oid *; datname name *; pid int4 *; leader_pid int4; usesysid oid 10; usename name *;
  application_name text *; client_addr text; client_hostname text; client_port int4;
  backend_start timestamptz; xact_start timestamptz; query_start timestamptz;
  state_change timestamptz; wait_event_type text *; wait_event text *; state text *;
  backend_xid xid; backend_xmin xid; query_id int8; query text *;
  backend_type text 'client backend';

pg_locks 12073
  locktype text 'advisory'; database oid *; relation oid; page int4; tuple int2; virtualxid text;
  transactionid xid; classid oid *; objid oid *; objsubid int2 *; virtualtransaction text;
  pid int4 *; mode text *; granted bool *; fastpath bool false; waitstart timestamptz;

pg_cursors 12077
  name text *; statement text *; is_holdable bool *; is_binary bool false; is_scrollable bool *;
  creation_time timestamptz;

pg_prepared_statements 12095
  name text *; statement text *; prepare_time timestamptz; oids oid[] +;
  parameter_types regtype[] oids; result_types regtype[]; from_sql bool *; generic_plans int8;
  custom_plans int8;
)";

}  // namespace hotshard::sql
