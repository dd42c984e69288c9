# A plan is all that defines a run besides its bandit.

new_plan <- function(bandit, method, delta, budget, seed = new_seed()) {
  check_method(method)
  delta <- check_between(delta, "delta")
  if (is_pac(method) && is.null(bandit$sigma)) {
    fail(
      "argument",
      c(
        "The {method_title(method)} needs the scale of the noise.",
        i = "Give {.arg sigma} or {.arg bounds}, or use {.fn method_once}."
      )
    )
  }
  if (is.null(budget) && (is_paid(bandit) || method$name == "uniform")) {
    fail("argument", c("{.arg budget} is missing.", i = "Give the most queries that may be spent."))
  }
  budget <- check_count(budget %||% 1e9, "budget")
  check_cells_read(bandit, method, budget)
  list(method = method, delta = delta, budget = budget, seed = seed)
}

extend_plan <- function(plan, bandit, extra_budget) {
  plan$budget <- plan$budget + check_count(extra_budget, "extra_budget", 0, max_count - plan$budget)
  check_cells_read(bandit, plan$method, plan$budget)
  plan
}

check_cells_read <- function(bandit, method, budget) {
  if (!method$name %in% c("once", "uniform")) {
    return()
  }
  cells <- as.double(length(bandit$experts)) * length(bandit$tasks)
  if (bandit$kind == "replay") {
    cells <- length(bandit$record$expert)
  }
  if (min(cells, budget) > max_cells_read) {
    fail(
      "limit",
      c(
        "This run could read {count_text(min(cells, budget))} cells, but the limit for
                     {.code method_{method$name}()} is {count_text(max_cells_read)}.",
        i = "Give a smaller {.arg budget}."
      )
    )
  }
}

# What src/bind_setup.cpp reads.
core_setup <- function(bandit, plan) {
  method <- c(plan$method, delta = plan$delta)
  known_noise <- !is.null(bandit$sigma) && !isTRUE(bandit$sigma_from_range)
  if (method$name == "uniform") {
    method$known_noise <- known_noise
  }
  if (method$name == "three_step") {
    method <- three_step_setup(method, bandit)
  }
  scaled <- is_pac(method) || known_noise && method$name != "once"
  list(
    bandit = bandit,
    method = method,
    budget = plan$budget,
    seed = plan$seed,
    scale = if (scaled) bandit$sigma else rep(1, length(bandit$tasks))
  )
}
