// What R does with a crowd. Its `table` has each answer's `expert`, `task` and `option`, each
// task's `gold`, and the numbers of `experts` and `options`. All count from 1.
#include "bind.h"
#include "core/design/crowd_tasks.h"
#include "core/model/table.h"

namespace bc = banditclust;

namespace {

std::vector<bc::Index> places(SEXP counted) {
  return bc::from_zero(Rcpp::as<std::vector<int>>(counted));
}

bc::CrowdAnswers answers_from(const Rcpp::List& table) {
  const std::vector<bc::Index> workers = places(table["expert"]);
  const std::vector<bc::Index> items = places(table["task"]);
  const std::vector<bc::Index> options = places(table["option"]);
  std::vector<bc::CrowdAnswers::Given> given(workers.size());
  for (std::size_t row = 0; row < given.size(); ++row)
    given[row] = {items.at(row), {workers[row], options.at(row)}};
  return {given, Rcpp::as<int>(table["experts"]), Rcpp::as<int>(table["options"]),
          places(table["gold"])};
}

bc::Frame items_of(const bc::Crowd& crowd, const bc::Poll& poll) {
  bc::Frame items;
  std::vector<bc::Index>& options = items.places["option"];
  std::vector<double>& confidences = items.numbers["confidence"];
  crowd.read_items(
      [&](bc::Index, bc::ItemBelief& belief) {
        options.push_back(bc::place_of_most(belief.truths()));
        confidences.push_back(belief.truths()[options.back()]);
      },
      poll);
  return items;
}

}  // namespace

// The `chances` are by worker and then group, and the `hits` by worker, truth and answer.
// [[Rcpp::export(rng = false)]]
Rcpp::List crowd_fit(const Rcpp::List& table, int fewest_groups, int most_groups,
                     double least_skill) {
  const bc::Poll poll = bc::paced_poll();
  const bc::CrowdAnswers answers = answers_from(table);
  bc::Crowd crowd(answers);
  crowd.fit(fewest_groups, most_groups, poll);
  bc::Skills skills(crowd, poll);
  skills.learn();
  bc::Frame workers;
  std::vector<double> chances;
  for (bc::Index worker = 0; worker < answers.workers(); ++worker) {
    const bc::Skill skill = skills.of(worker);
    workers.add_row({}, {{"skill", skill.median},
                         {"low", skill.low},
                         {"high", skill.high},
                         {"evidence", skill.evidence},
                         {"is_poor", skill.is_poor(least_skill)}});
    for (bc::Label group = 0; group < crowd.groups().groups(); ++group)
      chances.push_back(crowd.groups().chance(worker, group));
  }
  bc::Frame state;
  const bc::Archive archive(state.numbers, bc::Archive::Mode::write);
  crowd.persist(archive);
  skills.persist(archive.scope("skills"));
  return Rcpp::List::create(
      Rcpp::Named("items") = bc::table_from(items_of(crowd, poll)),
      Rcpp::Named("workers") = bc::table_from(workers), Rcpp::Named("chances") = chances,
      Rcpp::Named("hits") = crowd.counts().hits, Rcpp::Named("state") = bc::table_from(state));
}

// The `state` is from crowd_fit(), and `has_all` the table's answers or not. The `experts` are
// served in turn, from the tasks that are `open`. `handout` has the fields of a Handout.
// [[Rcpp::export(rng = false)]]
Rcpp::List crowd_next(const Rcpp::List& table, const Rcpp::List& state, bool has_all,
                      const std::vector<int>& experts, const std::vector<int>& open,
                      const Rcpp::List& handout) {
  const bc::Poll poll = bc::paced_poll();
  const bc::CrowdAnswers answers = answers_from(table);
  bc::Columns columns = bc::columns_from(state);
  const bc::Archive archive(columns, bc::Archive::Mode::read);
  bc::Crowd crowd(answers);
  crowd.restore(archive, has_all, poll);
  std::vector<char> is_open(answers.items());
  for (const bc::Index item : bc::from_zero(open)) is_open.at(item) = 1;
  const bc::Handout rules{Rcpp::as<int>(handout["size"]), Rcpp::as<double>(handout["confidence"]),
                          Rcpp::as<double>(handout["least_skill"])};
  const std::vector<bc::Index> workers = bc::from_zero(experts);
  bc::Skills skills(crowd, poll, workers);
  skills.persist(archive.scope("skills"));
  bc::Frame handed{{}, {{"expert", {}}, {"task", {}}}};
  for (const bc::Index worker : workers) {
    for (const bc::Index item :
         bc::items_for(worker, crowd, skills.of(worker), is_open, rules, poll)) {
      handed.add_row({{"expert", worker}, {"task", item}});
      is_open[item] = 0;
    }
  }
  return bc::table_from(handed);
}
