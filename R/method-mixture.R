#' The mixture method, for experts who vary
#'
#' For experts who differ within a group, for answers that do not change when asked again, and for
#' jobs with few rounds. It fits a mixture, learns which tasks separate its groups, and gives the
#' best tasks to the experts who are least clear. It needs no `sigma`, takes binary and continuous
#' tasks on any scales, and has no guarantee. `method_once()` is the case `repeats = 1`, for votes,
#' test answers and crowd labels.
#'
#' From a few repeats it learns how much of an answer's variance is noise, and how much is the
#' expert's own lasting deviation from its group. It asks a cell again while that tells more than
#' another task would. On a table with one value a cell, it never does.
#'
#' With a range such as `k = 2:8`, it takes the number of groups that best predicts each expert's
#' answers from the others'. Tasks that are correlated within a group make that number too high. A
#' group may end with no member, so `fit$k` can be below `k`.
#'
#' It stops at the budget (`"budget_spent"`). Or it stops at the requested confidence, at a cap, or
#' when no cell is worth asking (`"complete"`, or `"data_exhausted"` if some expert has no value).
#' In each case it labels every expert that it has data on. The fit also has `chances`,
#' `confidence`, `profiles` and `task_ranking`; see [banditclust_fit].
#'
#' @section How far to trust it:
#' The chances are the model's, which takes cells to be independent within a group. Where they are
#' not, as in most real tables, they run high. The method finds the strongest groups in the data,
#' which need not be the ones that you have in mind.
#'
#' A mixture will cut any cloud into parts. So at its end the method asks whether its groups predict
#' the answers better than one group does, and whether the experts thin out between some group and
#' the rest. If not, it warns (class `banditclust_warning_model`), and sets `fit$checks$one_group`
#' or `fit$checks$continuum`. Too few answers can have the same effect.
#'
#' @param confidence `NULL` to go on until the budget or the cells run out, or a number between 0.5
#'   and 1: ask no more of an expert whose label is this sure, and stop when all are.
#' @param rounds,per_expert,repeats `NULL` for no cap, or a whole number: the most rounds, the most
#'   queries of one expert, and the most answers of one cell. The budget is planned within them. A
#'   failed query counts toward `per_expert`, but not toward `repeats`.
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
    caveat = "The labels rest on a fitted mixture model, not on a proof.",
    groups = "range",
    check = check_mixture_size,
    settings = function(bandit, plan) {
      list(
        confidence = method$confidence %||% 1,
        rounds = method$rounds %||% Inf,
        per_expert = method$per_expert %||% Inf,
        repeats = if (has_single_values(bandit)) 1 else method$repeats %||% Inf,
        most_queries = max_cells_read
      )
    },
    remembers = TRUE,
    evidence = mixture_evidence,
    checks = function(fit, report) lapply(report$tables$shape, as.logical),
    notes = function(fit) mixture_notes(fit, method),
    forecast = if (capped) function(shape, delta) forecast(shape$n, shape$d),
    forecast_many = function(groups, delta) forecast(sum(groups$sizes), ncol(groups$centres)),
    upgrade = function(run, format) if (format == 3) mixture_from_format_3(run) else run
  )
}

mixture_notes <- function(fit, method) {
  wanted <- method$confidence %||% 1
  unsure <- if (wanted < 1) sum(fit$confidence < wanted, na.rm = TRUE) else 0
  c(
    if (fit$rounds >= (method$rounds %||% Inf)) "It has used all its rounds, and will ask no more.",
    if (unsure > 0) paste(counted(unsure, "label is", "labels are"), "less sure than was asked.")
  )
}

max_mixture_size <- 1e8

check_mixture_size <- function(bandit, plan) {
  check_cells_read(bandit, plan)
  k <- plan$k[2]
  if (k * max(length(bandit$experts), k * length(bandit$tasks)) > max_mixture_size) {
    fail(
      "limit",
      c(
        "A mixture of {k} groups is too large for so many experts or tasks.",
        i = "The experts times {.arg k}, and the tasks times its square, may be at most
             {count_text(max_mixture_size)}."
      )
    )
  }
}

# Until format 3 the state was that of two classes, and of cells that were read once.
mixture_from_format_3 <- function(run) {
  run <- table_from_format_3(run)
  state <- run$state
  each_task <- function(value) rep(value, length(state$ledger.by_task))
  added <- list(
    classes = 2,
    log_chances = stats::plogis(c(outer(c(-1, 1), state$method.log_odds)), log.p = TRUE),
    asked = state$ledger.by_expert,
    rounds = state$ledger.rounds,
    spent_unsplit = 0,
    shape = 0,
    seen.low = each_task(Inf),
    seen.high = each_task(-Inf),
    seen.graded = each_task(0),
    seen.squares = each_task(0),
    seen.freedom = each_task(0)
  )
  run$state[paste0("method.", names(added))] <- added
  run
}

mixture_evidence <- function(report, setup, numbering) {
  tables <- report$tables
  classes <- length(tables$shares$share)
  # Classes with no member come last.
  labels <- order(numbering[seq_len(classes)])
  by_group <- function(values) matrix(values, ncol = classes, byrow = TRUE)[, labels, drop = FALSE]
  log_chances <- by_group(tables$memberships$log_chance)
  log_chances[is.na(report$groups), ] <- NA
  dimnames(log_chances) <- list(id_text(setup$bandit$experts), seq_len(classes))
  model <- c(lapply(tables$classes, by_group), list(tasks = tables$tasks))
  model$share <- tables$shares$share[labels]
  ranking <- order(-tables$tasks$separation, -tables$tasks$cells)
  list(
    chances = exp(log_chances),
    confidence = exp(row_maxima(log_chances)),
    log_odds = if (classes == 2) log_chances[, 2] - log_chances[, 1],
    profiles = profiles_frame(tables$profiles, setup, numbering, ranking),
    task_ranking = task_ranking(model, setup, ranking),
    model = model
  )
}

task_ranking <- function(model, setup, ranking) {
  tasks <- model$tasks
  read <- ifelse(tasks$cells > 0, 1, NA)
  means <- model$mean
  gap <- if (ncol(means) == 2) means[, 2] - means[, 1] else row_maxima(means) + row_maxima(-means)
  spread <- function(variance) if (setup$settings$repeats > 1) sqrt(variance) * read
  columns <- list(
    task = setup$bandit$tasks,
    cells = tasks$cells,
    gap = gap * read,
    separation = tasks$separation * read,
    sigma = spread(ifelse(tasks$noise > 0, tasks$noise, (1 - tasks$lasting) * tasks$variance)),
    tau = spread(tasks$lasting * tasks$variance)
  )
  do.call(new_frame, take(columns, ranking))
}
