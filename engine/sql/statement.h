// SQL text in, and out the command that the leader has to carry out.
// Nothing here changes any state, so a statement that fails later leaves no trace.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/settings.h"
#include "copy/options.h"
#include "plan/plan.h"

namespace hotshard {

struct PreparedStatement;
/// A session's, by name.
using PreparedStatements = std::map<std::string, std::shared_ptr<const PreparedStatement>>;

/// One statement of a script, without its semicolon and the comments before it.
struct StatementText {
  std::string_view sql;
  uint32_t offset = 0;  ///< in bytes; positions in errors and plans are relative to `sql`
  std::optional<std::string_view> inline_data{};  ///< the lines after COPY … FROM stdin
};

/// Never fails: text that cannot be split ends up in the last statement, which fails when bound.
std::vector<StatementText> split_script(std::string_view script);

/// A `$n` as the client sent it.
struct Parameter {
  std::optional<std::string> text;  ///< none for NULL
  /// The type that it has where the SQL implies none. `unknown` is then text.
  TypeId type = TypeId::unknown;
  std::optional<std::string> json{};  ///< of an array: its text where the SQL implies JSON
  uint32_t declared_oid = 0;          ///< of the type that it has whatever the SQL implies

  /// What is read as a value of that type. Null for NULL.
  [[nodiscard]] const std::string* text_for(Type wanted) const;
};

class PinnedLiterals;

struct BindContext {
  const Catalog& catalog;
  const Settings& settings;
  std::span<const Parameter> parameters{};
  bool has_literal_arguments = false;  ///< the parameters are those of an Execution
  /// Holds the session's temporary tables and views. It need not be in Catalog::schemas.
  std::string_view temporary_schema{};
  int64_t transaction_time = 0;  ///< a timestamptz
  int64_t statement_time = 0;
  /// What statements have called the database before a schema. The first to do so sets it.
  std::string* database_alias = nullptr;
  /// Collects the names, without their schemas, that were looked for in the catalog.
  std::set<std::string>* sought_names = nullptr;
  /// Collects the literals whose value depends on the time or on the session's time settings.
  PinnedLiterals* pinned_literals = nullptr;
  /// As PlannerContext::fold, for a definition that keeps the value of an expression.
  std::function<std::vector<std::optional<Value>>(const Expressions&,
                                                  std::span<const ExpressionId>)>
      fold{};
  /// The supplied cells of one of sql/session/session_relations.cpp, as text, row by row.
  std::function<std::vector<std::optional<std::string>>(std::string_view relation)> session_rows{};
};

struct ExplainOptions {
  bool analyze = false;
  bool verbose = false;
  bool json = false;
  bool wasm = false;
};

struct CopyFromCommand {
  std::string path;
  std::vector<CopyOption> options;
  QualifiedName name;
  /// The table to load. Null when `name` is missing and is to be inferred from the file.
  std::shared_ptr<const Table> table;
  std::vector<uint32_t> columns;  ///< the file's, as indexes into table->columns; others get NULL
  bool has_column_list = false;
  /// The columns left out have defaults. `table` is then an empty one that no catalog holds: load
  /// it, and run bind_staged_insert.
  bool staged = false;
  bool reads_stdin = false;  ///< the statement's inline data or an upload, in place of `path`
  bool is_binary = false;    ///< the client turns PostgreSQL's binary format into text
};

struct SetCommand {
  std::string name;                  ///< "all" for RESET ALL
  std::optional<std::string> value;  ///< none restores the default; a list is joined by ", "
  bool local = false;
  bool answers = false;  ///< with the new value, as set_config does
};

struct ShowCommand {
  std::string name;  ///< "all" for SHOW ALL
};

struct TransactionCommand {
  enum class Kind : uint8_t {
    begin,
    commit,
    rollback,
    save,
    release,
    rollback_to,
    set_modes,
    set_default_modes
  };
  Kind kind = Kind::begin;
  std::string savepoint{};
  std::vector<SetCommand> modes{};  ///< such as READ ONLY, as the settings that hold them
};

/// What is left of LOCK TABLE once its LockRequest has been granted.
struct LockCommand {
  std::vector<QualifiedName> guarded;  ///< the tables that no other session may write
};

/// What LOCK TABLE asks of the write lock.
enum class LockRequest : uint8_t { none, in_turn, at_once };

struct SetConstraintsCommand {
  std::vector<ConstraintId> constraints;  ///< empty for ALL
  bool defers = false;
};

struct AnalyzeCommand {
  std::vector<QualifiedName> tables;  ///< all of them, when the statement names none
};

struct CreateResourceGroupCommand {
  std::string name;
  int64_t percent = 0;
};

/// CALL kill_node and its kin.
struct FaultCommand {
  enum class Kind : uint8_t { kill, wipe, restart, isolate, heal, slow };
  Kind kind = Kind::heal;
  int64_t node = 0;
  double factor = 1;  ///< of `slow`
};

/// PREPARE, or with no statement DEALLOCATE.
struct PrepareCommand {
  std::string name;  ///< empty for DEALLOCATE ALL
  std::shared_ptr<const PreparedStatement> statement{};
};

/// When a recursion may stop short of its end, as its readers have all that they will take.
struct EarlyEnd {
  std::vector<uint32_t> probes{};  ///< subqueries, each of which then gives a row
  int64_t rows_wanted = 0;         ///< the most that one reader takes, where that is known
};

struct WriteDuties;  // in sql/constraint/duties.h

/// A query that runs before the statement's own. It shares that plan's expressions and WITH
/// queries, and its operators are kept among the subqueries.
struct Prelude {
  enum class Kind : uint8_t {
    fill,    ///< writes to a scratch table
    repeat,  ///< the same, again and again until it adds no row
    write,   ///< writes to a table of the catalog
  };
  Kind kind = Kind::fill;
  uint32_t subquery = 0;
  std::vector<Output> outputs;
  ExpressionId round = 0;    ///< of `repeat`: a parameter that counts its runs from 1
  bool is_distinct = false;  ///< of `repeat`: it adds only rows that the table lacks
  /// Neighbours that have one take their rounds in turn, since one probe may read them all.
  std::optional<EarlyEnd> early_end{};
  bool counts_rows = false;  ///< as those that the statement affected
  std::shared_ptr<const WriteDuties> duties{};
};

// Where a query's rows go.
struct ToClient {};

/// The plan's root is a Write, whose record is to be added to this table.
struct ToTable {
  QualifiedName name;
  bool counts_rows = true;                      ///< false where it only moves rows that were there
  std::shared_ptr<const WriteDuties> duties{};  ///< null where no constraint is to be checked
};

struct ToFile {
  std::optional<std::string> path;  ///< none for STDOUT
  std::vector<CopyOption> options;
  bool is_binary = false;  ///< the client makes PostgreSQL's binary format of the rows
};

using Destination = std::variant<ToClient, ToTable, ToFile>;

/// SELECT, INSERT, UPDATE, DELETE and COPY TO.
struct QueryCommand {
  std::unique_ptr<Plan> plan;  ///< logical
  Destination destination;
  std::vector<Prelude> preludes{};
  std::optional<double> seed{};  ///< setseed's argument: reseed the session before the plan runs
  std::vector<QualifiedName> locked{};  ///< by FOR UPDATE or FOR SHARE
  LockRequest lock = LockRequest::none;
  /// It is the whole statement, and its plan comes of the text, the catalog, the settings and its
  /// inputs alone.
  bool is_cacheable = false;
};

enum class Scrolling : uint8_t { unstated, never, always };

struct DeclareCommand {
  std::string name;
  QueryCommand query;
  Scrolling scrolling = Scrolling::unstated;
  bool outlasts_transaction = false;
};

/// FETCH and MOVE.
struct FetchCommand {
  enum class Direction : uint8_t { forward, backward, absolute, relative };
  std::string name;
  Direction direction = Direction::forward;
  int64_t count = 1;  ///< INT64_MAX for ALL
  bool only_moves = false;
};

struct CloseCommand {
  std::optional<std::string> name;  ///< none for ALL
};

struct DiscardCommand {
  enum class Kind : uint8_t { all, plans, sequences, temporary };
  Kind kind = Kind::all;
};

/// CREATE and DROP DATABASE. The server has the databases' names, and carries it out.
struct DatabaseCommand {
  std::string name;
  bool drops = false;
  std::string model{};  ///< TEMPLATE
  bool may_be_missing = false;
  bool forces = false;
};

/// CREATE, ALTER, DROP and TRUNCATE.
struct DefineCommand {
  Catalog catalog;  ///< replaces the context's when the statement succeeds
  /// Writes the rows of a table that is new or rewritten. It may scan a table that `catalog` no
  /// longer holds, so keep the old catalog until it ends.
  std::optional<QueryCommand> fill{};
  std::vector<ConstraintId> to_validate{};  ///< against all the rows that their tables then have
  /// Like `fill`, for further tables. They run before it, in order.
  std::vector<QueryCommand> earlier_fills{};
};

/// Only with `analyze` is the query run and the catalog replaced.
struct ExplainCommand {
  ExplainOptions options;
  QueryCommand query;
  std::optional<Catalog> catalog{};  ///< where the query is a DefineCommand's `fill`
};

/// The notices are all that comes of the statement.
struct NoCommand {};

using Command =
    std::variant<NoCommand, QueryCommand, DefineCommand, ExplainCommand, CopyFromCommand,
                 SetCommand, ShowCommand, TransactionCommand, LockCommand, AnalyzeCommand,
                 CreateResourceGroupCommand, SetConstraintsCommand, PrepareCommand, FaultCommand,
                 DeclareCommand, FetchCommand, CloseCommand, DiscardCommand, DatabaseCommand>;

struct BoundStatement {
  std::string tag;  ///< "SELECT", "INSERT", "CREATE TABLE", with no count
  std::vector<std::string> notices{};
  Command command{};
};

/// A statement that was bound without its parameters' values.
struct Description {
  std::vector<Type> parameters;
  Command command;  ///< only for the rows that it would give
};

/// An EXECUTE whose arguments are all plain literals, as its prepared text and parameters for it.
struct Execution {
  std::shared_ptr<const PreparedStatement> prepared;
  std::vector<Parameter> parameters;
};

/// Null for a command that has no plan.
const QueryCommand* query_of(const Command& command);
/// Whether carrying it out changes the catalog or a table's rows.
bool writes(const Command& command);

/// A statement's syntax tree. No catalog has been read yet, so the leader can first take the write
/// lock, and then bind against the catalog that the last writer left.
class ParsedStatement {
 public:
  /// The text must outlast it.
  ParsedStatement(std::string_view sql, const Settings& settings,
                  const PreparedStatements* prepared = nullptr);
  ~ParsedStatement();

