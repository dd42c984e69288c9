#' Instances: the true means of the groups
#'
#' An *instance* is the truth behind a simulation: each group's mean on every task, and each
#' expert's group. Hand it to [bandit_gaussian()] or its kin to simulate answers. It does not hold a
#' whole matrix of means, so it may have millions of experts and tasks.
#'
#' `two_groups()` and `many_groups()` take the means as given. `sparse_instance()` makes two groups:
#' their means differ by a *gap* on `s` random tasks, and random experts are put in the smaller
#' group. `permute_instance()` shuffles an instance's experts and tasks.
#'
#' @param mu_a,mu_b Numeric vectors of one length: the means of groups 1 and 2 on each task. The
#'   names of `mu_a`, if any, are the tasks' ids, and those of `mu_b` are matched to them.
#' @param centres A numeric matrix with a row for each group and a column for each task. Its column
#'   names, if any, are the tasks' ids.
#' @param groups A vector with each expert's group, from 1. Its names, if any, are their ids.
#' @param n,d Whole numbers: how many experts (at least 2) and tasks.
#' @param s A whole number from 0 to `d`: how many tasks have a gap.
#' @param gap One number or `s` numbers: group 2's mean minus group 1's on those tasks.
#' @param theta A number from 0 to 1: group 2's share of the experts. Unless it is 0 or 1, each
#'   group gets at least one.
#' @param baseline One number or `d` numbers: group 1's means.
#' @param inst,x,object An instance.
#' @param ... Not used.
#' @return An instance: a list with `groups`, and `mu_a` and `mu_b` or `centres`. `as.matrix()`
#'   gives the `n` by `d` means. `summary()` gives a list with `n`, `d`, `k`, the group `sizes`,
#'   `theta` (the smallest group's share), `gaps` (`mu_b - mu_a`, or with more groups each task's
#'   range), `s` (how many are not zero), `largest_gap` and `squared_norm`.
#' @seealso [plot.banditclust_instance()]
#' @examples
#' inst <- two_groups(c(0, 0, 5), c(0, 1, 3), groups = c(1, 1, 2, 1))
#' as.matrix(inst)
#' permute_instance(inst)$groups
#'
#' many_groups(centres = 2 * diag(3), groups = rep(1:3, 10))
#'
#' summary(sparse_instance(n = 100, d = 50, s = 5, gap = 1, theta = 0.2))
#' @export
two_groups <- function(mu_a, mu_b, groups) {
  mu_a <- c(drop(check_finite(mu_a, "mu_a")))
  mu_b <- c(drop(check_finite(mu_b, "mu_b")))
  if (length(mu_b) != length(mu_a)) {
    refuse("mu_b", sprintf("as long as `mu_a` (%d)", length(mu_a)), mu_b)
  }
  groups <- check_groups(groups, 2)
  tasks <- ids_or_count(names(mu_a), length(mu_a), "names(mu_a)")
  if (!is.null(names(mu_a)) || is_named_by_position(mu_b)) {
    mu_b <- in_order_of(mu_b, tasks, "mu_b")
  }
  new_instance(mu_a, mu_b, groups)
}

# Where tasks have no ids but their positions, other names can mean no particular task.
is_named_by_position <- function(x) !is.null(names(x)) && setequal(names(x), seq_along(x))

new_instance <- function(mu_a, mu_b, groups) {
  `class<-`(list(mu_a = mu_a, mu_b = mu_b, groups = groups), "banditclust_instance")
}

#' @rdname two_groups
#' @export
many_groups <- function(centres, groups) {
  check_given(missing(centres), "centres")
  if (!is.matrix(centres) || nrow(centres) < 2) {
    refuse("centres", "a matrix with a row for each of at least two groups", centres)
  }
  ids_or_count(colnames(centres), ncol(centres), "colnames(centres)")
  centres <- check_finite(centres, "centres")
  instance <- list(centres = centres, groups = check_groups(groups, nrow(centres)))
  `class<-`(instance, "banditclust_instance")
}

check_groups <- function(groups, k) {
  check_given(missing(groups), "groups")
  if (!is.numeric(groups) || length(groups) < 2 || !all(groups %in% seq_len(k))) {
    wanted <- if (k == 2) "1 or 2" else paste("a number from 1 to", k)
    refuse("groups", paste(wanted, "for each of at least two experts"), groups)
  }
  ids_or_count(names(groups), length(groups), "names(groups)")
  stats::setNames(as.integer(groups), names(groups))
}

