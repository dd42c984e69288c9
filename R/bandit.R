new_bandit <- function(kind, experts, tasks, sigma, ...) {
  bandit <- list(kind = kind, experts = experts, tasks = tasks, sigma = sigma, ...)
  class(bandit) <- "banditclust_bandit"
  bandit
}

check_bandit <- function(bandit) {
  check_class(
    bandit,
    "bandit",
    "bandit",
    "a bandit, as from `bandit_gaussian()`, `bandit_function()` or `bandit_replay()`"
  )
}

# Do the answers come from R, at a price, rather than from C++, for free?
is_paid <- function(bandit) bandit$kind %in% c("function", "study")

# Tells one simulation or table from another. A function cannot be told from a mended one.
bandit_checksum <- function(bandit) {
  means <- bandit$means
  if (is.matrix(means)) {
    with_core(checksum_of_rows(means, seq_len(nrow(means))))
  } else if (!is.null(means)) {
    with_core(checksum_of_rows(rbind(means$mu_a, means$mu_b), means$groups))
  } else if (!is.null(bandit$record)) {
    checksum(bandit$record)
  }
}

# Fits and steps of the first release have no `stored` checksum.
is_same_source <- function(stored, bandit) {
  is.null(stored) || identical(stored, bandit_checksum(bandit))
}

#' Query a bandit by hand
#'
#' @param bandit A bandit.
#' @param expert,task Vectors of ids, equally long or of length 1. Repeat a pair to draw it again.
#' @return A numeric vector with one fresh observation for each pair, `NA` where the cell is
#'   unavailable.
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
  draw(bandit, expert, task)
}

# `expert` and `task` are positions.
draw <- function(bandit, expert, task) {
  if (bandit$kind != "function") {
    return(with_core(draw_cells(bandit, expert, task, new_seed())))
  }
  values <- rep(NA_real_, length(expert))
  answered <- logical(length(expert))
  cells <- list(expert = expert, task = task)
  failure <- call_in_chunks(bandit, cells, rep(1, length(expert)), function(cell, value) {
    values[cell] <<- value
    answered[cell] <<- TRUE
  })
  if (!is.null(failure)) {
    observations <- new_frame(
      expert = bandit$experts[expert[answered]],
      task = bandit$tasks[task[answered]],
      value = values[answered]
    )
    raise_failure(failure, observations = observations)
  }
  values
}

#' @export
print.banditclust_bandit <- function(x, ...) {
  source <- c(
    gaussian = "Gaussian noise",
    bernoulli = "Bernoulli answers",
    uniform = "uniform noise",
    `function` = "an R function",
    replay = "a recorded table"
  )[[x$kind]]
  say(
    "Bandit on ",
    source,
    ": ",
    counted(length(x$experts), "expert"),
    ", ",
    counted(length(x$tasks), "task")
  )
  if (x$kind == "replay") {
    say(counted(length(x$record$value), "value"), " in ", counted(length(x$record$expert), "cell"))
  }
  scale <- if (is.null(x$sigma)) "not given" else unique(signif(range(x$sigma), 3))
  say(
    "sigma: ",
    paste(scale, collapse = " to "),
    if (isTRUE(x$sigma_from_range)) " (half of each task's range)"
  )
  invisible(x)
}

has_single_values <- function(bandit) {
  bandit$kind == "replay" && length(bandit$record$value) == length(bandit$record$expert)
}
