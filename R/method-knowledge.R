# What an earlier run has shown, as src/core/problem.cpp reads it. Places are given from 1 and means
# on the core's scale. Each of the `experts` has `alpha` left for its trials.
new_knowledge <- function(
  experts,
  representatives,
  limits,
  limits_delta = 0,
  has_all_groups = TRUE,
  findings = NULL
) {
  places <- function(x) replace(as.double(x) - 1, is.na(x), -1)
  numbers <- function(x) replace(as.double(x), is.na(x), 0)
  c(
    lapply(experts[c("label", "guess", "task")], places),
    lapply(experts[c("draws", "mean")], numbers),
    list(
      threshold = -log(experts$alpha),
      representatives = places(representatives),
      has_all_groups = as.double(has_all_groups),
      limits_delta = limits_delta,
      limits.task = places(limits$task),
      limits.label = places(limits$label),
      limits.count = numbers(limits$draws),
      limits.mean = numbers(limits$mean),
      limits.squares = numbers(limits$squares),
      limits.lower = numbers(limits$lower),
      limits.upper = numbers(limits$upper),
      limits.scale = numbers(limits$scale),
      findings.kind = places(findings$kind),
      findings.expert = places(findings$expert),
      findings.other = places(findings$other),
      findings.task = places(findings$task)
    )
  )
}
