// Finds the groups for the mixture, batched and nearest methods, before they settle anyone. It asks
// by a growing block or a halving screen, sorts the answers with the mixture, and gives the
// memberships, the groups' means and the table's shape. No proof rests on it.
#pragma once

#include <vector>

#include "core/design/rare_cells.h"
#include "core/design/screen.h"
#include "core/model/lone_tasks.h"
#include "core/model/shape.h"
#include "core/problem.h"

namespace banditclust {

class Scout {
 public:
  explicit Scout(const Problem& problem);

  // The two ways of asking.
  GrowingBlock& block() { return block_; }
  Screen& screen() { return screen_; }

  // Sorts everyone, on all tasks, and keeps the fitted model.
  void sort_all(const Observations& observations, Effort effort, const Poll& poll);
  // Follows that where some tasks may be none, as in a user's table.
  void review_tasks(const Observations& observations, Effort effort, const Poll& poll);
  const LoneTasks& lone_tasks() const { return lone_; }
  // What sort_all() fits: all tasks that are not set aside, with the names as data.
  Data data(const Observations& observations) const {
    return data_without(observations, lone_.set_aside);
  }
  // Sorts only those who have an answer, afresh, and judges the shape.
  void sort_block(const Observations& observations, const Poll& poll);
  // Sorts only the screen's panel, on its best tasks.
  void sort_panel(const Observations& observations, const Poll& poll);

  const Selection& fit() const { return fit_; }
  // None for an expert who was not sorted.
  Label guess(Index expert) const;
  // From the panel's cells.
  GroupMeans means(const Table& table, const Noise& noise) const;
  // The groups that a screen should plan for, which with a range of k are more than have been
  // found.
  Index likely_groups() const;

  // These three follow sort_all(). A shape holds until it is doubted.
  bool shows_groups(const Observations& observations, const Poll& poll) const;
  void judge_shape(const Observations& observations, const Poll& poll);
  void doubt_shape() { shape_ = Shape::unchecked; }
  Shape shape() const { return shape_; }
  // Are some two of the panel's groups slices of one, or does it plainly have a group more?
  std::vector<Finding> check_panel(const Observations& observations, const Context& context) const;

  // By expert: is it in a group with few members on the panel?
  std::vector<char> scarce_experts() const;
  // Might a group have no member on the panel?
  bool may_miss_a_group() const;
  // The search for such a group, on the tasks where the `means` so far agree.
  RareCells rare_cells(const Table& table, const GroupMeans& means, const Context& context) const;

  // Its state is scratch. False if that was of another revision, and so has been left unread.
  bool persist(const Archive& archive);
  // Gives a fit that has no model the one that suits its chances.
  void assume_model(const Observations& observations);

 private:
  // The rows of some experts, and the fit among them alone.
  struct Part {
    std::vector<Index> experts;
    Data data;
    Examples examples;
    Selection fit;
  };

  Data data_without(const Observations& observations, const std::vector<Index>& tasks) const;
  // With no `tasks`, it has all.
  Part part(const Observations& observations, const std::vector<Index>& experts,
            const std::vector<Index>& tasks) const;
  void adopt(const Part& sorted);
  bool is_large(Label group) const;

  Index experts_;
  Index tasks_;
  Index fewest_groups_;
  Index most_groups_;
  Examples named_;
  Examples examples_;  // a few of those
  GrowingBlock block_;
  Screen screen_;
  Selection fit_;
  LoneTasks lone_;
  Shape shape_ = Shape::unchecked;
};

}  // namespace banditclust
