# The object that audit_groups() returns, and its tables.

# The audit that follows those `so_far`. `places` has where its bandit has the series' experts.
next_audit <- function(so_far, series, report, setup, places) {
  tables <- with_places(report$tables[c("moved", "watched", "answers")], places, match)
  number <- series$audits + 1L
  named <- tables$moved$expert
  moved <- new_frame(
    expert = series$experts[named],
    from = series$watched[named],
    to = tables$moved$to,
    audit = rep(number, length(named))
  )
  reasons <- if (length(series$group_names) > 2) c("another", "no") else c("the other", "neither")
  reasons <- sprintf("fits %s group", reasons[1 + is.na(moved$to)])
  now <- audit_rows(tables$watched, series, named, report$by_expert[places$expert])

  audit <- unclass(so_far)
  audit$moved <- vctrs::vec_rbind(audit$moved, moved)
  audit$dead <- c(audit$dead, series$experts[dead_experts(named[is.na(moved$to)], tables$answers)])
  audit$experts <- vctrs::vec_rbind(
    audit$experts,
    new_frame(expert = moved$expert, group = moved$from, reason = reasons)
  )
  audit$history <- vctrs::vec_rbind(audit$history, now)
  own <- audit$tests$test == "experts"
  audit$tests$p_value[own] <- min(audit$tests$p_value[own], tables$watched$p)
  audit$tests$passed[own] <- nrow(audit$moved) == 0
  audit$failed <- audit$tests$test[audit$tests$passed %in% FALSE]
  audit$passed <- length(audit$failed) == 0 && all(now$verdict == "clear")
  audit$status <- if (audit$passed) {
    "passed"
  } else if (length(audit$failed) > 0) {
    "failed"
  } else {
    "inconclusive"
  }
  ids <- setup$bandit$experts
  audit$unwatched <- list(
    gone = series$experts[!is.na(series$watched) & is.na(places$expert)],
    new = ids[!seq_along(ids) %in% places$expert]
  )
  audit$queries <- report$queries
  audit$cost <- cost_of(seq_along(report$by_task), report$by_task, setup$plan$prices)
  audit$total_queries <- audit$total_queries + report$queries
  audit$series <- series_after(series, report, places)
  shown <- c("audits", "level", "tolerance", "group_names")
  audit[shown] <- audit$series[shown]
  audit$format <- stored_format
  audit$checksum <- checksum(audit$series)
  structure(audit, class = "banditclust_audit")
}

# A row for each expert whom this audit has `watched`. The `queries` are by expert.
audit_rows <- function(watched, series, named, queries) {
  verdict <- ifelse(
    watched$is_suspect == 1,
    "suspect",
    ifelse(watched$is_tested == 1, "clear", "untested")
  )
  agreements <- replace(watched$agreements, watched$agreements == 0, NA)
  excess <- watched$compared * watched$excess / agreements
  # One more miss, and a half, keep a run of equal answers from looking exact.
  margin <- (stats::qnorm(0.95) * sqrt(watched$squares + 1) + 1.5) / agreements
  # To be clear, an expert has shown that much, although perhaps on the tasks of a contrast.
  tolerance <- series$tolerance[series$watched[watched$expert]]
  ruled_out <- ifelse(verdict == "clear", pmax(0.5, pmin(2 * tolerance, (1 + tolerance) / 2)), 1)
  new_frame(
    audit = rep(series$audits + 1L, length(verdict)),
    expert = series$experts[watched$expert],
    group = series$watched[watched$expert],
    verdict = replace(verdict, watched$expert %in% named, "moved"),
    queries = queries[watched$expert],
    failed = watched$failed,
    log_odds = watched$suspicion,
    excess = excess,
    excess_high = ifelse(is.na(tolerance), NA_real_, pmin(ruled_out, excess + margin, na.rm = TRUE))
  )
}

dead_experts <- function(experts, answers) {
  first <- answers$value[match(answers$expert, answers$expert)]
  setdiff(experts, answers$expert[answers$value != first])
}

# Returns the audit in today's format.
check_audit <- function(audit) {
  audit$format <- audit[["format"]] %||% 10L
  is_intact <- function(audit) {
    is.null(audit$series) || identical(audit$checksum, checksum(audit$series))
  }
  upgrade(audit, "audit", is_intact)
}

#' An audit as data frames
#'
#' These show where each expert stands after an audit. [audit_groups()] says what the verdicts mean.
#'
#' @param x An audit, from [audit_groups()].
#' @param what `"experts"` for where each expert stands now, or `"history"` for a row for each
#'   expert in each audit of the series.
#' @param ... Not used.
#' @return
#' * `tidy()`: each `expert`, with its `group` and `group_name` in the fit, and its `verdict`, which
#'   is `"moved"`, `"suspect"`, `"untested"` or `"clear"`. A row is from one `audit`: the latest, or
#'   the one that named the expert. It has that audit's `queries` of the expert, and how many of
#'   those `failed`. It also has three guides, which are no part of the guarantee. `excess` is that
#'   audit's estimate of [how far the expert departs from its references][verify_experts()], and
#'   `excess_high` a rough 95% limit for it. `log_odds` is how far the series so far suspects a
#'   move.
#' * `glance()`: one row, with the number of `audits`, the latest one's `status`, the `level`, the
#'   widest `tolerance`, the number of experts with each verdict, and what was spent. `unseen` is
#'   the greatest `excess_high` of the experts who are clear.
#' @examples
#' set.seed(1)
#' chances <- plogis(matrix(rnorm(400, sd = 3), 2))[rep(1:2, 4), ]
#' fit <- verify_experts(bandit_bernoulli(chances), c(`1` = "a", `2` = "b"), tolerance = 0.2)
#' audit <- audit_groups(fit, bandit_bernoulli(chances), budget = 200)
#' tidy(audit)
#' glance(audit)
#' @export
tidy.banditclust_audit <- function(x, what = c("experts", "history"), ...) {
  x <- check_audit(x)
  rows <- x$history
  if (check_choice(what, "what", c("experts", "history")) == "experts") {
    rows <- vctrs::vec_slice(rows, rows$audit == x$audits | rows$verdict == "moved")
    rows <- vctrs::vec_slice(rows, order(match(rows$expert, x$series$experts)))
  }
  first <- c("expert", "group")
  named <- list(group_name = x$group_names[rows$group])
  do.call(
    new_frame,
    c(rows[first], named, rows[c("verdict", setdiff(names(rows), c(first, "verdict")))])
  )
}

#' @rdname tidy.banditclust_audit
#' @export
glance.banditclust_audit <- function(x, ...) {
  x <- check_audit(x)
  experts <- tidy.banditclust_audit(x)
  greatest <- function(values) if (all(is.na(values))) NA_real_ else max(values, na.rm = TRUE)
  count <- function(verdict) sum(experts$verdict == verdict)
  new_frame(
    audits = x$audits,
    status = x$status,
    passed = x$passed,
    level = x$level,
    tolerance = greatest(x$tolerance),
    clear = count("clear"),
    untested = count("untested"),
    suspect = count("suspect"),
    moved = count("moved"),
    unseen = greatest(experts$excess_high[experts$verdict == "clear"]),
    queries = x$queries,
    cost = x$cost,
    total_queries = x$total_queries
  )
}
