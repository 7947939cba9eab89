// The relations of pg_catalog for what no statement can create in Hotshard.
#include "sql/catalog/relation_specs.h"

namespace hotshard::sql {

const std::string_view empty_relations = R"(
pg_aggregate 2600
  aggfnoid regproc; aggkind char; aggnumdirectargs int2; aggtransfn regproc; aggfinalfn regproc;
  aggcombinefn regproc; aggserialfn regproc; aggdeserialfn regproc; aggmtransfn regproc;
  aggminvtransfn regproc; aggmfinalfn regproc; aggfinalextra bool; aggmfinalextra bool;
  aggfinalmodify char; aggmfinalmodify char; aggsortop oid; aggtranstype oid; aggtransspace int4;
  aggmtranstype oid; aggmtransspace int4; agginitval text; aggminitval text;

pg_amop 2602
  oid oid; amopfamily oid; amoplefttype oid; amoprighttype oid; amopstrategy int2; amoppurpose char;
  amopopr oid; amopmethod oid; amopsortfamily oid;

pg_amproc 2603
  oid oid; amprocfamily oid; amproclefttype oid; amprocrighttype oid; amprocnum int2;
  amproc regproc;

pg_auth_members 1261
  oid oid; roleid oid; member oid; grantor oid; admin_option bool; inherit_option bool;
  set_option bool;

pg_available_extensions 12081
  name name; default_version text; installed_version text; comment text;

pg_cast 2605
  oid oid; castsource oid; casttarget oid; castfunc oid; castcontext char; castmethod char;

pg_conversion 2607
  oid oid; conname name; connamespace oid; conowner oid; conforencoding int4; contoencoding int4;
  conproc regproc; condefault bool;

pg_db_role_setting 2964
  setdatabase oid; setrole oid; setconfig text[];

pg_default_acl 826
  oid oid; defaclrole oid; defaclnamespace oid; defaclobjtype char; defaclacl aclitem[];

pg_event_trigger 3466
  oid oid; evtname name; evtevent name; evtowner oid; evtfoid oid; evtenabled char; evttags text[];

pg_extension 3079
  oid oid; extname name; extowner oid; extnamespace oid; extrelocatable bool; extversion text;
  extconfig oid[]; extcondition text[];

pg_foreign_data_wrapper 2328
  oid oid; fdwname name; fdwowner oid; fdwhandler oid; fdwvalidator oid; fdwacl aclitem[];
  fdwoptions text[];

pg_foreign_server 1417
  oid oid; srvname name; srvowner oid; srvfdw oid; srvtype text; srvversion text; srvacl aclitem[];
  srvoptions text[];

pg_foreign_table 3118
  ftrelid oid; ftserver oid; ftoptions text[];

pg_init_privs 3394
  objoid oid; classoid oid; objsubid int4; privtype char; initprivs aclitem[];

pg_largeobject 2613
  loid oid; pageno int4; data bytea;

pg_largeobject_metadata 2995
  oid oid; lomowner oid; lomacl aclitem[];

pg_operator 2617
  oid oid; oprname name; oprnamespace oid; oprowner oid; oprkind char; oprcanmerge bool;
  oprcanhash bool; oprleft oid; oprright oid; oprresult oid; oprcom oid; oprnegate oid;
  oprcode regproc; oprrest regproc; oprjoin regproc;

pg_opfamily 2753
  oid oid; opfmethod oid; opfname name; opfnamespace oid; opfowner oid;

pg_parameter_acl 6243
  oid oid; parname text; paracl aclitem[];

pg_policies 12018
  schemaname name; tablename name; policyname name; permissive text; roles name[]; cmd text;
  qual text; with_check text;

pg_policy 3256
  oid oid; polname name; polrelid oid; polcmd char; polpermissive bool; polroles oid[];
  polqual pg_node_tree; polwithcheck pg_node_tree;

pg_prepared_xacts 12090
  transaction xid; gid text; prepared timestamptz; owner name; database name;

pg_publication 6104
  oid oid; pubname name; pubowner oid; puballtables bool; pubinsert bool; pubupdate bool;
  pubdelete bool; pubtruncate bool; pubviaroot bool;

pg_publication_namespace 6237
  oid oid; pnpubid oid; pnnspid oid;

pg_publication_rel 6106
  oid oid; prpubid oid; prrelid oid; prqual pg_node_tree; prattrs int2vector;

pg_publication_tables 12068
  pubname name; schemaname name; tablename name; attnames name[]; rowfilter text;

pg_range 3541
  rngtypid oid; rngsubtype oid; rngmultitypid oid; rngcollation oid; rngsubopc oid;
  rngcanonical regproc; rngsubdiff regproc;

pg_replication_origin 6000
  roident oid; roname text;

pg_rules 12023
  schemaname name; tablename name; rulename name; definition text;

pg_seclabel 3596
  objoid oid; classoid oid; objsubid int4; provider text; label text;

pg_seclabels 12099
  objoid oid; classoid oid; objsubid int4; objtype text; objnamespace oid; objname text;
  provider text; label text;

pg_shdepend 1214
  dbid oid; classid oid; objid oid; objsubid int4; refclassid oid; refobjid oid; deptype char;

pg_shdescription 2396
  objoid oid; classoid oid; description text;

pg_shseclabel 3592
  objoid oid; classoid oid; provider text; label text;

pg_statistic_ext 3381
  oid oid; stxrelid oid; stxname name; stxnamespace oid; stxowner oid; stxkeys int2vector;
  stxstattarget int2; stxkind char[]; stxexprs pg_node_tree;

pg_subscription 6100
  oid oid; subdbid oid; subskiplsn text; subname name; subowner oid; subenabled bool;
  subbinary bool; substream char; subtwophasestate char; subdisableonerr bool;
  subpasswordrequired bool; subrunasowner bool; subfailover bool; subconninfo text;
  subslotname name; subsynccommit text; subpublications text[]; suborigin text;

pg_subscription_rel 6102
  srsubid oid; srrelid oid; srsubstate char; srsublsn text;

pg_transform 3576
  oid oid; trftype oid; trflang oid; trffromsql regproc; trftosql regproc;

pg_trigger 2620
  oid oid; tgrelid oid; tgparentid oid; tgname name; tgfoid oid; tgtype int2; tgenabled char;
  tgisinternal bool; tgconstrrelid oid; tgconstrindid oid; tgconstraint oid; tgdeferrable bool;
  tginitdeferred bool; tgnargs int2; tgattr int2vector; tgargs bytea; tgqual pg_node_tree;
  tgoldtable name; tgnewtable name;

pg_ts_config 3602
  oid oid; cfgname name; cfgnamespace oid; cfgowner oid; cfgparser oid;

pg_ts_config_map 3603
  mapcfg oid; maptokentype int4; mapseqno int4; mapdict oid;

pg_ts_dict 3600
  oid oid; dictname name; dictnamespace oid; dictowner oid; dicttemplate oid; dictinitoption text;

pg_ts_parser 3601
  oid oid; prsname name; prsnamespace oid; prsstart regproc; prstoken regproc; prsend regproc;
  prsheadline regproc; prslextype regproc;

pg_ts_template 3764
  oid oid; tmplname name; tmplnamespace oid; tmplinit regproc; tmpllexize regproc;

pg_user_mapping 1418
  oid oid; umuser oid; umserver oid; umoptions text[];

pg_user_mappings 12334
  umid oid; srvid oid; srvname name; umuser oid; usename name; umoptions text[];
)";

}  // namespace hotshard::sql
