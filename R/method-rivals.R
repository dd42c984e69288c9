#' Two rivals, for comparison
#'
#' These follow two published methods for neighbouring problems. Each needs the number of groups and
#' a fixed budget. **Both are written from second-hand descriptions, not from their authors' code.**
#' They may fall short of the originals, and claim no guarantee. For a fair contest, tune their
#' constants on other seeds, as `vignette("comparisons")` does.
#'
#' `method_ariu()` follows Ariu, Ok, Proutiere and Yun, and is for answers from 0 to 1. An expert's
#' row of `2 * p - 1` is taken to be its group's row times a strength. It spends a share of the
#' budget evenly over all experts and tasks, and clusters by k-means a few times. In between it asks
#' the experts with the least evidence against their nearest other group, on the task that separates
#' those two most. Queries go in 20 batches, for speed.
#'
#' `method_acb()` follows ACB, of Thuot, Carpentier, Giraud and Verzelen, and always asks an expert
#' all the tasks together. The inner product of two independent differences estimates a squared
#' distance without bias. It measures random candidates until it has `k` representatives who are far
#' apart, measures those well, and gives each other expert the nearest. Its constants are scaled to
#' the budget.
#'
#' Both keep to the budget. If that cannot cover every task, they use as many random tasks as it
#' can. Like a [method of your own][method_function()], they cannot run a study or be resumed.
#'
#' @param even A number between 0 and 1: the share of the budget that is spent evenly.
#' @param search A number between 0 and 1: about the share of the budget that goes to finding
#'   representatives. For either share, try 0.15, 0.4 and 0.8, and keep the best.
#' @param gap `NULL`, or a positive number: the least Euclidean distance between two groups' rows of
#'   means, which the original is told. It then drops a near candidate early. Without it, the
#'   representatives are the farthest apart of a fixed number of candidates.
#' @inherit method_sequential return
#' @family methods
#' @references Ariu, Ok, Proutiere and Yun, arXiv:1910.06002. Thuot, Carpentier, Giraud and
#'   Verzelen, arXiv:2406.11485.
#' @examples
#' bandit <- function() bandit_bernoulli(sparse_instance(30, 8, 4, gap = 0.5, baseline = 0.25))
#' methods <- list(method_sequential(), method_ariu(), method_acb(gap = 1))
#' experiment <- run_experiment(data.frame(budget = c(500, 2000)), bandit, methods, 10)
#' summary(experiment, wide = "exact")
#' @export
method_ariu <- function(even = 0.4) new_method("ariu", even = check_between(even, "even"))

#' @rdname method_ariu
#' @export
method_acb <- function(search = 0.15, gap = NULL) {
  new_method(
    "acb",
    search = check_between(search, "search"),
    gap = if (!is.null(gap)) check_positive(gap, "gap")
  )
}

ariu_method_traits <- function(method) {
  rival_traits("method after Ariu et al.", method, function(query, n, k, budget, prices, ...) {
    tasks <- affordable_tasks(prices, budget / n, max(0.5, method$even))
    if (length(tasks) > 0) sort_as_ariu(new_cell_tally(query, n, tasks, prices, budget), k, method)
  })
}

acb_method_traits <- function(method) {
  rival_traits("method after ACB", method, function(query, n, k, budget, prices, delta) {
    tasks <- affordable_tasks(prices, budget / least_acb_pulls(n, k), 1)
    pull <- function(experts, times) {
      matrix(
        query(rep(experts, each = length(tasks)), rep(tasks, length(experts)), times),
        length(tasks)
      )
    }
    if (length(tasks) > 0) sort_as_acb(pull, budget %/% sum(prices[tasks]), n, k, delta, method)
  })
}

# `sort()` gives labels, or NULL if the budget is too small for any.
rival_traits <- function(title, method, sort) {
  f <- function(query, n, d, k, budget, delta, prices = rep(1, d)) {
    # With no labels to give, it asks for more than it has, which ends the run as out of budget.
    sort(query, n, k, budget, prices, delta) %||% query(1, 1, floor(budget / min(prices)) + 1)
  }
  new_method_traits(
    title,
    method$name,
    core = "relay",
    groups = "number",
    needs_budget = TRUE,
    check = check_cells_read,
    script = function(ask, setup) run_own_method(f, ask, setup)
  )
}

# All tasks if a row of them costs at most `limit`, or else random ones within a `share` of that.
affordable_tasks <- function(prices, limit, share) {
  if (sum(prices) <= limit) {
    return(seq_along(prices))
  }
  tasks <- sample(length(prices))
  tasks <- tasks[prices[tasks] <= limit]
  tasks[cumsum(prices[tasks]) <= share * limit | seq_along(tasks) == 1]
}
