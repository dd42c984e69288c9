# The method behind audit_groups(). Its settings are those that src/core/methods/checks/audit.cpp
# reads, with the groups' `means` and the tasks' `scales` in the answers' own units.
audit_method_traits <- function(method) {
  # Only the search for a further group needs the noise's scale.
  scaled <- function(bandit) method$gap > 0
  settings <- function(bandit, plan) {
    core <- core_scale(bandit, plan, list(scaled = scaled))
    means <- method$means
    scales <- method$scales
    means$mean <- (means$mean - core$origin) / core$scale[means$task]
    means$sd <- means$sd / core$scale[means$task]
    scales[c("low", "high")] <- lapply(scales[c("low", "high")], `-`, core$origin)
    c(method[c("repeats", "exact", "deciding", "gap")], means, lapply(scales, `/`, core$scale))
  }
  new_method_traits("audit", "audit", settings = settings, scaled = scaled)
}
