// The verifier accepts a plan that keeps a pass's promise, and names the promise that one breaks.
#include "plan/verify.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "plan/passes.h"
#include "sql/statement.h"

namespace hotshard::planning {
namespace {

class Verify : public testing::Test {
 protected:
  void SetUp() override {
    catalog = std::get<DefineCommand>(bind("CREATE TABLE t (a int, b int)").command).catalog;
  }

  BoundStatement bind(std::string_view sql) {
    return ParsedStatement(sql, settings).bind({catalog, settings});
  }

  /// As the binder leaves it, so no pass has done its work.
  std::unique_ptr<Plan> plan_of(std::string_view sql) {
    return std::move(std::get<QueryCommand>(bind(sql).command).plan);
  }

  std::string fault(Plan& plan, Pass after) {
    try {
      verify_plan(plan, after, settings);
      return "";
    } catch (const SqlError& error) {
      EXPECT_EQ(error.code, "XX000");
      return error.message.substr(error.message.find("after "));
    }
  }
  std::string fault(std::string_view sql, Pass after) { return fault(*plan_of(sql), after); }

  Settings settings;
  Catalog catalog{ShardMap::for_nodes(2)};
};

TEST_F(Verify, NamesThePassThatLeftItsWorkUndone) {
  EXPECT_EQ(fault("SELECT (SELECT max(a) FROM t)", Pass::expand_subqueries),
            "after expand_subqueries, expected no subquery");
  EXPECT_EQ(fault("SELECT 1 FROM t RIGHT JOIN t u USING (a)", Pass::expand_subqueries),
            "after expand_subqueries, expected no RIGHT JOIN");
  EXPECT_EQ(fault("SELECT a FROM t EXCEPT SELECT b FROM t", Pass::expand_subqueries),
            "after expand_subqueries, expected no INTERSECT or EXCEPT");
  EXPECT_EQ(fault("WITH w AS (SELECT a FROM t) SELECT a FROM w", Pass::inline_shared_plans),
            "after inline_shared_plans, expected no WITH query with one reader");
  EXPECT_EQ(fault("SELECT a FROM t LIMIT 1 + 1", Pass::fold_constants),
            "after fold_constants, expected only literals in Limits");
  EXPECT_EQ(fault("SELECT a FROM t", Pass::prune),
            "after prune, expected no column that nothing reads");
  EXPECT_EQ(fault("SELECT count(DISTINCT a) FROM t", Pass::lower_aggregates),
            "after lower_aggregates, expected no DISTINCT, ordered or percentile aggregate");
  EXPECT_EQ(fault("SELECT a FROM t", Pass::distribute),
            "after distribute, expected tables to be used only on the nodes");
}

TEST_F(Verify, LetsAJoinReadItsLeftSideOnlyUntilItIsDecorrelated) {
  const auto plan = plan_of("SELECT 1 FROM t, LATERAL (SELECT b FROM t u WHERE u.a = t.a) l");
  EXPECT_EQ(fault(*plan, Pass::fold_constants), "");
  EXPECT_EQ(fault(*plan, Pass::decorrelate),
            "after decorrelate, expected each column that is read to come from an input");
}

TEST_F(Verify, AcceptsAPlanOnceThePassHasRun) {
  const auto plan = plan_of("SELECT a FROM t");
  prune(*plan);
  EXPECT_EQ(fault(*plan, Pass::prune), "");
  plan->outputs[0].expression = plan->read(plan->add_column("stray", {TypeId::int4}));
  EXPECT_EQ(fault(*plan, Pass::prune),
            "after prune, expected each column that is read to come from an input");
}

}  // namespace
}  // namespace hotshard::planning
