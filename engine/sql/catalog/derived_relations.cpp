// The relations of pg_catalog that are SQL alone.
#include "sql/catalog/relation_specs.h"

namespace hotshard::sql {

const std::string_view derived_relations = R"(
pg_am 2601
  oid oid *; amname name *; amhandler regproc '-'; amtype char *;
  FROM (VALUES (2, 'heap', 't'), (403, 'btree', 'i'), (405, 'hash', 'i'), (783, 'gist', 'i'),
    (2742, 'gin', 'i'), (3580, 'brin', 'i'), (4000, 'spgist', 'i')) am(oid, amname, amtype)

pg_language 2612
  oid oid *; lanname name *; lanowner oid 10; lanispl bool false; lanpltrusted bool oid = 14;
  lanplcallfoid oid 0; laninline oid 0; lanvalidator oid 0; lanacl aclitem[];
  FROM (VALUES (12, 'internal'), (13, 'c'), (14, 'sql')) l(oid, lanname)

pg_tablespace 1213
  oid oid *; spcname name *; spcowner oid 10; spcacl aclitem[]; spcoptions text[];
  FROM (VALUES (1663, 'pg_default'), (1664, 'pg_global')) t(oid, spcname)

pg_roles 12000
  rolname name current_user; rolsuper bool true; rolinherit bool true; rolcreaterole bool true;
  rolcreatedb bool true; rolcanlogin bool true; rolreplication bool true; rolconnlimit int4 -1;
  rolpassword text '********'; rolvaliduntil timestamptz; rolbypassrls bool true; rolconfig text[];
  oid oid 10;
  FROM (SELECT) one

pg_authid 1260
  oid oid *; rolname name *; rolsuper bool *; rolinherit bool *; rolcreaterole bool *;
  rolcreatedb bool *; rolcanlogin bool *; rolreplication bool *; rolbypassrls bool *;
  rolconnlimit int4 *; rolpassword text; rolvaliduntil timestamptz;
  FROM pg_roles

pg_user 12014
  usename name rolname; usesysid oid oid; usecreatedb bool rolcreatedb; usesuper bool rolsuper;
  userepl bool rolreplication; usebypassrls bool rolbypassrls; passwd text rolpassword;
  valuntil timestamptz; useconfig text[];
  FROM pg_roles

pg_tables 12033
  schemaname name nspname; tablename name relname; tableowner name current_user; tablespace name;
  hasindexes bool relhasindex; hasrules bool false; hastriggers bool relhastriggers;
  rowsecurity bool false;
  FROM pg_class WHERE relkind IN ('r', 'p')

pg_views 12028
  schemaname name nspname; viewname name relname; viewowner name current_user;
  definition text pg_get_viewdef(oid);
  FROM pg_class WHERE relkind IN ('v')

pg_matviews 12038
  schemaname name nspname; matviewname name relname; matviewowner name current_user;
  tablespace name; hasindexes bool relhasindex; ispopulated bool relispopulated;
  definition text pg_get_viewdef(oid);
  FROM pg_class WHERE relkind IN ('m')

pg_indexes 12043
  schemaname name t.nspname; tablename name t.relname; indexname name i.relname; tablespace name;
  indexdef text pg_get_expr(definition, 0);
  FROM pg_index JOIN pg_class i ON i.oid = indexrelid JOIN pg_class t ON t.oid = indrelid

pg_sequences 12048
  schemaname name nspname; sequencename name relname; sequenceowner name current_user;
  data_type regtype seqtypid; start_value int8 seqstart; min_value int8 seqmin;
  max_value int8 seqmax; increment_by int8 seqincrement; cycle bool seqcycle;
  cache_size int8 seqcache; last_value int8 *;
  FROM pg_sequence JOIN pg_class ON oid = seqrelid

pg_stat_user_tables 12161
  relid oid oid; schemaname name nspname; relname name *; seq_scan int8; last_seq_scan timestamptz;
  seq_tup_read int8; idx_scan int8; last_idx_scan timestamptz; idx_tup_fetch int8; n_tup_ins int8;
  n_tup_upd int8; n_tup_del int8; n_tup_hot_upd int8; n_tup_newpage_upd int8;
  n_live_tup int8 live_rows; n_dead_tup int8; n_mod_since_analyze int8; n_ins_since_vacuum int8;
  last_vacuum timestamptz; last_autovacuum timestamptz; last_analyze timestamptz;
  last_autoanalyze timestamptz; vacuum_count int8; autovacuum_count int8; analyze_count int8;
  autoanalyze_count int8;
  FROM pg_class WHERE relkind IN ('r', 'p', 'm')

pg_statio_user_tables 12179
  relid oid oid; schemaname name nspname; relname name *; heap_blks_read int8; heap_blks_hit int8;
  idx_blks_read int8; idx_blks_hit int8; toast_blks_read int8; toast_blks_hit int8;
  tidx_blks_read int8; tidx_blks_hit int8;
  FROM pg_class WHERE relkind IN ('r', 'm')

pg_statio_all_tables 12170
  relid oid *; schemaname name *; relname name *; heap_blks_read int8; heap_blks_hit int8;
  idx_blks_read int8; idx_blks_hit int8; toast_blks_read int8; toast_blks_hit int8;
  tidx_blks_read int8; tidx_blks_hit int8;
  FROM pg_statio_user_tables

pg_stat_user_indexes 12192
  relid oid indrelid; indexrelid oid *; schemaname name t.nspname; relname name t.relname;
  indexrelname name i.relname; idx_scan int8 0; last_idx_scan timestamptz; idx_tup_read int8 0;
  idx_tup_fetch int8 0;
  FROM pg_index JOIN pg_class i ON i.oid = indexrelid JOIN pg_class t ON t.oid = indrelid
  WHERE i.relkind = 'i'
)";

}  // namespace hotshard::sql
