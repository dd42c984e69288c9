new_bandit <- function(kind, experts, tasks, sigma, ...) {
  bandit <- list(kind = kind, experts = experts, tasks = tasks, sigma = sigma, ...)
  class(bandit) <- "banditclust_bandit"
  bandit
}

# `others` are what else the argument may be.
check_bandit <- function(bandit, arg = "bandit", others = "") {
  wanted <- "a bandit, as from `bandit_gaussian()`, `bandit_function()` or `bandit_replay()`"
  check_class(bandit, arg, "bandit", paste0(others, wanted))
}

# What shared code may ask of a kind of bandit. Each answers in `<kind>_bandit_traits()`.
bandit_traits <- function(kind) find_traits(kind, "bandit")

new_bandit_traits <- function(
  title,
  # Do the answers come from R, at a price, rather than from C++, for free?
  paid = FALSE,
  # What NA means, unless the bandit or a stored run says.
  missing = "close",
  # Are its means known, and so the model's fit?
  simulated = FALSE,
  may_be_gaussian = TRUE,
  # Is every answer sure to be at one of its bounds?
  two_valued = FALSE,
  # Why no guarantee carries over to this source, if none does.
  caveat = NULL,
  # The function that goes on with a run whose budget is spent.
  extender = "resume_clustering()",
  # The arguments of that function before its `extra_budget`.
  extended = "fit, bandit",
  # The rest take the bandit. `draw` gives one value for each pair of positions.
  draw = function(bandit, expert, task) with_core(draw_cells(bandit, expert, task, new_seed())),
  # Tells one such bandit from another. A function cannot be told from a mended one.
  checksum = function(bandit) NULL,
  # One for each expert's answers, if they are recorded.
  row_checksums = function(bandit) NULL,
  # The true groups, for scoring only: no method sees them.
  truth = function(bandit) NULL,
  # How many groups its means have, if that is known to be more than `k`.
  groups_beyond = function(bandit, k) NULL,
  # The parts that change, besides the ids, if its experts are put in this `order`, which may have
  # NA for none and leave some out.
  reordered = function(bandit, order) list(),
  # A further line for print().
  details = function(bandit) NULL
) {
  as.list(environment())
}

is_simulated <- function(bandit) bandit_traits(bandit$kind)$simulated

is_paid <- function(bandit) bandit_traits(bandit$kind)$paid

missing_rule <- function(bandit) bandit$missing %||% bandit_traits(bandit$kind)$missing

bandit_checksum <- function(bandit) bandit_traits(bandit$kind)$checksum(bandit)

# The same bandit, with the `experts` that it has in common with these first, in their order. Before
# those come so many that are `absent`, and are never asked.
with_experts_first <- function(bandit, experts, absent) {
  order <- order(match(id_text(bandit$experts), id_text(experts)))
  bandit$absent <- absent
  if (!is.unsorted(order) && absent == 0) {
    return(bandit)
  }
  parts <- bandit_traits(bandit$kind)$reordered(bandit, c(rep(NA, absent), order))
  parts$experts <- join_ids(if (absent > 0) experts[seq_len(absent)], bandit$experts[order])
  replace(bandit, names(parts), parts)
}

# Fits and steps of the first release have no `stored` checksum.
is_same_source <- function(stored, bandit) {
  is.null(stored) || identical(stored, bandit_checksum(bandit))
}

#' Query a bandit by hand
#'
#' Draws answers from a bandit, which is a source of answers, outside any run. Use it to see that
#' your [bandit_function()] or [bandit_chat()] works before you give it a budget.
#'
#' @param bandit A bandit.
#' @param expert,task Vectors of ids, equally long or of length 1. Repeat a pair to draw it again.
#' @return A numeric vector with one fresh observation for each pair, or `NA` where none came. It is
#'   a character vector if any is a word.
#' @examples
#' bandit <- bandit_gaussian(two_groups(c(0, 0), c(0, 5), groups = c(1, 2, 2)))
#' query_bandit(bandit, expert = 1:3, task = 2)
#' @export
query_bandit <- function(bandit, expert, task) {
  check_bandit(bandit)
  expert <- locate(expert, bandit$experts, "expert")
  task <- locate(task, bandit$tasks, "task")
  if (length(expert) == 1) {
    expert <- rep(expert, length(task))
  }
  if (length(task) == 1) {
    task <- rep(task, length(expert))
  }
  if (length(expert) != length(task)) {
    fail(
      "argument",
      "{.arg expert} has {length(expert)} ids and {.arg task} has {length(task)}.
       Give equally many, or one."
    )
  }
  shown_values(draw(bandit, expert, task))
}

# `expert` and `task` are positions.
draw <- function(bandit, expert, task) bandit_traits(bandit$kind)$draw(bandit, expert, task)

#' @export
print.banditclust_bandit <- function(x, ...) {
  traits <- bandit_traits(x$kind)
  say(
    "Bandit on ",
    traits$title,
    ": ",
    counted(length(x$experts), "expert"),
    ", ",
    counted(length(x$tasks), "task")
  )
  lapply(traits$details(x), say)
  scale <- if (is.null(x$sigma)) "not given" else unique(signif(range(x$sigma), 3))
  say(
    "sigma: ",
    paste(scale, collapse = " to "),
    if (isTRUE(x$sigma_from_range)) " (half of each task's range)"
  )
  invisible(x)
}

# A bandit with a `record` has only the cells listed there. Any other has all.
cell_count <- function(bandit) {
  if (is.null(bandit$record)) {
    as.double(length(bandit$experts)) * length(bandit$tasks)
  } else {
    length(bandit$record$expert)
  }
}

has_single_values <- function(bandit) length(bandit$record$value) == cell_count(bandit)
