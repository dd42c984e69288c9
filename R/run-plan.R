# A plan is all that defines a run besides its bandit.

# `job` may have the arguments `prices`, `known` and `mistakes` of cluster_experts().
new_plan <- function(bandit, method, delta, budget, k = 2, seed = new_seed(), job = list()) {
  bandit <- unclass(bandit)
  traits <- method_traits(check_method(method))
  delta <- check_between(delta, "delta")
  if (length(bandit$experts) < 2) {
    fail("argument", "There must be at least two experts to sort. {.fn add_experts} takes one.")
  }
  noise <- check_noise(traits$noise(bandit), bandit, traits)
  prices <- check_prices(job[["prices"]], bandit$tasks)
  if (is.null(budget) && needs_budget(bandit, traits)) {
    fail(
      "argument",
      "{.arg budget} is missing.",
      i = "Give the most to spend in all: in queries, or in the unit of any {.arg prices}."
    )
  }
  plan <- list(
    method = method,
    delta = delta,
    budget = check_budget(budget %||% (1e9 * mean(prices %||% 1)), "budget", prices),
    seed = seed,
    noise = noise,
    missing = missing_rule(bandit)
  )
  plan$prices <- prices
  plan$prompts <- bandit$prompts
  plan$mistakes <- if (isTRUE(job[["mistakes"]] > 0)) job$mistakes
  plan$lenient_share <- lenient_share(plan$mistakes, length(bandit$experts))
  plan$bounds <- if (noise == "bounded") bandit$bounds
  plan$categorical <- check_takes_options(bandit$categorical, traits)
  # A table's columns were taken for tasks unseen, unless the user chose them.
  plan$doubts_tasks <- if (!is.null(bandit[["record"]]) && is.null(bandit[["has_chosen_tasks"]])) {
    TRUE
  }
  plan$k <- check_k(k, traits, length(bandit$experts))
  plan$examples <- check_known(job[["known"]], bandit$experts, plan$k)
  traits$check(bandit, plan)
  plan
}

needs_budget <- function(bandit, traits) traits$needs_budget || is_paid(bandit)

check_takes_options <- function(categorical, traits) {
  if (!is.null(categorical) && !traits$categorical) {
    refuse_feature(
      "categorical",
      "The {traits$title} compares amounts, and cannot take {.arg categorical} tasks."
    )
  }
  categorical
}

extend_plan <- function(plan, bandit, extra_budget) {
  plan$budget <- plan$budget +
    check_budget(extra_budget, "extra_budget", plan$prices, 0, plan$budget)
  method_traits(plan$method)$check(bandit, plan)
  plan
}

# `use` is what needs the method's state to be stored.
check_storable <- function(method, use) {
  traits <- method_traits(method)
  if (!is.null(traits$script)) {
    refuse_feature(
      "storable",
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
  # `$` on an object first looks for a method, which adds up in a small run.
  bandit <- unclass(bandit)
  c(
    list(
      bandit = bandit,
      core = traits$core,
      settings = traits$settings(bandit, plan),
      delta = plan$delta %||% NA_real_,
      mistakes = plan$mistakes %||% 0,
      lenient_share = plan$lenient_share %||% 0,
      independent_trials = isTRUE(plan$independent_trials),
      budget = core_budget(plan),
      rounds = traits$rounds %||% Inf,
      per_expert = traits$per_expert %||% Inf,
      prices = if (prices_vary(plan$prices)) in_price_units(plan$prices, plan$prices) else double(),
      plan = plan,
      absent = bandit$absent %||% 0L,
      k = plan$k %||% c(2L, 2L),
      labels = as.integer(plan$labels),
      seed = plan$seed,
      noise = plan$noise %||% "known",
      bounds = plan$bounds,
      retries = has_retries(plan),
      likely_tasks = as.integer(plan$likely_tasks),
      examples = as.list(plan$examples),
      additions = as.list(plan$additions),
      known = as.list(plan$known),
      traits = traits
    ),
    core_scale(bandit, plan, traits)
  )
}

core_budget <- function(plan) {
  if (prices_vary(plan$prices)) in_price_units(plan$budget, plan$prices) else most_queries(plan)
}

# A stored plan, to go on with this bandit. `arg` names the fit that it is from.
plan_to_go_on <- function(plan, bandit, arg) {
  has_bounds <- is.null(plan$bounds) || identical(bandit$bounds, plan$bounds)
  if (!has_bounds || !identical(bandit$categorical, plan$categorical)) {
    problem <- "{.arg bandit} must have the {.arg bounds} and {.arg categorical} of {.arg {arg}}."
    fail("argument", problem)
  }
  check_same_prompts(plan$prompts, bandit$prompts, bandit$tasks, arg)
  with_missing(plan, bandit$missing)
}

# A stored plan, with what NA means from now on. Earlier retries still bear on the guarantee.
with_missing <- function(plan, missing) {
  if (!is.null(missing) && missing != plan$missing) {
    plan$missing <- missing
    plan$has_retried <- TRUE
  }
  plan
}
