#' A method of your own
#'
#' Makes a method of an ordinary R function, for [cluster_experts()] and [run_experiment()]. The
#' package counts its queries and rounds, enforces the budget, gives it a random stream apart from
#' the bandit's, and no access to the true means. Its fits claim no guarantee.
#'
#' `f` asks through `query(expert, task, times = 1)`. That takes positions, from 1 to `n` and from 1
#' to `d`, and returns the mean of `times` fresh draws for each pair, or `NA` where there is no
#' answer. Arguments of length 1 are recycled. Each call counts as one round of queries.
#'
#' A call that would pass the budget draws nothing, and raises an error of class
#' `banditclust_error_budget`. Unless `f` catches it and returns labels all the same, the run ends
#' as `"budget_spent"`, with no labels. If `f` leaves experts without a label for another reason,
#' the status is `"undecided"`.
#'
#' The package cannot store a function that is under way. So such a method cannot run a
#' [study][start_study()], take a run's `checkpoint` or be resumed. If it fails, [rescued_fit()]
#' still holds a function bandit's answers.
#'
#' @param f A function of `query`, `n` (the experts) and `d` (the tasks), in that order. If it takes
#'   `...` or those names, it also gets `delta`, `budget`, `k` (the groups) and `sigma` (one for
#'   each task, or `NULL`), and any `mistakes`, `prices` and `known`, the last two by position. It
#'   returns a label of any type for each expert, in their order, or `NA` for none.
#' @param name `NULL` or a string: the method's name in results. It defaults to the name of the
#'   variable `f`. In an experiment, a name in the list of methods comes first.
#' @inherit method_sequential return
#' @family methods
#' @examples
#' first_task <- function(query, n, d, budget, ...) {
#'   means <- query(seq_len(n), 1, times = budget %/% n)
#'   means > mean(range(means))
#' }
#' bandit <- bandit_gaussian(two_groups(c(0, 0), c(2, 0), groups = rep(1:2, 10)))
#' cluster_experts(bandit, method = method_function(first_task), budget = 400)
#' @export
method_function <- function(f, name = NULL) {
  check_given(missing(f), "f")
  variable <- substitute(f)
  takes <- if (rlang::is_closure(f)) names(formals(f))
  if (length(takes) < 3 && !"..." %in% takes) {
    refuse("f", "a function of `query`, `n` and `d`", f)
  }
  name <- name %||% if (is.name(variable)) as.character(variable) else "function"
  new_method("function", label = check_string(name, "name"), f = f)
}

function_method_traits <- function(method) {
  new_method_traits(
    paste("method", quoted(method$label)),
    method$label,
    core = "relay",
    groups = "range",
    claim = no_claim("The package has no proof for a method of your own."),
    script = function(ask, setup) run_own_method(method$f, ask, setup)
  )
}

run_own_method <- function(f, ask, setup) {
  n <- length(setup$bandit$experts)
  d <- length(setup$bandit$tasks)
  offered <- list(
    delta = setup$delta,
    budget = setup$plan$budget,
    k = setup$k[1]:setup$k[2],
    sigma = setup$bandit$sigma
  )
  offered$prices <- setup$plan$prices
  offered$mistakes <- setup$plan$mistakes
  examples <- setup$plan$examples
  offered$known <- if (!is.null(examples)) `names<-`(examples$names[examples$name], examples$expert)
  takes <- names(formals(f))
  offered <- offered[names(offered) %in% takes | "..." %in% takes]
  query <- new_query(ask, n, d)
  # The experiment's own seed made the instance, and must not be used again.
  labels <- with_own_seed(
    checksum(c(setup$seed, 1)),
    tryCatch(
      do.call(f, c(list(query, n, d), offered)),
      banditclust_error_budget = function(problem) rep(NA, n)
    )
  )
  if (!is.atomic(labels) || length(labels) != n) {
    fail(
      "callback",
      "The method returned {describe(labels)} for {counted(n, 'expert')}.",
      i = "It must return one label for each expert, or NA for none."
    )
  }
  labels <- in_expert_order(labels)
  status <- if (!anyNA(labels)) {
    "complete"
  } else if (environment(query)$refused) {
    "budget_spent"
  } else {
    "undecided"
  }
  list(groups = match(labels, unique(labels[!is.na(labels)])), status = status)
}

# `f` knows experts by position, so those are the only names that can place a label.
in_expert_order <- function(labels) {
  c(if (is_named_by_position(labels)) in_order_of(labels, seq_along(labels), "labels") else labels)
}

# Its environment holds nothing of the bandit but `ask`.
new_query <- function(ask, n, d) {
  force(ask)
  force(n)
  force(d)
  refused <- FALSE # nolint: object_usage_linter. run_own_method() reads it.
  function(expert, task, times = 1) {
    check_positions(expert, "expert", n)
    check_positions(task, "task", d)
    check_positions(times, "times", max_count)
    sizes <- c(length(expert), length(task), length(times))
    size <- if (any(sizes == 0)) 0 else max(sizes)
    if (any(sizes != size & sizes != 1)) {
      fail("argument", "{.fn query} got vectors of lengths {sizes}. Give equally many, or one.")
    }
    means <- if (size == 0) {
      double()
    } else {
      ask(rep_len(expert, size), rep_len(task, size), rep_len(times, size))
    }
    if (is.null(means)) {
      refused <<- TRUE
      fail("budget", "This call of {.fn query} would pass the budget.")
    }
    means
  }
}

check_positions <- function(x, arg, most) {
  bad <- if (is.numeric(x)) is.na(x) | x < 1 | x > most | x != floor(x) else TRUE
  if (any(bad)) {
    shown <- if (is.numeric(x)) utils::head(x[bad], 4) else x
    refuse(arg, paste("whole numbers from 1 to", count_text(most)), shown)
  }
}
