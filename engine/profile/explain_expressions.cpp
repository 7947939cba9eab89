#include "profile/explain_expressions.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/overloaded.h"
#include "base/text.h"
#include "profile/outline.h"

namespace hotshard {
namespace {

/// A node of at most this many parts is written out wherever it is used.
constexpr double max_repeated_size = 8;
/// A longer text gets a name even if it is used once.
constexpr size_t max_text_length = 400;
constexpr size_t max_label_length = 70;
constexpr size_t max_listed_values = 20;

constexpr std::array<std::string_view, 17> aggregate_names{
    "count",      "count",   "sum",     "sum",        "sum",    "sum_of_squares",
    "bit_and",    "bit_or",  "bit_xor", "min",        "max",    "deviations",
    "deviations", "numbers", "first",   "string_agg", "collect"};
constexpr std::array<std::string_view, 11> window_names{
    "row_number", "rank", "dense_rank",  "percent_rank", "cume_dist", "ntile",
    "lag",        "lead", "first_value", "last_value",   "nth_value"};
/// By ExpressionKind, from `equal` on.
constexpr std::array<std::string_view, 15> kind_names{
    "=",   "<>",      "<",    "<=",       ">",  ">=",      "IS NOT DISTINCT FROM", "AND", "OR",
    "NOT", "IS NULL", "CASE", "COALESCE", "IN", "subquery"};

void collect_roots(const PlanOperator& op, std::vector<ExpressionId>& roots) {
  // The cells of a VALUES list are data.
  if (!std::holds_alternative<Values>(op.details)) {
    for (const ExpressionId id : expressions_of(op)) roots.push_back(id);
  }
  for (const PlanPointer& input : op.inputs) collect_roots(*input, roots);
}

std::vector<ExpressionId> roots_of(const Plan& plan) {
  std::vector<ExpressionId> roots;
  for (const Output& output : plan.outputs) roots.push_back(output.expression);
  collect_roots(*plan.root, roots);
  for (const SharedPlan& shared : plan.shared) {
    roots.insert(roots.end(), shared.outputs.begin(), shared.outputs.end());
    collect_roots(*shared.root, roots);
  }
  return roots;
}

std::vector<uint32_t> count_uses(const Plan& plan, const std::vector<ExpressionId>& roots) {
  std::vector<uint32_t> uses(plan.expressions.size());
  for (const ExpressionId id : roots) ++uses[id];
  for (const ExpressionId id : plan.expressions.reachable(roots)) {
    for (const ExpressionId argument : plan.expressions[id].arguments) ++uses[argument];
  }
  return uses;
}

size_t count_scans(const PlanOperator& op) {
  size_t scans = std::holds_alternative<Scan>(op.details) ? 1 : 0;
  for (const PlanPointer& input : op.inputs) scans += count_scans(*input);
  return scans;
}

std::string literal_text(const Expression& node) {
  if (is_null(node.value)) return "NULL";
  if (node.type.id == TypeId::boolean)
    return std::get<int64_t>(node.value.peek()) != 0 ? "true" : "false";
  const std::string text = format_value(node.value.peek(), node.type);
  if (node.type.id == TypeId::unknown || is_number(node.type.id)) return text;
  std::string quoted = "'";
  for (const char c : text) {
    const bool starts_character = (static_cast<uint8_t>(c) & 0xC0U) != 0x80;
    if (quoted.size() > max_label_length && starts_character) return quoted + "...'";
    quoted += c == '\n' ? ' ' : c;
    if (c == '\'') quoted += c;
  }
  return quoted + '\'';
}

/// What a node does, without its arguments.
std::string own_label(const Expression& node) {
  switch (node.kind) {
    case ExpressionKind::constant:
    case ExpressionKind::parameter: return literal_text(node);
    case ExpressionKind::call: return std::string(node.function->name);
    case ExpressionKind::cast: return concat("::", type_name(node.type));
    default:
      return std::string(
          kind_names[static_cast<size_t>(node.kind) - static_cast<size_t>(ExpressionKind::equal)]);
  }
}

}  // namespace

ExpressionPrinter::ExpressionPrinter(const Plan& plan)
    : plan_(plan),
      uses_(count_uses(plan, roots_of(plan))),
      columns_(plan.columns.size()),
      texts_(plan.expressions.size()) {
  const bool qualifies = count_scans(*plan.root) > 1 || !plan.shared.empty();
  for (const SharedPlan& shared : plan.shared) name_columns(*shared.root, qualifies);
  name_columns(*plan.root, qualifies);
  printed_.clear();
}

/// A computed column is written as its definition, where that is short.
void ExpressionPrinter::name_column(ColumnId column, std::span<const ExpressionId> sources,
                                    std::string text) {
  const bool is_short = !text.empty() && text.size() <= max_label_length &&
                        std::all_of(sources.begin(), sources.end(), [&](ExpressionId id) {
                          return plan_.expressions[id].tree_size <= max_repeated_size;
                        });
  const std::string& name = plan_.columns[column].name;
  columns_[column] = is_short                             ? std::move(text)
                     : name.empty() || name == "?column?" ? concat("column", column)
                                                          : name;
}

void ExpressionPrinter::name_columns(const PlanOperator& op, bool qualifies) {
  for (const PlanPointer& input : op.inputs) name_columns(*input, qualifies);
  const auto by_name = [&](ColumnId column) { name_column(column, {}, {}); };
  const auto by_definition = [&](const Definition& each) {
    name_column(each.column, {&each.expression, 1}, text(each.expression));
  };
  const auto by_call = [&](const auto& each) {
    name_column(each.column, each.arguments, call(each));
  };
  std::visit(
      Overloaded{
          [&](const Scan& scan) {
            const std::string& table = scan.alias.empty() ? scan.table->name.name : scan.alias;
            for (const ScanColumn& each : scan.columns) {
              const std::string& name = each.source >= 0 ? scan.table->columns[each.source].name
                                                         : plan_.columns[each.column].name;
              columns_[each.column] = qualifies ? concat(table, '.', name) : name;
            }
          },
          [&](const Project& project) {
            for (const Definition& each : project.columns) by_definition(each);
          },
          [&](const Aggregate& aggregate) {
            for (const Definition& each : aggregate.keys) by_definition(each);
            for (const AggregateCall& each : aggregate.calls) by_call(each);
          },
          [&](const Window& window) {
            for (const WindowCall& each : window.calls) by_call(each);
          },
          [&](const Series& series) {
            by_name(series.column);
            for (const Definition& each : series.elements) by_name(each.column);
          },
          [&](const Write& write) { by_name(write.count); },
          [&](const Join& join) {
            if (join.kind == JoinKind::mark) by_name(join.mark);
          },
          [&](const auto& other) {
            if constexpr (requires { other.columns; }) {
              for (const ColumnId each : other.columns) by_name(each);
            }
          },
      },
      op.details);
}

std::string ExpressionPrinter::compose(const Expression& node) const {
  if (node.kind == ExpressionKind::column) return columns_[node.index];
  const std::string label = own_label(node);
  const auto argument = [&](size_t i) -> const std::string& { return texts_[node.arguments[i]]; };
  const auto joined = [&](size_t first, size_t end, std::string_view separator) {
    std::string all;
    for (size_t i = first; i < end; ++i) all += concat(i > first ? separator : "", argument(i));
    return all;
  };
  const size_t count = node.arguments.size();
  switch (node.kind) {
    case ExpressionKind::constant:
    case ExpressionKind::parameter: return label;
    case ExpressionKind::cast: return argument(0) + label;
    case ExpressionKind::logical_not: return concat("(NOT ", argument(0), ')');
    case ExpressionKind::is_null: return concat('(', argument(0), " IS NULL)");
    case ExpressionKind::in_list: {
      const size_t end = std::min(count, max_listed_values + 1);
      return concat('(', argument(0), " IN (", joined(1, end, ", "),
                    end < count ? concat(", and ", count - end, " more") : "", "))");
    }
    case ExpressionKind::case_when: {
      std::string all = "CASE";
      for (size_t i = 0; i + 1 < count; i += 2)
        all += concat(" WHEN ", argument(i), " THEN ", argument(i + 1));
      return concat(all, " ELSE ", argument(count - 1), " END");
    }
    case ExpressionKind::coalesce:
    case ExpressionKind::call:
      if (std::isalpha(label[0]) != 0 || label[0] == '$')
        return concat(label, '(', joined(0, count, ", "), ')');
      if (count == 1) return concat('(', label, ' ', argument(0), ')');
      [[fallthrough]];
    default: return concat('(', joined(0, count, concat(' ', label, ' ')), ')');
  }
}

std::string ExpressionPrinter::text(ExpressionId root) {
  printed_.push_back(root);
  std::vector<ExpressionId> pending{root};
  while (!pending.empty()) {
    const ExpressionId id = pending.back();
    const Expression& node = plan_.expressions[id];
    const size_t waiting = pending.size();
    for (const ExpressionId argument : node.arguments) {
      if (texts_[argument].empty()) pending.push_back(argument);
    }
    if (pending.size() > waiting) continue;
    pending.pop_back();
    if (!texts_[id].empty()) continue;
    texts_[id] = compose(node);
    if (texts_[id].empty()) texts_[id] = "?";
    if (node.tree_size > max_repeated_size &&
        (uses_[id] > 1 || texts_[id].size() > max_text_length)) {
      const std::string name =
          concat(node.alias.empty() ? "e" : node.alias, '#', named_.size() + 1);
      named_[id] = std::exchange(texts_[id], name);
    }
  }
  return texts_[root];
}

std::string ExpressionPrinter::list(std::span<const ExpressionId> ids, std::string_view separator) {
  std::string all;
  for (const ExpressionId id : ids) all += concat(all.empty() ? "" : separator, text(id));
  return all;
}

std::string ExpressionPrinter::sort_keys(const std::vector<SortKey>& keys) {
  std::string all;
  for (const SortKey& key : keys) {
    all += concat(all.empty() ? "" : ", ", text(key.expression), key.descending ? " DESC" : "");
    if (key.nulls_first != key.descending) all += key.nulls_first ? " NULLS FIRST" : " NULLS LAST";
  }
  return all;
}

std::string ExpressionPrinter::call(const AggregateCall& call) {
  if (call.combines) return text(call.arguments[0]);
  return concat(aggregate_names[static_cast<size_t>(call.kind)], '(',
                call.arguments.empty() ? "*" : list(call.arguments), ')',
                call.filter ? concat(" FILTER (WHERE ", text(*call.filter), ')') : "");
}

std::string ExpressionPrinter::call(const WindowCall& window) {
  if (window.kind == WindowKind::aggregate) return call(window.aggregate) + " OVER w";
  return concat(window_names[static_cast<size_t>(window.kind)], '(', list(window.arguments), ')');
}

std::vector<std::string> ExpressionPrinter::definitions() const {
  std::vector<std::string> lines;
  for (const ExpressionId id : plan_.expressions.reachable(printed_)) {
    const auto found = named_.find(id);
    if (found != named_.end()) lines.push_back(concat(texts_[id], " = ", found->second));
  }
  return lines;
}

ExpressionListing describe_expressions(const Plan& plan) {
  std::vector<ExpressionId> roots = roots_of(plan);
  const std::vector<uint32_t> uses = count_uses(plan, roots);
  const std::vector<ExpressionId> ids = plan.expressions.reachable(roots);
  const ExpressionPrinter printer(plan);
  ExpressionListing listing;
  for (const ExpressionId id : ids) {
    const Expression& node = plan.expressions[id];
    const bool is_column = node.kind == ExpressionKind::column;
    ExpressionDescription description{is_column ? printer.column(node.index) : own_label(node),
                                      type_name(node.type),
                                      {},
                                      uses[id],
                                      node.alias,
                                      node.position};
    for (const ExpressionId argument : node.arguments) {
      description.arguments.push_back(std::lower_bound(ids.begin(), ids.end(), argument) -
                                      ids.begin());
    }
    listing.nodes.push_back(std::move(description));
  }
  for (const ExpressionId root : roots) {
    listing.tree_nodes = std::min(listing.tree_nodes + plan.expressions[root].tree_size, 1e308);
  }
  return listing;
}

}  // namespace hotshard
