// SQL text in, and out what the leader has to do: a changed catalog, a plan to run, or a command.
// Nothing here changes any state, so a statement that fails later leaves no trace.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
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

/// One statement of a script, without its semicolon and the comments before it.
struct StatementText {
  std::string_view sql;
  uint32_t offset = 0;  ///< in bytes; positions in errors and plans are relative to `sql`
};

/// Never fails: text that cannot be split ends up in the last statement, which fails when bound.
std::vector<StatementText> split_script(std::string_view script);

/// From the words alone, so that the leader can take the writer's lock before it binds.
bool statement_writes(std::string_view sql);
/// COMMIT, ROLLBACK and their synonyms: all that a failed transaction accepts.
bool statement_ends_transaction(std::string_view sql);

/// A `$n` as the client sent it.
struct Parameter {
  std::optional<std::string> text;  ///< none for NULL
  /// The type that it has where the SQL implies none. `unknown` is then text.
  TypeId type = TypeId::unknown;
};

struct BindContext {
  const Catalog& catalog;
  const Settings& settings;
  std::span<const Parameter> parameters{};
  /// Holds the session's temporary tables and views. It need not be in Catalog::schemas.
  std::string_view temporary_schema{};
  int64_t transaction_time = 0;  ///< a timestamptz
  int64_t statement_time = 0;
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
};

/// The rows are the statement's plan's.
struct CopyToCommand {
  std::optional<std::string> path;  ///< none for STDOUT
  std::vector<CopyOption> options;
};

struct SetCommand {
  std::string name;                  ///< "all" for RESET ALL
  std::optional<std::string> value;  ///< none restores the default; a list is joined by ", "
  bool local = false;
};

struct ShowCommand {
  std::string name;  ///< "all" for SHOW ALL
};

struct TransactionCommand {
  enum class Kind : uint8_t { begin, commit, rollback, save, release, rollback_to };
  Kind kind = Kind::begin;
  bool read_only = false;
  std::string savepoint{};
};

struct AnalyzeCommand {
  std::vector<QualifiedName> tables;  ///< all of them, when the statement names none
};

struct CreateResourceGroupCommand {
  std::string name;
  int64_t percent = 0;
};

using Command =
    std::variant<std::monostate, CopyFromCommand, CopyToCommand, SetCommand, ShowCommand,
                 TransactionCommand, AnalyzeCommand, CreateResourceGroupCommand>;

/// A query that runs before the statement's own. It shares that plan's expressions and WITH
/// queries, and its operators are kept among the subqueries.
struct Prelude {
  enum class Kind : uint8_t {
    fill,    ///< writes to a scratch table
    repeat,  ///< the same, again and again until it adds no row
    answer,  ///< gives the client's rows
  };
  Kind kind = Kind::fill;
  uint32_t subquery = 0;
  std::vector<Output> outputs;
  ExpressionId round = 0;  ///< of `repeat`: a parameter that counts its runs from 1
};

struct BoundStatement {
  std::string tag;  ///< "SELECT", "INSERT", "CREATE TABLE", with no count
  std::vector<std::string> notices{};
  /// Replaces the context's catalog when the statement succeeds.
  std::optional<Catalog> catalog{};
  /// Logical. It may scan a table that `catalog` no longer holds, so keep the old one until it
  /// ends.
  std::unique_ptr<Plan> plan{};
  /// The plan's root is a Write, whose record is to be added to this table of the new catalog.
  std::optional<QualifiedName> written_table{};
  /// The write only moves rows that were there, so the client is told no count.
  bool rewrites_table = false;
  /// Without `analyze`, neither the plan is run nor `catalog` used.
  std::optional<ExplainOptions> explain{};
  /// The same text, catalog and settings give the same plan: it reads no parameter, time or view
  /// that the leader fills in.
  bool cacheable = false;
  std::optional<double> seed{};  ///< setseed's argument: reseed the session before the plan runs
  Command command{};
  std::vector<Prelude> preludes{};
};

BoundStatement bind_statement(std::string_view sql, const BindContext& context);

/// Ends a staged COPY: inserts the rows of the `loaded` table into `target`, with its defaults.
BoundStatement bind_staged_insert(std::shared_ptr<const Table> loaded, const QualifiedName& target,
                                  const BindContext& context);

/// Writes every row of `from` into `to`, an empty table with the same columns.
std::unique_ptr<Plan> plan_rewrite(std::shared_ptr<const Table> from,
                                   std::shared_ptr<const Table> to);

}  // namespace hotshard
