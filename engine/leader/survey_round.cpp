#include "leader/survey_round.h"

namespace hotshard {

SurveyRound::SurveyRound(Cluster& cluster, Task& task, const Route& route, uint32_t nodes,
                         const Survey& survey)
    : Correspondent(cluster, task, route.database, route.space),
      answers(route.places(nodes)),
      states(nodes) {
  std::vector<RecordId> records;
  for (const SurveyedTable& table : survey.tables) records.append_range(table.records);
  hold(records);
  const Loan loan = route.lend(records);
  seating_ = loan.places;
  WireWriter body;
  body.write(route.database, loan, survey);
  for (uint32_t place = 0; place < answers.size(); ++place) {
    cluster.mailer.send(route.node_at(place), header(MessageKind::survey), body.bytes);
    awaited_ |= 1U << route.node_at(place);
  }
}

bool SurveyRound::is_complete() const {
  if (error_) throw SqlError(*error_);
  return awaited_ == 0;
}

void SurveyRound::receive(Address from, const MessageHeader& header, WireReader& body) {
  if (!strike_off(from) || error_) return;
  ensure(header.kind == MessageKind::answer, "an answer to a survey");
  body(error_);
  if (error_) return;
  body(answers.at(seating_.place_of(from)));
  if (std::cmp_less(from, states.size())) body(states[from]);
}

void SurveyRound::lose(Address node, const SqlError& error) {
  if ((awaited_ >> node & 1U) != 0 && !error_) error_ = error;
}

}  // namespace hotshard
