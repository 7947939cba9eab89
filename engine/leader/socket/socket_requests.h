// The steps of PostgreSQL's protocol that run no statement, or run one in a way of their own.
#pragma once

#include "leader/running_statement.h"

namespace hotshard {

/// Carries out a `login`, `abort`, `forget` or `release`, and replies.
void serve_socket(Host& host, Session& session, const Request& request, Replies& replies);

/// As in PostgreSQL, a syntax error anywhere keeps a simple query from committing a part. Without a
/// COMMIT in it, its rollback sees to that.
void check_syntax(std::span<const StatementText> texts, const Settings& settings);

/// For Parse: tells the statement's types, and prepares it if the request has a name for it.
void describe(RunningStatement& statement, const ParsedStatement* parsed);
/// For an Execute with a row limit. A read becomes a cursor, from which `bound` then fetches. Any
/// other statement is left to run whole.
void open_portal(RunningStatement& statement, BoundStatement& bound);
/// For the next such Execute.
BoundStatement continue_portal(RunningStatement& statement);

/// Asks for the data of a COPY FROM STDIN, which it first checks. All of it arrives before the
/// statement takes the write lock, so a slow sender holds nobody up.
void ask_for_upload(RunningStatement& statement, const ParsedStatement& parsed);
/// False until the answer has come. Then the statement has its `upload`, or this fails.
bool take_upload(RunningStatement& statement);

}  // namespace hotshard
