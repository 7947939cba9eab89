#include "sql/session/databases.h"

#include "sql/parse/tokens.h"

namespace hotshard::sql {

DatabaseCommand bind_create_database(const CreatedbStmt& syntax,
                                     std::vector<std::string>& notices) {
  DatabaseCommand command{syntax.dbname};
  for (const DefElem* option : Items<DefElem>(syntax.options)) {
    if (option->arg == nullptr) continue;
    const std::string_view name = option->defname;
    const std::string value = literal_text(option->arg);
    const std::string lower = to_lower(value);
    if (name == "template") {
      command.model = value;
    } else if (name == "encoding") {
      if (lower != "utf8" && lower != "utf-8" && lower != "unicode")
        unsupported("an encoding other than UTF8", option->location);
    } else if (name == "locale" || name == "lc_collate" || name.starts_with("icu_")) {
      // Text sorts by its bytes.
      if (lower != "c" && lower != "posix" && !lower.starts_with("c."))
        unsupported("a locale other than C", option->location);
    } else {
      notices.push_back(concat("the option ", name, " has no effect here"));
    }
  }
  return command;
}

DatabaseCommand bind_drop_database(const DropdbStmt& syntax) {
  // FORCE is its only option.
  return {.name = syntax.dbname,
          .drops = true,
          .may_be_missing = syntax.missing_ok,
          .forces = syntax.options != nullptr};
}

}  // namespace hotshard::sql
