// The sequential method. A search proposes, an attempt certifies on fresh draws, a scout looks
// for a better task, and waves of trials label the experts. vignette("proof") proves its guarantee.
#pragma once

#include <vector>

#include "core/methods/sequential/scout.h"
#include "core/methods/sequential/search.h"
#include "core/methods/sequential/wave.h"

namespace banditclust {

class Sequential final : public Method {
 public:
  Sequential(Index experts, Index tasks, double delta, const Tuning& tuning)
      : tasks_(tasks), tuning_(tuning), ledger_(delta, experts), roster_(experts) {}

  Step propose(Batch& batch, const Context& context) override;
  void absorb(const Batch& batch, const Answers& answers) override;
  // A comparison that is cut short starves one side, again at every small extension of the budget.
  bool takes_short_batches() const override { return asker_ == Asker::wave; }
  Outcome outcome() const override;
  void persist(const Archive& archive, const Batch& pending) override;

 private:
  // Who made the pending batch.
  enum class Asker : int { search, attempt, scout, top_up, wave, roll_call };

  void open_attempt(const Lead& lead, double gap_to_beat);
  bool propose_attempt(Batch& batch, const Cells& cells);
  void absorb_attempt(const Batch& batch, const Answers& answers);
  void drop_attempt();

  // Each fills `batch` or opens an attempt, unless it has nothing to do.
  void plan(Batch& batch, const Context& context);
  void improve(Batch& batch, Index certificate, const std::vector<Index>& served,
               const Context& context);
  void classify(Batch& batch, Index certificate, const std::vector<Index>& served,
                const Context& context);
  void rescue(Batch& batch, const std::vector<Index>& stranded, const Context& context);
  void scout(Batch& batch, Brief brief, const std::vector<Index>& experts, const Context& context);

  Index best_certificate(const std::vector<Index>& waiting, const Cells& cells) const;

  Index tasks_;
  Tuning tuning_;
  DeltaLedger ledger_;

  Roster roster_;
  Search search_;
  Scout scout_;
  Wave wave_;
  std::vector<Attempt> certificates_;
  std::vector<Attempt> open_;  // at most one, not yet certified
  Lead lead_;                  // behind the open attempt
  double gap_to_beat_ = 0;
  Count attempts_ = 0;
  bool pooling_ = true;  // until an answer is lost in a trial
  Asker asker_ = Asker::search;
  Index topped_up_ = kNone;  // the certificate that a top-up is for
  double spent_ = 0;
  double rescue_allowance_ = 0;  // for the scout; zero unless experts are stranded
};

}  // namespace banditclust
