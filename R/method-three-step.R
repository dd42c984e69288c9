#' The published three-step procedure
#'
#' This is the procedure of Graf, Thuot and Verzelen (2025), with its published constants. Step 1
#' finds a *representative*, who is an expert of the other group than the `reference`. Step 2 finds
#' a task on which those two differ widely, and Step 3 sorts everyone on that task. It has the same
#' guarantee as [method_sequential()] and needs hundreds of times more queries, so it is for
#' research and teaching. It is for two groups only. [find_representatives()] runs it step by step.
#'
#' If Step 1 errs, whose chance is part of `delta`, Step 2 finds no task and runs until the budget
#' ends. A batch that does not fit in the budget is not begun. An expert who cannot answer Step 2's
#' task gets no label, and the run ends if the reference or the representative drops out of a study.
#'
#' @param reference `NULL` or one expert's id: the expert with whom all others are compared. It
#'   defaults to the first expert, or on a recorded table to the one with the fewest missing cells.
#' @inherit method_sequential return
#' @inherit banditclust-package references
#' @family methods
#' @examples
#' bandit <- bandit_gaussian(sparse_instance(n = 50, d = 500, s = 10, gap = 5))
#' cluster_experts(bandit, method = method_three_step())
#' @export
method_three_step <- function(reference = NULL) {
  if (
    !is.null(reference) && (!is.atomic(reference) || length(reference) != 1 || is.na(reference))
  ) {
    refuse("reference", "one expert's id", reference)
  }
  method <- new_method("three_step")
  # Stored checksums of this method count the setting even when it is NULL.
  method["reference"] <- list(if (!is.null(reference)) translate(id_text(reference)))
  method
}

three_step_method_traits <- function(method) {
  new_method_traits(
    "three-step procedure",
    "three_step",
    claim = exact_claim(),
    task_title = "Deciding task",
    needs_sigma = TRUE,
    advice = repeats_advice,
    settings = three_step_settings,
    scaled = function(bandit) TRUE,
    evidence = function(report, setup, numbering) {
      list(
        evidence = evidence_frame(report$tables$experts, setup),
        last_test = c(report$tables$test[c("gap", "tolerance", "draws")], step = report$step)
      )
    },
    checks = three_step_checks,
    result = function(report, setup, plan) {
      if (setup$settings$last < 3) new_step(report, setup, plan)
    },
    forecast = forecast_three_step,
    rest = three_step_rest,
    remaining = function(report, plan, owed) {
      each <- 2 * report$tables$test$draws * cost_of(report$task, 1, plan$prices)
      remaining_trials(report, plan, owed, each)
    }
  )
}

# Each step doubles its effort from level to level, so its cost follows from the level at which it
# stops: the first with enough draws both for halving to find a gap and for the test to confirm it.
forecast_three_step <- function(shape, delta) {
  if (!shape$split) {
    return(Inf)
  }
  squares <- shape$squares
  levels <- 1:60
  brackets <- vapply(levels, function(level) sum(levels * 2^levels <= 2^level), 0)
  log_inverse_risk <- 3 * log(levels) - log(0.075 * delta)
  level_reached <- function(first, pairs, test_cost) {
    halving <- pairs / cumsum(pmin(2, squares)) * log2(2 + pairs / seq_along(squares))
    enough <- vapply(levels, function(k) 2^k >= min(pmax(halving, test_cost[k] / squares)), NA)
    first:max(first, min(which(enough), 60))
  }
  search <- level_reached(1, shape$d / shape$theta, 3 * log_inverse_risk)
  task <- level_reached(
    ceiling(log2(shape$n)),
    shape$d,
    36 * shape$n * (log_inverse_risk + log(shape$n))
  )
  # The last level of a step ends about halfway through its brackets.
  cost <- function(reached) {
    sum(brackets[reached] * 2^reached * ifelse(reached == max(reached), 0.5, 1))
  }
  3 * cost(search) + 1.5 * cost(task) + 1.5 * 2^max(task)
}

# The gap is the one that Step 1 has found, or else a little less than it would have noticed.
three_step_rest <- function(fit, next_round) {
  test <- fit[["last_test"]]
  if (is.null(test)) {
    return(NULL)
  }
  if (test$step == 3) {
    return(2 * test$draws * sum(is.na(fit$groups)) * max(fit$prices %||% 1))
  }
  gap <- if (test$step == 2) abs(test$gap) else 0.7 * test$tolerance
  tasks <- length(fit$tasks)
  squares <- rep(gap^2, ceiling(tasks / 4))
  shape <- list(split = TRUE, n = length(fit$groups), d = tasks, theta = 0.5, squares = squares)
  max(1.7 * forecast_three_step(shape, fit$delta) * usual_price(fit) - fit$cost, 0.8 * fit$cost)
}

# The whole procedure, unless the method holds the settings of a single step. Positions count from
# 1, and 0 is none.
three_step_settings <- function(bandit, plan) {
  settings <- list(
    first = 1L,
    last = 3L,
    search_delta = plan$delta / 2,
    task_delta = plan$delta / 2,
    representative = 0L,
    task = 0L,
    level = 1L
  )
  given <- intersect(names(settings), names(plan$method))
  settings[given] <- plan$method[given]
  settings$reference <- if (!is.null(plan$method[["reference"]])) {
    locate(plan$method$reference, bandit$experts, "reference")
  } else {
    which.max(tabulate(bandit$record$expert + 1L))
  }
  settings
}

three_step_checks <- function(fit, report) {
  c(noise_check(report), findings_as_checks(report$findings, fit)["misfits"])
}

# The accounts that a chain of single steps carries along.
chained_fields <- c("queries", "rounds", "by_step", "by_expert", "by_task")

new_step <- function(report, setup, plan) {
  test <- report$tables$test
  task <- test$task
  structure(
    list(
      step = setup$settings$last,
      status = if (is.na(task)) report$status else "complete",
      representatives = setup$bandit$experts[report$representatives[1:2]],
      task = setup$bandit$tasks[task],
      gap = test$gap * setup$scale[task],
      level = test$level,
      draws = test$draws,
      tolerance = test$tolerance * setup$scale[task],
      queries = report$queries,
      rounds = report$rounds,
      delta = plan$delta,
      bandit = bandit_checksum(setup$bandit),
      chain = c(
        lapply(add_accounts(report[chained_fields], plan$earlier), unname),
        earlier_delta = plan$earlier$earlier_delta %||% 0
      )
    ),
    class = "banditclust_step"
  )
}
