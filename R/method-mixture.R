#' The mixture method, for experts who vary
#'
#' Use this method if the tasks or the money are too scarce for a proof. It fits a *mixture*, which
#' is a model of several groups whose members vary. It learns which tasks separate the groups, and
#' gives the best tasks to the experts who are least clear. It needs no `sigma`, and takes answers
#' on any scales. Each label comes with a chance, and there is no guarantee.
#'
#' `method_once()` never asks an expert the same task twice. It is for votes, test answers and other
#' recorded tables. `method_mixture()` learns from a few repeats how much of an answer is noise, and
#' asks again while that tells more than another task would.
#'
#' The model is a mixture of factor analysers, which `vignette("mixture")` writes down. So tasks may
#' be correlated within a group, as by an ability or a size. Tasks that the bandit calls
#' `categorical` have options with no order. If the budget covers a whole table, one round reads it,
#' and the fit does not depend on the seed.
#'
#' With a range such as `k = 1:8`, it takes the number of groups with the most evidence, and
#' `fit$k_table` has that of each. Compare scores only within that table, since the range also sets
#' how far outliers are pulled in. A large table often has evidence for more groups than you need.
#' If the scores rise steeply and then slowly, the number at the bend gives the main groups, so fit
#' again with that. A range may begin at 1, and one group is then an answer. A group may end with no
#' member, so `fit$k` can be below `k`.
#'
#' The run stops when its budget is spent. It stops sooner if it reaches the `confidence` or the
#' share of `mistakes` that you asked for, meets a cap, or finds nothing worth asking. In each case
#' it labels every expert that it has data on, except one who is plainly unlike every group. The fit
#' also has `chances`, `confidence`, `profiles` and `task_ranking`; see [banditclust_fit].
#'
#' @section How far to trust it:
#' The chances are averaged over the fits that the answers allow. They are chances of being in the
#' strongest groups in the data, which need not be the ones that you have in mind. Their
#' `expected_wrong`, in [glance()] and the print, tells whether another batch is worth its price.
#' The chances are too high where each expert has answered too few tasks to show how the tasks are
#' correlated.
#'
#' A mixture will cut any cloud into parts. So at its end the method asks whether its groups predict
#' the answers better than one group does, and whether some two of them lie further apart than
#' halves of one spread would. If not, it warns (class `banditclust_warning_model`), and sets
#' `fit$checks$one_group` or `fit$checks$continuum`. Too few answers can have the same effect.
#'
#' @param confidence `NULL` to go on until the budget or the table runs out, or a number between 0.5
#'   and 1, such as 0.95. An expert whose label is this sure is asked no more, and the run stops
#'   when all are.
#' @param rounds,per_expert,repeats `NULL` for no cap, or a whole number: the most batches of
#'   queries, the most queries of one expert, and the most answers of one expert to one task. The
#'   budget is planned within them. Five rounds keep most of the gain from choosing tasks, and two
#'   keep little. A failed query counts toward `per_expert`, but not toward `repeats`.
#' @inherit method_sequential return
#' @family methods
#' @examples
#' set.seed(1)
#' accuracy <- c(runif(80, 0.8, 0.95), runif(20, 0.45, 0.6))
#' workers <- bandit_bernoulli(matrix(accuracy, 100, 20))
#' method <- method_mixture(rounds = 5, per_expert = 60)
#' fit <- cluster_experts(workers, method = method, budget = 2000)
#' table(fit$groups, good = accuracy > 0.7)
#' head(fit$profiles)
#'
#' fit <- cluster_experts(bandit_replay(iris[1:4]), method = method_once(), budget = 450, k = 3)
#' table(fit$groups, iris$Species)
#' head(fit$chances)
#' @export
method_mixture <- function(confidence = NULL, rounds = NULL, per_expert = NULL, repeats = NULL) {
  cap <- function(value, arg) if (!is.null(value)) check_count(value, arg)
  new_method(
    "mixture",
    confidence = check_confidence(confidence),
    rounds = cap(rounds, "rounds"),
    per_expert = cap(per_expert, "per_expert"),
    repeats = cap(repeats, "repeats")
  )
}

#' @rdname method_mixture
#' @export
method_once <- function(confidence = NULL) {
  new_method("once", confidence = check_confidence(confidence) %||% 1)
}

check_confidence <- function(confidence) {
  if (!is.null(confidence)) check_between(confidence, "confidence", 0.5)
}

once_method_traits <- function(method) {
  mixture_method_traits(c(method, repeats = 1), "read-once method")
}

