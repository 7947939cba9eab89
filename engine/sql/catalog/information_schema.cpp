// The views of information_schema, over the base relations of pg_catalog.
#include "sql/catalog/relation_specs.h"

namespace hotshard::sql {

const std::string_view information_schema_relations = R"(
schemata 13492
  catalog_name name current_database(); schema_name name nspname; schema_owner name current_user;
  default_character_set_catalog name; default_character_set_schema name;
  default_character_set_name name; sql_path varchar;
  FROM pg_namespace

tables 13535
  table_catalog name current_database(); table_schema name c.nspname; table_name name c.relname;
  table_type varchar CASE WHEN relpersistence = 't' THEN 'LOCAL TEMPORARY' WHEN relkind = 'v'
    THEN 'VIEW' ELSE 'BASE TABLE' END; self_referencing_column_name name;
  reference_generation varchar; user_defined_type_catalog name; user_defined_type_schema name;
  user_defined_type_name name;
  is_insertable_into varchar CASE WHEN relkind <> 'v' THEN 'YES' ELSE 'NO' END;
  is_typed varchar 'NO'; commit_action varchar;
  $order int8 oid;
  FROM pg_class c WHERE relkind IN ('r', 'p', 'v')

views 13593
  table_catalog name current_database(); table_schema name c.nspname; table_name name c.relname;
  view_definition varchar pg_get_viewdef(oid); check_option varchar 'NONE';
  is_updatable varchar 'NO'; is_insertable_into varchar 'NO'; is_trigger_updatable varchar 'NO';
  is_trigger_deletable varchar 'NO'; is_trigger_insertable_into varchar 'NO';
  FROM pg_class c WHERE relkind = 'v'

columns 13406
  table_catalog name current_database(); table_schema name c.nspname; table_name name c.relname;
  column_name name attname; ordinal_position int4 attnum;
  column_default varchar CASE WHEN attgenerated = '' THEN pg_get_expr(adbin, 0) END;
  is_nullable varchar CASE WHEN NOT (attnotnull OR own.typnotnull) THEN 'YES' ELSE 'NO' END;
  data_type varchar t.data_type;
  character_maximum_length int4 _pg_char_max_length(t.oid, greatest(atttypmod, own.typtypmod));
  character_octet_length int4 _pg_char_octet_length(t.oid, greatest(atttypmod, own.typtypmod));
  numeric_precision int4 _pg_numeric_precision(t.oid, greatest(atttypmod, own.typtypmod));
  numeric_precision_radix int4 _pg_numeric_precision_radix(t.oid, greatest(atttypmod,
    own.typtypmod));
  numeric_scale int4 _pg_numeric_scale(t.oid, greatest(atttypmod, own.typtypmod));
  datetime_precision int4 _pg_datetime_precision(t.oid, greatest(atttypmod, own.typtypmod));
  interval_type varchar _pg_interval_type(t.oid, greatest(atttypmod, own.typtypmod));
  interval_precision int4; character_set_catalog name; character_set_schema name;
  character_set_name name; collation_catalog name; collation_schema name; collation_name name;
  domain_catalog name CASE own.typtype WHEN 'd' THEN current_database() END;
  domain_schema name CASE own.typtype WHEN 'd' THEN own.nspname END;
  domain_name name CASE own.typtype WHEN 'd' THEN own.typname END;
  udt_catalog name current_database(); udt_schema name t.nspname; udt_name name t.typname;
  scope_catalog name; scope_schema name; scope_name name; maximum_cardinality int4;
  dtd_identifier name attnum; is_self_referencing varchar 'NO';
  is_identity varchar CASE WHEN attidentity <> '' THEN 'YES' ELSE 'NO' END;
  identity_generation varchar CASE attidentity WHEN 'a' THEN 'ALWAYS' WHEN 'd' THEN 'BY DEFAULT'
    END; identity_start varchar seqstart; identity_increment varchar seqincrement;
  identity_maximum varchar seqmax; identity_minimum varchar seqmin;
  identity_cycle varchar CASE WHEN seqcycle THEN 'YES' ELSE 'NO' END;
  is_generated varchar CASE attgenerated WHEN '' THEN 'NEVER' ELSE 'ALWAYS' END;
  generation_expression varchar CASE WHEN attgenerated <> '' THEN pg_get_expr(adbin, 0) END;
  is_updatable varchar CASE WHEN relkind <> 'v' THEN 'YES' ELSE 'NO' END; column_type text *;
  $order int8 attrelid::int8 << 16 | attnum;
  FROM pg_attribute JOIN pg_class c ON c.oid = attrelid JOIN pg_type own ON own.oid = atttypid
    JOIN pg_type t ON t.oid = coalesce(nullif(own.typbasetype, 0), own.oid) LEFT JOIN pg_attrdef
    ON adrelid = attrelid AND adnum = attnum LEFT JOIN pg_sequence ON seqrelid = sequence WHERE
    relkind IN ('r', 'p', 'v') ORDER BY attrelid, attnum

sequences 13496
  sequence_catalog name current_database(); sequence_schema name nspname;
  sequence_name name relname; data_type varchar format_type(seqtypid, NULL);
  numeric_precision int4 _pg_numeric_precision(seqtypid, -1); numeric_precision_radix int4 2;
  numeric_scale int4 0; start_value varchar seqstart; minimum_value varchar seqmin;
  maximum_value varchar seqmax; increment varchar seqincrement;
  cycle_option varchar CASE WHEN seqcycle THEN 'YES' ELSE 'NO' END;
  FROM pg_sequence JOIN pg_class ON oid = seqrelid WHERE oid NOT IN (SELECT sequence FROM
    pg_attribute)

domains 13430
  domain_catalog name current_database(); domain_schema name d.nspname; domain_name name d.typname;
  data_type varchar t.data_type;
  character_maximum_length int4 _pg_char_max_length(t.oid, d.typtypmod);
  character_octet_length int4 _pg_char_octet_length(t.oid, d.typtypmod); character_set_catalog name;
  character_set_schema name; character_set_name name; collation_catalog name; collation_schema name;
  collation_name name; numeric_precision int4 _pg_numeric_precision(t.oid, d.typtypmod);
  numeric_precision_radix int4 _pg_numeric_precision_radix(t.oid, d.typtypmod);
  numeric_scale int4 _pg_numeric_scale(t.oid, d.typtypmod);
  datetime_precision int4 _pg_datetime_precision(t.oid, d.typtypmod);
  interval_type varchar _pg_interval_type(t.oid, d.typtypmod); interval_precision int4;
  domain_default varchar d.typdefault; udt_catalog name current_database();
  udt_schema name t.nspname; udt_name name t.typname; scope_catalog name; scope_schema name;
  scope_name name; maximum_cardinality int4; dtd_identifier name 1;
  FROM pg_type d JOIN pg_type t ON t.oid = d.typbasetype

table_constraints 13521
  constraint_catalog name current_database(); constraint_schema name k.nspname;
  constraint_name name conname; table_catalog name current_database(); table_schema name c.nspname;
  table_name name c.relname;
  constraint_type varchar CASE contype WHEN 'c' THEN 'CHECK' WHEN 'f' THEN 'FOREIGN KEY' WHEN
    'p' THEN 'PRIMARY KEY' ELSE 'UNIQUE' END;
  is_deferrable varchar CASE WHEN condeferrable THEN 'YES' ELSE 'NO' END;
  initially_deferred varchar CASE WHEN condeferred THEN 'YES' ELSE 'NO' END;
  enforced varchar CASE WHEN enforced THEN 'YES' ELSE 'NO' END;
  nulls_distinct varchar CASE contype WHEN 'u' THEN CASE WHEN NOT look_up('pg_index indexrelid
    indnullsnotdistinct', conindid) THEN 'YES' ELSE 'NO' END END;
  $order int8 k.oid;
  FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid WHERE contype <> 'x'

check_constraints 13371
  constraint_catalog name current_database(); constraint_schema name k.nspname;
  constraint_name name conname; check_clause varchar pg_get_expr(conbin, 0);
  FROM (SELECT DISTINCT nspname, conname, conbin FROM pg_constraint WHERE contype = 'c') k

domain_constraints 13421
  constraint_catalog name current_database(); constraint_schema name k.nspname;
  constraint_name name conname; domain_catalog name current_database();
  domain_schema name t.nspname; domain_name name typname; is_deferrable varchar 'NO';
  initially_deferred varchar 'NO';
  FROM pg_constraint k JOIN pg_type t ON t.oid = contypid

key_column_usage 13439
  constraint_catalog name current_database(); constraint_schema name k.nspname;
  constraint_name name conname; table_catalog name current_database(); table_schema name c.nspname;
  table_name name c.relname; column_name name attname; ordinal_position int4 place;
  position_in_unique_constraint int4 array_position(indkey::int2[], confkey[place]) + 1;
  $order int8 k.oid::int8 << 16 | place;
  FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid CROSS JOIN unnest(conkey) WITH
    ORDINALITY part(number, place) JOIN pg_attribute ON attrelid = conrelid AND attnum = number
    LEFT JOIN pg_index ON indexrelid = conindid AND contype = 'f' WHERE contype IN ('p', 'u', 'f')
    ORDER BY k.oid, place

constraint_column_usage 13411
  table_catalog name current_database(); table_schema name c.nspname; table_name name c.relname;
  column_name name attname; constraint_catalog name current_database();
  constraint_schema name k.nspname; constraint_name name conname;
  $order int8 k.oid::int8 << 16 | attnum;
  FROM pg_constraint k JOIN pg_class c ON c.oid = coalesce(nullif(confrelid, 0), conrelid) JOIN
    pg_attribute ON attrelid = c.oid WHERE attnum = ANY (coalesce(confkey, conkey)) ORDER BY
    k.oid, attnum

constraint_table_usage 13416
  table_catalog name current_database(); table_schema name c.nspname; table_name name c.relname;
  constraint_catalog name current_database(); constraint_schema name k.nspname;
  constraint_name name conname;
  FROM pg_constraint k JOIN pg_class c ON c.oid = coalesce(nullif(confrelid, 0), conrelid) WHERE
    contype IN ('p', 'u', 'f')

referential_constraints 13449
  constraint_catalog name current_database(); constraint_schema name k.nspname;
  constraint_name name k.conname;
  unique_constraint_catalog name CASE WHEN u.oid > 0 THEN current_database() END;
  unique_constraint_schema name u.nspname; unique_constraint_name name u.conname;
  match_option varchar CASE k.confmatchtype WHEN 'f' THEN 'FULL' ELSE 'NONE' END;
  update_rule varchar CASE k.confupdtype WHEN 'a' THEN 'NO ACTION' WHEN 'r' THEN 'RESTRICT' WHEN
    'c' THEN 'CASCADE' WHEN 'n' THEN 'SET NULL' ELSE 'SET DEFAULT' END;
  delete_rule varchar CASE k.confdeltype WHEN 'a' THEN 'NO ACTION' WHEN 'r' THEN 'RESTRICT' WHEN
    'c' THEN 'CASCADE' WHEN 'n' THEN 'SET NULL' ELSE 'SET DEFAULT' END;
  $order int8 k.oid;
  FROM pg_constraint k LEFT JOIN pg_constraint u ON u.conindid = k.conindid AND u.contype IN ('p',
    'u') WHERE k.contype = 'f'

view_table_usage 13588
  view_catalog name current_database(); view_schema name v.nspname; view_name name v.relname;
  table_catalog name current_database(); table_schema name c.nspname; table_name name c.relname;
  FROM pg_rewrite r JOIN pg_class v ON v.oid = ev_class JOIN pg_depend ON objid = r.oid AND
    deptype = 'n' JOIN pg_class c ON c.oid = refobjid WHERE v.relkind = 'v' AND c.relkind IN ('r',
    'p', 'v')

routines 13487
  specific_catalog name current_database(); specific_schema name p.nspname;
  specific_name name proname || '_' || p.oid; routine_catalog name current_database();
  routine_schema name p.nspname; routine_name name proname; routine_type varchar 'FUNCTION';
  module_catalog name; module_schema name; module_name name; udt_catalog name; udt_schema name;
  udt_name name; data_type varchar t.data_type; character_maximum_length int4;
  character_octet_length int4; character_set_catalog name; character_set_schema name;
  character_set_name name; collation_catalog name; collation_schema name; collation_name name;
  numeric_precision int4; numeric_precision_radix int4; numeric_scale int4; datetime_precision int4;
  interval_type varchar; interval_precision int4; type_udt_catalog name current_database();
  type_udt_schema name t.nspname; type_udt_name name typname; scope_catalog name; scope_schema name;
  scope_name name; maximum_cardinality int4; dtd_identifier name 0; routine_body varchar 'SQL';
  routine_definition varchar prosrc; external_name varchar; external_language varchar 'SQL';
  parameter_style varchar 'GENERAL';
  is_deterministic varchar CASE WHEN provolatile = 'i' THEN 'YES' ELSE 'NO' END;
  sql_data_access varchar 'MODIFIES';
  is_null_call varchar CASE WHEN proisstrict THEN 'YES' ELSE 'NO' END; sql_path varchar;
  schema_level_routine varchar 'YES'; max_dynamic_result_sets int4 0; is_user_defined_cast varchar;
  is_implicitly_invocable varchar; security_type varchar 'INVOKER'; to_sql_specific_catalog name;
  to_sql_specific_schema name; to_sql_specific_name name; as_locator varchar 'NO';
  created timestamptz; last_altered timestamptz; new_savepoint_level varchar;
  is_udt_dependent varchar 'NO'; result_cast_from_data_type varchar; result_cast_as_locator varchar;
  result_cast_char_max_length int4; result_cast_char_octet_length int4;
  result_cast_char_set_catalog name; result_cast_char_set_schema name;
  result_cast_char_set_name name; result_cast_collation_catalog name;
  result_cast_collation_schema name; result_cast_collation_name name;
  result_cast_numeric_precision int4; result_cast_numeric_precision_radix int4;
  result_cast_numeric_scale int4; result_cast_datetime_precision int4;
  result_cast_interval_type varchar; result_cast_interval_precision int4;
  result_cast_type_udt_catalog name; result_cast_type_udt_schema name;
  result_cast_type_udt_name name; result_cast_scope_catalog name; result_cast_scope_schema name;
  result_cast_scope_name name; result_cast_maximum_cardinality int4;
  result_cast_dtd_identifier name;
  FROM pg_proc p JOIN pg_type t ON t.oid = prorettype

parameters 13444
  specific_catalog name current_database(); specific_schema name p.nspname;
  specific_name name proname || '_' || p.oid; ordinal_position int4 place;
  parameter_mode varchar CASE proargmodes[place] WHEN 'o' THEN 'OUT' WHEN 't' THEN 'OUT' WHEN
    'b' THEN 'INOUT' ELSE 'IN' END; is_result varchar 'NO'; as_locator varchar 'NO';
  parameter_name name nullif(proargnames[place], ''); data_type varchar t.data_type;
  character_maximum_length int4; character_octet_length int4; character_set_catalog name;
  character_set_schema name; character_set_name name; collation_catalog name; collation_schema name;
  collation_name name; numeric_precision int4; numeric_precision_radix int4; numeric_scale int4;
  datetime_precision int4; interval_type varchar; interval_precision int4;
  udt_catalog name current_database(); udt_schema name t.nspname; udt_name name typname;
  scope_catalog name; scope_schema name; scope_name name; maximum_cardinality int4;
  dtd_identifier name place; parameter_default varchar nullif(defaults[place], '');
  FROM pg_proc p CROSS JOIN unnest(coalesce(proallargtypes, proargtypes::oid[])) WITH ORDINALITY
    a(type, place) JOIN pg_type t ON t.oid = type

table_privileges 13526
  grantor name current_user; grantee name current_user; table_catalog name current_database();
  table_schema name c.nspname; table_name name c.relname; privilege_type varchar *;
  is_grantable varchar 'YES';
  with_hierarchy varchar CASE WHEN privilege_type = 'SELECT' THEN 'YES' ELSE 'NO' END;
  FROM pg_class c, unnest('{INSERT,SELECT,UPDATE,DELETE,TRUNCATE,REFERENCES,TRIGGER}'::text[])
    privilege_type WHERE relkind IN ('r', 'p', 'v')

role_table_grants 13531
  grantor name *; grantee name *; table_catalog name *; table_schema name *; table_name name *;
  privilege_type varchar *; is_grantable varchar *; with_hierarchy varchar *;
  FROM information_schema.table_privileges

column_privileges 13396
  grantor name current_user; grantee name current_user; table_catalog name current_database();
  table_schema name c.nspname; table_name name c.relname; column_name name attname;
  privilege_type varchar *; is_grantable varchar 'YES';
  FROM pg_class c JOIN pg_attribute ON attrelid = c.oid,
    unnest('{INSERT,SELECT,UPDATE,REFERENCES}'::text[]) privilege_type WHERE relkind IN ('r', 'p',
    'v') AND NOT attisdropped

triggers 13550
  trigger_catalog name; trigger_schema name; trigger_name name; event_manipulation varchar;
  event_object_catalog name; event_object_schema name; event_object_table name; action_order int4;
  action_condition varchar; action_statement varchar; action_orientation varchar;
  action_timing varchar; action_reference_old_table name; action_reference_new_table name;
  action_reference_old_row name; action_reference_new_row name; created timestamptz;
)";

}  // namespace hotshard::sql
