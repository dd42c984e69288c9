#' The guarantee for answers that cannot be asked twice
#'
#' Use this method if asking again gives the same answer, as with a model at temperature 0, a worker
#' who has seen the item, a genotype or a vote. It chooses a few central members of each group, its
#' *exemplars*. It then draws tasks at random, and asks each expert until it is proved whose
#' exemplars that expert is nearest to. Nothing is assumed about the answers, and no expert answers
#' a task twice, except a reference under a `tolerance`. The cost depends on how often and how far
#' the groups differ, and not on the number of tasks.
#'
#' @section The claim:
#' Think of the *complete table*: the answer that each expert would first give to each task. A
#' group's centre is the mean of its `fit$exemplars`' complete rows. With probability at least
#' `1 - delta`, every label is that of the nearest centre, over all tasks, read or not.
#' `vignette("tables")` checks that on a real table, and `vignette("proof")` proves it. The one
#' assumption is that no answer depends on which cells are asked, or when.
#'
#' A distance is a sum of squares. Numeric answers are scaled to run from 0 to 1 between the
#' bandit's `bounds`. A table without bounds uses each task's range, and a later value beyond it
#' counts as the nearer end. Two `categorical` answers, which may be any text, are 1 apart unless
#' they are equal.
#'
#' The claim does not say that the groups are real. The exemplars are central members of those that
#' a [mixture][method_mixture()] finds in a small block of the table. If it finds none, there is a
#' warning and no label. An expert near a boundary would have to be read whole. It gets no label,
#' and is listed in `fit$between`. An expert whose answers are plainly unlike every group's gets no
#' label either. That finding is proved only under a `tolerance`.
#'
#' @section References:
#' If `known` has a name for each of the `k` groups, those experts are the exemplars, and are called
#' *references*. With a `tolerance`, a label also proves that the expert matches its group's
#' exemplars, and the [verdict][tidy.banditclust_fit] `"unlike all"` proves that it matches no
#' group's. `k` may then be 1. [verify_experts()] is a short way to run that, and its page says what
#' a match is.
#'
#' @section Budget and rounds:
#' It stops when everyone is settled, so a large budget does no harm, and a short one goes to the
#' experts whom it can settle. [budget_forecast()] suggests one. Labels hold whatever the status.
#' [More budget][resume_clustering()] takes up the undecided, with the `rounds` afresh. The claim
#' weighs all tasks alike, so `prices` guide only the search for exemplars. A `history` is part of
#' the table, and its cells are not asked. If a cell has several recorded answers, the table has one
#' of them.
#'
#' @section Missing answers and failed queries:
#' A cell, which is one expert on one task, is *absent* from the table only if its source says so:
#' by a hole in a recorded table, or by an `NA` under `missing = "close"`. That task is left out of
#' the expert's distances. Against a `tolerance` it counts as an answer that differs, so an expert's
#' silence never helps it to match. A task on which all of some group's exemplars are absent is left
#' out for everyone.
#'
#' Any other cell without an answer is *not known*, as when its query failed or came too late. It is
#' asked again, and until it is answered it counts at its worst. So a verdict holds whatever the
#' answer would have been. `fit$wanting` lists the experts who lack too many answers for a verdict.
#'
#' A task is of use only once all the exemplars' cells on it are known. If an exemplar keeps failing
#' or [leaves a study][study_drop()] while most experts are unsettled, the others stand for its
#' group, and all tests begin again on the answers at hand. `fit$stalled` lists the exemplars whose
#' answers were still lacking at the end.
#'
#' @param rounds A whole number: the most batches of queries. The default of 10 suits most jobs, and
#'   fewer than 6 cost much more. It must be at least 3, or 2 with references.
#' @param per_expert `NULL` for no cap, or a whole number: the most queries of one expert. The
#'   exemplars answer every task that is drawn, so it also caps the draws.
#' @param margin A number from 0 to less than 0.5, by which the claim is loosened. At 0, a label
#'   proves that the expert is nearest to its own group. At 0.1, it proves only that the expert is
#'   at least 40% of the way from each other group to its own, so one near the middle may get either
#'   label. Keep 0 if the groups are tight. Give 0.1 if a run leaves
#'   many experts between the groups, or must read much of each row. That can save a quarter.
#' @param tolerance `NULL` to sort experts among the groups, or a number between 0 and 1 to prove
#'   also that each one matches its group. It is about the share of an expert's answers that may
#'   differ from its group's, and 0.1 is usual. [verify_experts()] says how to choose it.
#' @inherit method_sequential return
#' @family methods
#' @examples
#' set.seed(1)
#' fit <- cluster_experts(senate109$votes, method = method_nearest(), budget = 7500)
#' fit
#' table(fit$groups, senate109$members$party, useNA = "ifany")
#' plot(fit)
#' @export
method_nearest <- function(rounds = 10, per_expert = NULL, margin = 0, tolerance = NULL) {
  new_method(
    "nearest",
    rounds = check_count(rounds, "rounds", 2, 1000),
    per_expert = if (!is.null(per_expert)) check_count(per_expert, "per_expert"),
    margin = check_below_half(margin, "margin"),
    tolerance = if (!is.null(tolerance)) check_between(tolerance, "tolerance")
  )
}

