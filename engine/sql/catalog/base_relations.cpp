// The relations of pg_catalog whose rows base_rows.h supplies.
#include "sql/catalog/relation_specs.h"

namespace hotshard::sql {

const std::string_view base_relations = R"(
pg_namespace 2615
  oid oid *; nspname name *; nspowner oid 10;
  nspacl aclitem[] CASE oid WHEN 2200
    THEN acldefault('n', 10) || ('=U/' || quote_ident(current_user))::aclitem END;

pg_class 1259
  oid oid *; relname name *; relnamespace oid *; reltype oid *; reloftype oid 0; relowner oid 10;
  relam oid *; relfilenode oid CASE WHEN relkind IN ('r', 'i', 'm', 'S') THEN oid ELSE 0 END;
  reltablespace oid 0; relpages int4 (bytes + 8191) / 8192; reltuples float4 *;
  relallvisible int4 0; reltoastrelid oid 0; relhasindex bool *; relisshared bool false;
  relpersistence char *; relkind char *; relnatts int2 *; relchecks int2 *;
  relhasrules bool relkind IN ('v', 'm'); relhastriggers bool *; relhassubclass bool *;
  relrowsecurity bool false; relforcerowsecurity bool false; relispopulated bool *;
  relreplident char CASE WHEN relkind IN ('r', 'p', 'm') THEN 'd' ELSE 'n' END;
  relispartition bool *; relrewrite oid 0; relfrozenxid xid '0';
  relminmxid xid '0'; relacl aclitem[]; reloptions text[]; relpartbound pg_node_tree *;
  nspname name +; visible bool +; bytes int8 +; live_rows int8 +; ancestors oid[] +;
  partition_key text +; distribution text +;

pg_attribute 1249
  attrelid oid *; attname name *; atttypid oid *; attlen int2 *; attnum int2 *; attcacheoff int4 -1;
  atttypmod int4 *; attndims int2 *; attbyval bool attlen IN (1, 2, 4, 8); attalign char *;
  attstorage char *; attcompression char ''; attnotnull bool *; atthasdef bool *;
  atthasmissing bool false; attidentity char *; attgenerated char *; attisdropped bool atttypid = 0;
  attislocal bool *; attinhcount int2 *; attcollation oid *; attstattarget int2; attacl aclitem[];
  attoptions text[]; attfdwoptions text[]; attmissingval text[]; column_type text +;
  index_text pg_node_tree +; sequence oid +; sequence_name text +;

pg_attrdef 2604
  oid oid *; adrelid oid *; adnum int2 *; adbin pg_node_tree *;

pg_type 1247
  oid oid *; typname name *; typnamespace oid *; typowner oid 10; typlen int2 *;
  typbyval bool typlen IN (1, 2, 4, 8); typtype char *; typcategory char *; typispreferred bool *;
  typisdefined bool true; typdelim char CASE WHEN oid IN (603, 1020) THEN chr(59) ELSE ',' END;
  typrelid oid *; typsubscript regproc CASE typcategory WHEN 'A' THEN 6179 ELSE 0 END;
  typelem oid *; typarray oid *;
  typinput regproc CASE WHEN typtype = 'd' THEN 2597 WHEN typtype = 'e' THEN 3506 WHEN typtype =
    'c' THEN 2290 WHEN data_type = 'ARRAY' AND oid NOT IN (22, 30) THEN 750 ELSE 0 END;
  typoutput regproc '-';
  typreceive regproc CASE WHEN data_type = 'ARRAY' AND oid NOT IN (22, 30) THEN 2400 ELSE 0 END;
  typsend regproc '-'; typmodin regproc '-'; typmodout regproc '-'; typanalyze regproc '-';
  typalign char *; typstorage char *; typnotnull bool *; typbasetype oid *; typtypmod int4 *;
  typndims int4 typtype = 'd' AND typcategory = 'A'; typcollation oid *;
  typdefaultbin pg_node_tree *; typdefault text pg_get_expr(typdefaultbin, 0); typacl aclitem[];
  nspname name +; visible bool +; shown text +; data_type text +;

pg_enum 3501
  oid oid *; enumtypid oid *; enumsortorder float4 *; enumlabel name *;

pg_constraint 2606
  oid oid *; conname name *; connamespace oid *; contype char *; condeferrable bool *;
  condeferred bool *; convalidated bool *; conrelid oid *; contypid oid *; conindid oid *;
  conparentid oid *; confrelid oid *; confupdtype char *; confdeltype char *; confmatchtype char *;
  conislocal bool *; coninhcount int2 (NOT conislocal)::int; connoinherit bool *; conkey int2[] *;
  confkey int2[] *; conpfeqop oid[]; conppeqop oid[]; conffeqop oid[]; confdelsetcols int2[] *;
  conexclop oid[]; conbin pg_node_tree *; nspname name +; definition pg_node_tree +;
  enforced bool +;

pg_index 2610
  indexrelid oid *; indrelid oid *; indnatts int2 *; indnkeyatts int2 *; indisunique bool *;
  indnullsnotdistinct bool *; indisprimary bool *; indisexclusion bool false; indimmediate bool *;
  indisclustered bool false; indisvalid bool true; indcheckxmin bool false; indisready bool true;
  indislive bool true; indisreplident bool false; indkey int2vector *; indcollation oidvector *;
  indclass oidvector *; indoption int2vector *; indexprs pg_node_tree *; indpred pg_node_tree *;
  definition pg_node_tree +;

pg_inherits 2611
  inhrelid oid *; inhparent oid *; inhseqno int4 *; inhdetachpending bool false;
  condition text +;

pg_partitioned_table 3350
  partrelid oid *; partstrat char *; partnatts int2 *; partdefid oid *; partattrs int2vector *;
  partclass oidvector *; partcollation oidvector *; partexprs pg_node_tree;

pg_sequence 2224
  seqrelid oid *; seqtypid oid *; seqstart int8 *; seqincrement int8 *; seqmax int8 *;
  seqmin int8 *; seqcache int8 *; seqcycle bool *; last_value int8 +;

pg_rewrite 2618
  oid oid *; rulename name '_RETURN'; ev_class oid *; ev_type char '1'; ev_enabled char 'O';
  is_instead bool true; ev_qual pg_node_tree '<>'; ev_action pg_node_tree *;

pg_proc 1255
  oid oid *; proname name *; pronamespace oid *; proowner oid 10; prolang oid 14;
  procost float4 100; prorows float4 proretset::int * 1000; provariadic oid *;
  prosupport regproc '-'; prokind char 'f'; prosecdef bool false; proleakproof bool false;
  proisstrict bool *; proretset bool *; provolatile char *; proparallel char 'u'; pronargs int2 *;
  pronargdefaults int2 *; prorettype oid *; proargtypes oidvector *; proallargtypes oid[] *;
  proargmodes char[] *; proargnames text[] *; proargdefaults pg_node_tree; protrftypes oid[];
  prosrc text *; probin text; prosqlbody pg_node_tree *; proconfig text[] *; proacl aclitem[];
  nspname name +; visible bool +; arguments text +; identity_arguments text +; result text +;
  definition text +; defaults text[] +;

pg_description 2609
  objoid oid *; classoid oid *; objsubid int4 *; description text *;

pg_depend 2608
  classid oid *; objid oid *; objsubid int4 0; refclassid oid *; refobjid oid *; refobjsubid int4 *;
  deptype char *;

pg_collation 3456
  oid oid *; collname name *; collnamespace oid 11; collowner oid 10; collprovider char *;
  collisdeterministic bool true; collencoding int4 -1; collcollate text *;
  collctype text collcollate; colllocale text; collicurules text; collversion text;

pg_opclass 2616
  oid oid *; opcmethod oid *; opcname name *; opcnamespace oid 11; opcowner oid 10; opcfamily oid 0;
  opcintype oid *; opcdefault bool *; opckeytype oid 0;

pg_settings 12104
  name text *; setting text *; unit text; category text; short_desc text *; extra_desc text;
  context text 'user'; vartype text; source text; min_val text; max_val text; enumvals text[];
  boot_val text; reset_val text; sourcefile text; sourceline int4; pending_restart bool false;

pg_get_keywords() 0
  word text *; catcode char *; barelabel bool; catdesc text; baredesc text;
)";

}  // namespace hotshard::sql