# The groups' means, as a matrix with a row for each.
centres_of <- function(inst) {
  inst$centres %||%
    matrix(c(inst$mu_a, inst$mu_b), 2, byrow = TRUE, dimnames = list(NULL, names(inst$mu_a)))
}

# Users may have edited the list.
check_again <- function(inst) {
  if (is.null(inst$centres)) {
    two_groups(inst$mu_a, inst$mu_b, inst$groups)
  } else {
    many_groups(inst$centres, inst$groups)
  }
}

check_instance <- function(inst) {
  check_class(inst, "inst", "instance", "an instance, as from `two_groups()`")
}

#' @rdname two_groups
#' @export
sparse_instance <- function(n, d, s, gap, theta = 0.5, baseline = 0) {
  n <- check_size(n, "n", 2)
  d <- check_size(d, "d")
  s <- check_count(s, "s", 0, d)
  gap <- check_finite(gap, "gap")
  if (!length(gap) %in% c(1, s)) {
    refuse("gap", sprintf("one number or `s` = %d numbers", s), gap)
  }
  theta <- check_between(theta, "theta", ends = TRUE)
  baseline <- check_finite(baseline, "baseline")
  if (!length(baseline) %in% c(1, d)) {
    refuse("baseline", sprintf("one number or `d` = %d numbers", d), baseline)
  }
  if (is_named_by_position(baseline)) {
    baseline <- in_order_of(baseline, seq_along(baseline), "baseline")
  }
  size <- if (theta %in% 0:1) theta * n else min(max(1, round(theta * n)), n - 1)
  groups <- rep(1L, n)
  groups[sample.int(n, size)] <- 2L
  mu_a <- mu_b <- rep_len(baseline, d)
  places <- sample.int(d, s)
  mu_b[places] <- mu_a[places] + gap
  new_instance(mu_a, check_finite(mu_b, "baseline + gap"), groups)
}

#' @rdname two_groups
#' @export
permute_instance <- function(inst) {
  check_instance(inst)
  tasks <- sample.int(ncol(centres_of(inst)))
  groups <- inst$groups[sample.int(length(inst$groups))]
  if (is.null(inst$centres)) {
    new_instance(inst$mu_a[tasks], inst$mu_b[tasks], groups)
  } else {
    many_groups(inst$centres[, tasks, drop = FALSE], groups)
  }
}

#' @rdname two_groups
#' @export
as.matrix.banditclust_instance <- function(x, ...) {
  centres <- centres_of(x)
  cells <- as.double(length(x$groups)) * ncol(centres)
  check_limit(cells, 5e8, "The number of cells", i = "Bandits take the instance itself.")
  means <- unname(centres)[x$groups, , drop = FALSE]
  rownames(means) <- names(x$groups)
  colnames(means) <- colnames(centres)
  means
}

#' @rdname two_groups
#' @export
summary.banditclust_instance <- function(object, ...) {
  centres <- centres_of(object)
  sizes <- tabulate(object$groups, nrow(centres))
  gaps <- if (nrow(centres) == 2) {
    centres[2, ] - centres[1, ]
  } else {
    apply(centres, 2, function(task) diff(range(task)))
  }
  structure(
    list(
      n = sum(sizes),
      d = length(gaps),
      sizes = sizes,
      theta = min(sizes) / sum(sizes),
      gaps = gaps,
      s = sum(gaps != 0),
      largest_gap = max(abs(gaps)),
      squared_norm = sum(gaps^2),
      k = nrow(centres)
    ),
    class = "banditclust_instance_summary"
  )
}

#' @export
print.banditclust_instance_summary <- function(x, ...) {
  say(
    "Instance: ",
    counted(x$n, "expert"),
    " in groups of ",
    in_words(count_text(x$sizes)),
    " (theta = ",
    signif(x$theta, 3),
    "), ",
    counted(x$d, "task")
  )
  say(
    "Gaps: on ",
    counted(x$s, "task"),
    ", the largest ",
    signif(x$largest_gap, 3),
    ", squared norm ",
    signif(x$squared_norm, 3)
  )
  invisible(x)
}

#' @export
print.banditclust_instance <- function(x, ...) {
  print(summary(x))
  invisible(x)
}