  /// True of every statement that binds to a command that `writes`.
  [[nodiscard]] bool may_write() const;
  [[nodiscard]] LockRequest lock_request() const;
  /// Nothing unless it is COMMIT or ROLLBACK, to a savepoint too.
  [[nodiscard]] std::optional<TransactionCommand::Kind> ending() const;
  [[nodiscard]] bool copies_from_client() const;
  [[nodiscard]] std::optional<Execution> execution() const;
  [[nodiscard]] BoundStatement bind(const BindContext& context) const;
  /// The context's parameters only declare types, and may be too few.
  [[nodiscard]] Description describe(BindContext context, std::string_view text) const;

 private:
  struct Syntax;

  std::string tag_;
  std::unique_ptr<Syntax> syntax_;  ///< null for a statement that is skipped
  std::string skip_notice_;
};

/// Ends a staged COPY: inserts the rows of the `loaded` table into `target`, with its defaults.
QueryCommand bind_staged_insert(std::shared_ptr<const Table> loaded, const QualifiedName& target,
                                const BindContext& context);

/// Writes every row of `from` into `to`, an empty table with the same columns.
std::unique_ptr<Plan> plan_rewrite(std::shared_ptr<const Table> from,
                                   std::shared_ptr<const Table> to);

}  // namespace hotshard
