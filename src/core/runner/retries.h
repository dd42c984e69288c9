// Asks failed queries again, for a method that needs whole answers.
#pragma once

#include <vector>

#include "core/archive.h"
#include "core/batch.h"

namespace banditclust {

class Retries {
 public:
  // If some answers are short, it keeps them, leaves in `batch` what is still owed, and is false.
  // Otherwise `batch` and `answers` are those of the whole proposal.
  bool gather(Batch& batch, Answers& answers);
  // Notes a new proposal for that.
  void expect(const Batch& batch) {
    proposal_ = batch;
    gathered_.assign(batch.size(), {});
  }
  bool is_gathering() const { return !proposal_.empty(); }
  const Batch& proposal() const { return proposal_; }

  void persist(const Archive& archive, Index experts, Index tasks);

 private:
  Batch proposal_;
  std::vector<Tally> gathered_;
};

}  // namespace banditclust