mixture_method_traits <- function(method, title = "mixture method") {
  forecast <- function(n, d) n * min(d * method$repeats %||% Inf, method$per_expert)
  capped <- !is.null(method$repeats %||% method$per_expert)
  new_method_traits(
    title,
    method$name,
    core = "mixture",
    rounds = method$rounds,
    per_expert = method$per_expert,
    unset = if (identical(method$confidence, 1)) "confidence",
    claim = no_claim("The labels rest on a fitted mixture model, not on a proof."),
    groups = "range",
    few_rounds = TRUE,
    predicts = TRUE,
    heeds = c("prices", "known", "mistakes"),
    one_group = TRUE,
    categorical = TRUE,
    check = function(bandit, plan) {
      check_cells_read(bandit, plan)
      check_mixture_groups(bandit, plan)
    },
    settings = function(bandit, plan) {
      list(
        confidence = method$confidence %||% 1,
        repeats = if (has_single_values(bandit)) 1 else method$repeats %||% Inf,
        most_queries = max_cells_read,
        doubts_tasks = as.double(isTRUE(plan$doubts_tasks)),
        units = task_units(bandit),
        categorical = plan$categorical %||% logical(length(bandit$tasks))
      )
    },
    remembers = TRUE,
    extended = extended_mixture,
    keeps_state = TRUE,
    evidence = mixture_evidence,
    checks = shape_checks,
    notes = function(fit) mixture_notes(fit, method),
    remarks = quirk_notes,
    rest = function(fit, next_round) mixture_rest(fit, method),
    has_own_end = function(fit) sure_odds(fit, method) < Inf,
    forecast = if (capped) function(shape, delta) forecast(shape$n, shape$d),
    forecast_many = function(groups, delta) forecast(sum(groups$sizes), ncol(groups$centres))
  )
}

# On which the tasks' spreads can be compared, if that is known before any answer is.
task_units <- function(bandit) {
  if (!is.null(bandit$categorical)) {
    return(double())
  }
  if (has_known_noise(bandit)) {
    return(bandit$sigma)
  }
  # Votes, marks and genotypes share one short code.
  codes <- unique(utils::head(bandit$record$value, 1e5))
  if (length(codes) %in% 1:8) rep(1, length(bandit$tasks)) else double()
}

extended_mixture <- function(fit) {
  if (is.null(fit$resume)) {
    fail(
      "argument",
      "This fit is from a release that kept no answers with a complete mixture.",
      i = "Start anew with all the experts, and give any earlier answers as {.arg history}."
    )
  }
  fit$method
}

# The log odds of a label at which the run would end. With none, it reads all that it may.
sure_odds <- function(fit, method) {
  min(stats::qlogis(method$confidence %||% 1), if (fit$mistakes > 0) 1 - log(fit$mistakes))
}

# The labels' log odds grow about in step with the queries, though more slowly at the end.
mixture_rest <- function(fit, method) {
  cells <- fit$model$listed %||% (as.double(length(fit$groups)) * length(fit$tasks))
  is_once <- isTRUE(method$repeats == 1) || !is.null(fit$model$listed)
  unread <- max(1, cells - sum(fit$task_ranking$cells))
  reading <- min(unread, length(fit$groups) * (method$per_expert %||% Inf) - fit$queries)
  reading <- reading * mean(fit$prices %||% 1)
  target <- sure_odds(fit, method)
  if (target == Inf) {
    return(if (is_once) reading else 1.5 * reading + fit$cost)
  }
  odds <- pmin(target, pmax(0, stats::qlogis(fit$confidence)))
  reached <- mean(replace(odds, is.na(odds), 0)) / target
  min(fit$cost * min(5, 0.3 + 2.4 * (1 - reached) / reached), if (is_once) reading)
}

mixture_notes <- function(fit, method) {
  wanted <- method$confidence %||% 1
  unsure <- if (wanted < 1) sum(fit$confidence < wanted, na.rm = TRUE) else 0
  rounds_left <- fit$model$rounds_left %||% ((method$rounds %||% Inf) - fit$rounds)
  c(
    if (any(!is.na(fit$groups))) {
      sprintf("Expected wrong labels: %s, by the model.", format(round(expected_wrong(fit), 1)))
    },
    if (isTRUE(fit$mistakes > 0 && expected_wrong(fit) > fit$mistakes * length(fit$groups))) {
      paste0("That is ", too_many_text(fit), ".")
    },
    if (fit$k_range[1] == 1 && fit$k == 1) "One group has more evidence than any other number.",
    top_of_range_note(fit),
    if (rounds_left <= 0) {
      sprintf(
        "It has used all its rounds. With any extra_budget, %s gives it as many again.",
        bandit_traits(fit$source)$extender
      )
    },
    if (unsure > 0) paste(counted(unsure, "label is", "labels are"), "less sure than was asked.")
  )
}

top_of_range_note <- function(fit) {
  best <- fit$k_table$k[which.max(fit$k_table$score)]
  if (fit$k_range[1] < fit$k_range[2] && identical(as.double(best), as.double(fit$k_range[2]))) {
    "The evidence is highest at the top of the range of k. A wider range may show more groups."
  }
}

max_mixture_size <- 1e8

check_mixture_groups <- function(bandit, plan) {
  k <- plan$k[2]
  size <- k * max(length(bandit$experts), k * length(bandit$tasks))
  check_limit(size, max_mixture_size, "The experts times {.arg k}, or the tasks times its square,")
}
