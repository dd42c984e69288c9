#' Which tasks tell which groups apart
#'
#' Lists each task and pair of groups whose confidence limits do not overlap. The guarantee covers
#' the whole table at once. The method measures only the tasks that it needs, so others may differ
#' too.
#'
#' @param fit A [fit][banditclust_fit] of [method_sequential()].
#' @return A data frame with the `task`, the group that scores `higher` there and the one that
#'   scores `lower`, their estimated `gap`, and the least that it can be (`at_least`). It goes pair
#'   by pair, the widest gap first.
#' @examples
#' set.seed(1)
#' inst <- many_groups(rbind(c(0, 0, 0), c(2, 0, 0), c(2, 0, -3)), groups = rep(1:3, 10))
#' separating_tasks(cluster_experts(bandit_gaussian(inst), k = 3))
#' @export
separating_tasks <- function(fit) {
  limits <- check_fit(fit)$limits
  if (is.null(limits)) {
    fail(
      "argument",
      "{.arg fit} has no confidence limits. {.fn method_sequential} gives them, once it has
       found two groups."
    )
  }
  pairs <- merge(limits, limits, by = "task", suffixes = c("", "_low"))
  pairs <- pairs[pairs$lower > pairs$upper_low, ]
  table <- new_frame(
    task = pairs$task,
    higher = pairs$group,
    lower = pairs$group_low,
    gap = pmax(pairs$mean - pairs$mean_low, pairs$lower - pairs$upper_low),
    at_least = pairs$lower - pairs$upper_low
  )
  # A fit of an earlier release may list a task twice.
  table <- table[
    order(pmin(table$higher, table$lower), pmax(table$higher, table$lower), -table$at_least),
  ]
  `row.names<-`(table[!duplicated(table[1:3]), ], NULL)
}
