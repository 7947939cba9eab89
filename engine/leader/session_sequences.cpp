#include "leader/session_sequences.h"

#include "catalog/objects.h"
#include "sql/objects/object_names.h"

namespace hotshard {
namespace {

class SessionSequences final : public SequenceAccess {
 public:
  explicit SessionSequences(RunningStatement& statement)
      : statement_(statement), session_(statement.session) {}

  int64_t draw(int64_t oid) override {
    const int64_t value = to_change(oid, "nextval").draw();
    session_.last_sequence = oid;
    return session_.current_values[oid] = value;
  }

  void set(int64_t oid, int64_t value, bool is_called) override {
    to_change(oid, "setval").set(value, is_called);
    if (is_called) session_.current_values[oid] = value;
  }

  int64_t current(int64_t oid) override {
    const Sequence& sequence = find(oid);
    const auto value = session_.current_values.find(oid);
    if (value == session_.current_values.end()) {
      fail("55000", concat("currval of sequence ", sql::quoted(sequence.name.name),
                           " is not yet defined in this session"));
    }
    return value->second;
  }

  int64_t last() override {
    const uint32_t oid = session_.last_sequence;
    if (!session_.current_values.contains(oid) || with_oid(catalog().sequences, oid) == nullptr)
      fail("55000", "lastval is not yet defined in this session");
    return current(oid);
  }

  SessionAccess& session() override { return statement_.calls; }

  int64_t oid_named(std::string_view name) override {
    return sql::relation_oid(statement_.bind_context(catalog()), catalog(),
                             sql::parse_qualified_name(name), -1);
  }

 private:
  [[nodiscard]] const Catalog& catalog() const {
    return statement_.changed ? *statement_.changed : *statement_.catalog;
  }

  /// Unless the transaction has changed the sequence itself, it counts by the latest commit. A
  /// snapshot's version might have a counter that RESTART has since replaced.
  const Sequence& find(int64_t oid) {
    if (const auto known = found_.find(oid); known != found_.end()) return known->second;
    const Sequence* sequence = with_oid(catalog().sequences, oid);
    if (sequence == nullptr) sql::fail_no_sequence(catalog(), oid);
    const Catalog* snapshot = session_.snapshot();
    const Sequence* latest = with_oid(session_.database().catalog()->sequences, oid);
    if (latest != nullptr && snapshot != nullptr && with_oid(snapshot->sequences, oid) == sequence)
      sequence = latest;
    return found_.emplace(oid, *sequence).first->second;
  }

  const Sequence& to_change(int64_t oid, std::string_view function) {
    const Sequence& sequence = find(oid);
    if (session_.is_read_only() && sequence.name.schema != session_.temporary_schema)
      fail("25006", concat("cannot execute ", function, "() in a read-only transaction"));
    session_.owes_save = true;
    return sequence;
  }

  RunningStatement& statement_;
  Session& session_;
  std::map<int64_t, Sequence> found_;
};

}  // namespace

std::shared_ptr<SequenceAccess> open_sequences(RunningStatement& statement) {
  return std::make_shared<SessionSequences>(statement);
}

}  // namespace hotshard
