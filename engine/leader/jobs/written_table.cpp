#include "leader/jobs/written_table.h"

#include <algorithm>

#include "advice/stored_keys.h"
#include "advice/symptoms.h"

namespace hotshard {

WriteKind kind_of_write(const RunningStatement& statement, const Table& table) {
  if (statement.tag == "COPY") return WriteKind::load;
  if (table.row_count() > 0 || table.is_scratch()) return WriteKind::change;
  const bool replaces_rows = std::ranges::any_of(
      statement.profile.outline->scanned,
      [&](const auto& scanned) { return scanned->oid == table.oid && scanned->row_count() > 0; });
  return replaces_rows ? WriteKind::rewrite : WriteKind::fill;
}

WrittenKeySurvey::WrittenKeySurvey(RunningStatement& statement, int64_t rows_before)
    : profile_(statement.profile) {
  const Table& table = *profile_.written;
  // A stream of small writes must not wait for a survey each, and nobody sees a resize's profile.
  const auto added = static_cast<double>(table.row_count() - rows_before);
  const bool is_small = added < std::max(least_skewed_rows, static_cast<double>(rows_before) / 10);
  if ((is_small && profile_.write_kind != WriteKind::load) ||
      statement.request.type == RequestType::resize || table.is_scratch() ||
      !has_skewed_key(table, statement.catalog->shard_map)) {
    return;
  }
  round_ = statement.survey({.kind = SurveyKind::statistics, .tables = {surveyed_key(table)}});
}

Poll WrittenKeySurvey::run() {
  if (!round_) return Poll::done;
  if (!round_->is_complete()) return Poll::blocked;
  profile_.written = with_key_statistics(*profile_.written, 0, round_->answers);
  round_.reset();
  return Poll::done;
}

}  // namespace hotshard
