#' Uniform sampling, the baseline
#'
#' This method shows what it costs not to choose the queries. It asks every expert every task
#' equally often, in one batch. If the budget is too small for that, it takes as many random tasks
#' as it can ask of everyone. It then finds the `k` groups by k-means, with Hartigan's rule and
#' several starts. Tasks weigh by their precision if `sigma` is known, and are standardised if not.
#' `fit$profiles` has the groups' means. It has no guarantee; [least_budget()] finds what it needs.
#'
#' @inherit method_sequential return
#' @family methods
#' @examples
#' inst <- sparse_instance(n = 50, d = 20, s = 10, gap = 1)
#' fit <- cluster_experts(bandit_gaussian(inst), method = method_uniform(), budget = 10000)
#' same_partition(fit$groups, inst$groups)
#' @export
method_uniform <- function() new_method("uniform")

uniform_method_traits <- function(method) {
  new_method_traits(
    "uniform sampling",
    "uniform",
    claim = no_claim("Uniform sampling does not control its error rate."),
    groups = "number",
    few_rounds = TRUE,
    needs_budget = TRUE,
    check = check_cells_read,
    settings = function(bandit, plan) list(known_noise = has_known_noise(bandit)),
    scaled = has_known_noise,
    evidence = function(...) profile_fields(...)["profiles"],
    forecast = forecast_uniform,
    forecast_many = forecast_uniform_many
  )
}

# The draws a cell at which the distance between the two centres outweighs the noise in an expert's
# own row and in the estimated centres. `blurred` is that number if every task is read, and
# `thinned` the share of the tasks that suffices if one draw each is already too many.
forecast_uniform <- function(shape, delta) {
  if (!shape$split) {
    return(Inf)
  }
  tail <- stats::qnorm(delta / shape$n, lower.tail = FALSE)^2
  smaller <- shape$n * shape$theta * (1 - shape$theta)
  norm <- sum(shape$squares)
  blurred <- 4 * tail * (1 + sqrt(1 + shape$d / (smaller * tail))) / 2 / norm
  thinned <- 4 * tail * (1 + shape$d / (smaller * norm)) / norm
  some_gap_read <- 1 - delta^(1 / length(shape$squares))
  shape$n * max(1, shape$d * max(if (thinned < 1) thinned else max(1, blurred), some_gap_read))
}

# All experts get as many draws as the hardest pair of groups needs.
forecast_uniform_many <- function(groups, delta) {
  pairs <- utils::combn(length(groups$sizes), 2)
  each <- apply(pairs, 2, function(pair) {
    shape <- pair_shape(groups, pair[1], pair[2])
    forecast_uniform(shape, delta / (length(groups$sizes) - 1)) / shape$n
  })
  sum(groups$sizes) * max(each)
}
