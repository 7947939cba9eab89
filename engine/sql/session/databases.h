// CREATE DATABASE and DROP DATABASE, which only a server's sessions carry out.
#pragma once

#include "sql/binder.h"

namespace hotshard::sql {

DatabaseCommand bind_create_database(const CreatedbStmt& syntax, std::vector<std::string>& notices);
DatabaseCommand bind_drop_database(const DropdbStmt& syntax);

}  // namespace hotshard::sql
