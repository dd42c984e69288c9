// Chooses tasks together, so that none repeats what the others tell. It follows examinees through
// the form, and each next task is the one that most lowers their chance of a wrong label, for its
// price. Imagined examinees answer by the model, and count by Bhattacharyya's bound on that chance.
#pragma once

#include <vector>

#include "core/model/mixture.h"

namespace banditclust {

class TestForm {
 public:
  struct Item {
    Index task = 0;
    double error = 0;  // the chance of a wrong label, after it and the items before
  };

  // It borrows the mixture. `prices` is by task.
  TestForm(const Mixture& mixture, std::vector<double> prices);

  // Up to `size` items for an expert who has this `row` so far, and has been `asked` those tasks,
  // in ascending order. So many continuations of the row are `imagined`. The `whole` rows of real
  // experts show where the model is wrong.
  std::vector<Item> extend(const Row& row, const std::vector<Index>& asked, Index size,
                           Index imagined, const Rows& whole, const Poll& poll) const;

  // After each of the `items`: how many of these `whole` rows have another label than in the end?
  std::vector<double> mistakes(const std::vector<Item>& items, const Rows& whole,
                               const Poll& poll) const;

 private:
  // A task's columns.
  struct Chain {
    Index first = 0;
    Index end = 0;
  };
  struct Examinee {
    Row row;
    std::vector<Latent> latents;  // by group
    Memberships chances;
    const Row* whole = nullptr;
    Label label = kNone;  // by that
    double error = 0;     // of its label, when the tasks were last ranked
  };

  Label label_of(const Row& row) const;
  void update(Examinee& examinee) const;
  Normal expected(const Examinee& examinee, Index column, Label label) const;
  // `answers` is room for what each group expects.
  double gain(const Examinee& examinee, Chain chain, std::vector<Normal>& answers) const;
  double real_gain(const Examinee& examinee, Chain chain) const;
  double error(const Examinee& examinee, std::vector<double> logs) const;
  void answer(Examinee& examinee, Chain chain, Stream& random) const;

  const Mixture& mixture_;
  std::vector<double> prices_;
  std::vector<std::vector<Law>> laws_;
  std::vector<Chain> chains_;
};

}  // namespace banditclust
