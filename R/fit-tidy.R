# A fit as data frames.

#' @rdname banditclust_fit
#' @export
tidy.banditclust_fit <- function(x, ...) {
  x <- check_fit(x)
  none <- rep(NA_real_, length(x$groups))
  new_frame(
    expert = x$experts,
    group = unname(x$groups),
    guess = unname(x$guess),
    confidence = unname(x$confidence) %||% none,
    queries = unname(x$queries_by_expert),
    task = x$evidence$task %||% x$tasks[none],
    draws = x$evidence$draws %||% none,
    mean = x$evidence$mean %||% none,
    group_name = x$group_names[x$groups]
  )
}

#' @rdname banditclust_fit
#' @export
glance.banditclust_fit <- function(x, ...) {
  x <- check_fit(x)
  sizes <- group_sizes(x$groups)
  do.call(
    new_frame,
    c(
      list(
        method = method_traits(x$method)$label,
        status = x$status,
        guaranteed = x$guaranteed,
        delta = x$delta,
        experts = length(x$experts),
        tasks = length(x$tasks)
      ),
      stats::setNames(as.list(sizes), paste0("group_", seq_along(sizes))),
      list(
        undecided = sum(is.na(x$groups)),
        task = x$task,
        queries = x$queries,
        rounds = x$rounds,
        k = x$k,
        checked = x$checked,
        expected_wrong = expected_wrong(x),
        cost = x$cost,
        mistakes = x$mistakes
      )
    )
  )
}