nearest_method_traits <- function(method) {
  new_method_traits(
    "nearest method",
    "nearest",
    claim = new_claim(
      if (is.null(method$tolerance)) "nearest" else "match",
      nearest_statement,
      fresh = FALSE,
      proves_unlike = !is.null(method$tolerance)
    ),
    rounds = method$rounds,
    per_expert = method$per_expert,
    unset = if (method$margin == 0) "margin",
    groups = "range",
    one_group = TRUE,
    few_rounds = TRUE,
    categorical = TRUE,
    compares_text = function(plan) !is.null(method$tolerance) || has_references(plan),
    heeds = c("prices", "known", "mistakes"),
    check = function(bandit, plan) check_nearest(bandit, plan, method),
    check_start = function(bandit, plan) check_can_label(bandit, plan, method),
    settings = function(bandit, plan) {
      limits <- list(
        margin = method$margin,
        tolerance = method$tolerance %||% 0,
        relative = is_relative(plan),
        repeats = is_relative(plan) && !is_recorded(bandit),
        most_queries = max_cells_read,
        categorical = is_categorical(bandit)
      )
      c(limits, answer_ranges(bandit))
    },
    remembers = TRUE,
    extended = function(fit) method,
    keeps_state = TRUE,
    evidence = nearest_evidence,
    checks = nearest_checks,
    notes = nearest_notes,
    columns = nearest_columns,
    forecast = "simulated",
    steps = c(
      search = "Step 1 of 3, looking for exemplars",
      task = "Step 2 of 3, reading the exemplars",
      classify = "Step 3 of 3, certifying"
    ),
    rest = nearest_rest,
    remaining = remaining_rounds
  )
}

# The undecided have at least to catch up with the exemplars, and those who are left last are the
# dearest.
nearest_rest <- function(fit, next_round) {
  if (nrow(fit$exemplars) > 0) {
    lead <- mean(fit$queries_by_expert[match(fit$exemplars$expert, fit$experts)])
    behind <- sum(pmax(0, lead - fit$queries_by_expert[verdicts(fit) == "undecided"]))
    1.5 * next_round() + 0.65 * fit$cost + 1.6 * behind * usual_price(fit)
  }
}

# Can every answer be put between 0 and 1?
has_ranges <- function(bandit) {
  !is.null(bandit$bounds) || !is.null(bandit$record) || all(is_categorical(bandit))
}

# The `low` end and the `range` of all tasks, or of each.
answer_ranges <- function(bandit) {
  if (!is.null(bandit$bounds) || is.null(bandit$record)) {
    bounds <- bandit$bounds %||% 0:1
    return(list(low = bounds[1], range = diff(bounds)))
  }
  ends <- task_ends(bandit$record)
  list(low = ends$low, range = ifelse(ends$high > ends$low, ends$high - ends$low, 1))
}

check_nearest <- function(bandit, plan, method) {
  # A run that takes newcomers has its ranges already.
  if (!has_ranges(bandit) && is.null(bandit$absent)) {
    fail(
      "argument",
      "The nearest method needs {.arg bounds} for answers that are amounts.",
      i = "Give the least and the greatest answer, or call the tasks {.arg categorical}.",
      i = "{.fn method_mixture} needs neither."
    )
  }
  if (method$rounds < 3 && !has_references(plan)) {
    fail("argument", "{.arg rounds} must be at least 3, unless {.arg known} names every group.")
  }
  check_mixture_groups(bandit, plan)
}

# Even a perfect copy of the exemplars needs so many tasks, and so do they.
check_can_label <- function(bandit, plan, method) {
  experts <- length(bandit$experts)
  tasks <- length(bandit$tasks)
  level <- plan$delta * (allowed_mistakes(plan$mistakes, experts) + 1) / experts
  # A term's gain, as a multiple of the most that one can lose.
  gain <- min((1 + 2 * method$margin)^2, method$tolerance / (1 - method$tolerance))
  read <- seq_len(min(tasks, 1e6)) - 1
  evidence <- cumsum(log1p(gain) - log(pmax(0, 1 - gain * read / (tasks - read))))
  each <- min(tasks, sum(evidence < -log(level)) + 1)
  if (isTRUE(method$per_expert < each)) {
    fail(
      "argument",
      "No label can be proved with {.code per_expert = {method$per_expert}}.",
      i = "Even a perfect copy of a group needs {each} queries, and most need twice that.",
      i = "{.fn method_mixture} gives chances from fewer."
    )
  }
  least <- if (has_references(plan)) {
    each * (length(plan$examples$expert) + 1)
  } else {
    (each + 10 * min(tasks, 10)) * plan$k[1]
  }
  if (most_queries(plan) < min(least, cell_count(bandit))) {
    fail(
      "argument",
      "No label can be proved within this {.arg budget}.",
      i = "The first takes about {count_text(min(least, cell_count(bandit)))} queries. For all of
           them, see {.fn budget_forecast}.",
      i = "{.fn method_once} gives chances from fewer."
    )
  }
}
