#' Do two labellings give the same groups?
#'
#' The numbers that a fit gives to its groups are arbitrary, so labels cannot be compared with `==`.
#' This compares who is grouped with whom.
#'
#' @param x,y Vectors of labels of any type, one for each expert, or fits or instances, whose
#'   `groups` are taken. If both have names they are matched by name, and otherwise by position.
#' @return `TRUE` if they group the experts alike, whatever the groups are called. `FALSE` if not,
#'   or if any label is `NA`.
#' @examples
#' same_partition(c(1, 1, 2), c("b", "b", "a"))
#' same_partition(c(p = 1, q = 1, r = 2), c(r = 1, p = 2, q = 2))
#' same_partition(c(1, NA, 2), c(1, 1, 2))
#' @export
same_partition <- function(x, y) {
  x <- as_labels(x, "x")
  y <- as_labels(y, "y")
  if (length(x) != length(y)) {
    fail(
      "argument",
      "{.arg x} has {length(x)} labels and {.arg y} has {length(y)}. They must label
       the same experts."
    )
  }
  if (!is.null(names(x)) && !is.null(names(y)) && !identical(names(x), names(y))) {
    y <- y[locate(names(x), names(y), "names(x)", distinct = TRUE)]
  }
  !anyNA(x) && !anyNA(y) && grouped_alike(x, y)
}

grouped_alike <- function(x, y) identical(match(x, x), match(y, y))

as_labels <- function(x, arg) {
  check_given(missing(x), arg)
  if (inherits(x, c("banditclust_fit", "banditclust_instance"))) {
    x <- x$groups
  }
  if (!is.atomic(x) || length(x) == 0) {
    refuse(arg, "a vector of labels", x)
  }
  x
}

# How far `groups` are from the `truth`. In the adjusted Rand index (Hubert and Arabie, 1985), each
# undecided expert is a group of its own.
partition_scores <- function(groups, truth) {
  decided <- !is.na(groups)
  wrong <- !grouped_alike(groups[decided], truth[decided])
  scores <- list(
    correct = !wrong && all(decided),
    wrong = wrong,
    misplaced = 0,
    undecided = sum(!decided),
    ari = 1
  )
  if (scores$correct) {
    return(scores)
  }
  truth <- match(truth, unique(truth))
  found <- match(groups, unique(groups[decided]))[decided]
  pair <- (found - 1) * max(truth) + truth[decided]
  first <- !duplicated(pair)
  overlaps <- list(
    found = found[first],
    truth = truth[decided][first],
    size = tabulate(match(pair, pair[first]), sum(first))
  )
  pairs <- function(sizes) sum(choose(sizes, 2))
  together <- c(pairs(tabulate(found)), pairs(tabulate(truth)))
  by_chance <- prod(together) / pairs(length(truth))
  scores$ari <- if (any(together > 0)) {
    (pairs(overlaps$size) - by_chance) / (mean(together) - by_chance)
  } else {
    0
  }
  scores$misplaced <- sum(decided) - best_matching(overlaps)
  scores
}

# The most experts that are rightly placed, if each group found stands for another true group.
best_matching <- function(overlaps) {
  if (length(overlaps$size) == 0) {
    return(0)
  }
  if (max(overlaps$found) > max(overlaps$truth)) {
    overlaps[c("found", "truth")] <- overlaps[c("truth", "found")]
  }
  k <- max(overlaps$found)
  # A group's match is among its k largest overlaps, however many true groups there are.
  overlaps <- take(overlaps, order(-overlaps$size))
  overlaps <- take(overlaps, occurrence(overlaps$found) <= k)
  column <- match(overlaps$truth, unique(overlaps$truth))
  # The matching takes cubic time.
  if (max(k, column) > 500) {
    return(NA_real_)
  }
  sizes <- matrix(0, k, max(k, column))
  sizes[cbind(overlaps$found, column)] <- overlaps$size
  sum(sizes[cbind(seq_len(k), clue::solve_LSAP(sizes, maximum = TRUE))])
}
