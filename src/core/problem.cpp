#include "core/problem.h"

namespace banditclust {

Knowledge::Knowledge(const Archive& archive, Index most_experts, Index tasks) {
  archive.length("label", experts);
  archive.require(size_of(experts) <= most_experts, "label");
  archive.list("representatives", representatives, below(size_of(experts)));
  const Index groups = size_of(representatives);
  archive.field("label", experts, &Expert::label, none_or_below(groups));
  archive.field("guess", experts, &Expert::guess, none_or_below(groups));
  archive.field("task", experts, &Expert::task, none_or_below(tasks));
  archive.field("draws", experts, &Expert::draws, kCounts);
  archive.field("mean", experts, &Expert::mean);
  archive.field("threshold", experts, &Expert::threshold, {0});
  archive.value("has_all_groups", has_all_groups);
  archive.value("limits_delta", limits_delta, {0, 1});
  const Archive table = archive.scope("limits").with_squares(true);
  table.length("task", limits);
  table.field("task", limits, &TaskLimits::task, below(tasks));
  table.field("label", limits, &TaskLimits::label, below(groups));
  table.tallies(limits, &TaskLimits::draws);
  table.field("lower", limits, &TaskLimits::lower);
  table.field("upper", limits, &TaskLimits::upper);
  table.field("scale", limits, &TaskLimits::scale, {0});
  persist_findings(archive.scope("findings"), findings, size_of(experts), tasks);
  archive.require(groups == 0 ? !has_all_groups : groups > 1 && !limits.empty(), "limits");
  for (Label group = 0; group < groups; ++group)
    archive.require(experts[representatives[group]].label == group, "representatives");
}

}  // namespace banditclust
