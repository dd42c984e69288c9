// The batched method's rounds before its cores are fixed. The scout screens the tasks, and also
// looks for a rare group while the scores are poor. Once a better task would save little, one round
// measures the groups' centres on the best ones.
#pragma once

#include <optional>

#include "core/design/scout.h"
#include "core/methods/batched/certifier.h"

namespace banditclust {

class Exploring {
 public:
  explicit Exploring(const Problem& problem) : scout_(problem), most_groups_(problem.most_groups) {}

  const Scout& scout() const { return scout_; }
  // Fills a round, or has the `certifier` fix its cores. It does neither if nothing can be asked.
  Step step(Batch& batch, const Observations& observations, Certifier& certifier,
            const Context& context);
  void persist(const Archive& archive);

 private:
  struct Forecast;

  Proposal look(const Observations& observations, const Context& context);
  // Seats the members of a rare group on the panel, if any have shown, and then looks again.
  std::optional<RareCells> seek_rare_group(Proposal& proposal, const Observations& observations,
                                           const Context& context);
  bool should_measure(const Proposal& proposal, const Forecast& forecast, double screen_cost,
                      const Context& context) const;
  Caps caps(const Observations& observations, const Context& context) const;

  Scout scout_;
  Index most_groups_;
  double last_trials_ = 0;  // what they were forecast to cost, a round ago
  bool has_measured_ = false;
};

}  // namespace banditclust
