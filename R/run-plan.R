# A plan is all that defines a run besides its bandit.

new_plan <- function(bandit, method, delta, budget, k = 2, seed = new_seed()) {
  traits <- method_traits(check_method(method))
  delta <- check_between(delta, "delta")
  if (traits$needs_sigma && is.null(bandit$sigma)) {
    fail(
      "argument",
      c(
        "The {traits$title} needs the scale of the noise.",
        i = "Give {.arg sigma} or {.arg bounds}, or use {.fn method_once}."
      )
    )
  }
  if (is.null(budget) && (traits$needs_budget || is_paid(bandit))) {
    fail("argument", c("{.arg budget} is missing.", i = "Give the most queries that may be spent."))
  }
  plan <- list(
    method = method,
    delta = delta,
    budget = check_count(budget %||% 1e9, "budget"),
    seed = seed
  )
  plan$k <- check_k(k, traits, length(bandit$experts))
  traits$check(bandit, plan)
  plan
}

extend_plan <- function(plan, bandit, extra_budget) {
  plan$budget <- plan$budget + check_count(extra_budget, "extra_budget", 0, max_count - plan$budget)
  method_traits(plan$method)$check(bandit, plan)
  plan
}

# `use` is what needs the method's state to be stored.
check_storable <- function(method, use) {
  traits <- method_traits(method)
  if (!is.null(traits$script)) {
    fail(
      "argument",
      c(
        "The {traits$title} cannot {use}.",
        i = "That needs a method that can be saved between rounds, and an R function that is waiting
             for an answer cannot.",
        i = "It runs from start to end in {.fn cluster_experts} and {.fn run_experiment}."
      )
    )
  }
}

# What src/bind_setup.cpp reads.
core_setup <- function(bandit, plan, traits = method_traits(plan$method)) {
  list(
    bandit = bandit,
    core = traits$core,
    settings = traits$settings(bandit, plan),
    delta = plan$delta %||% NA_real_,
    budget = plan$budget,
    k = plan$k %||% c(2L, 2L),
    labels = as.integer(plan$labels),
    seed = plan$seed,
    scale = if (traits$scaled(bandit)) bandit$sigma else rep(1, length(bandit$tasks)),
    traits = traits
  )
}
