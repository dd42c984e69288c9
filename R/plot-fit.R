#' Plot a fit
#'
#' The default plot, `type = "experts"`, shows the evidence for each expert's label.
#'
#' * For [method_sequential()], that is the expert's mean on the task that labelled the most
#'   experts, against its number of answers. The shaded band is proved to lie between the two
#'   groups' means. With more groups, up to six tasks have a panel each.
#' * For [method_mixture()], it is the expert's log odds. With more than two groups, the plot is
#'   that of `type = "mixture"`.
#' * For [method_batched()] and [method_nearest()], it is the expert's place between the centres of
#'   two groups, for up to six pairs of groups. The bars are only a guide.
#' * For [verify_experts()], it is the expert's excess, with its proved limits.
#'
#' `type = "groups"` shows each group's mean on the tasks that matter most, with confidence limits
#' for the sequential method. `type = "mixture"` shows a mixture's chances and means together.
#' `type = "k"` shows its evidence for each number of groups.
#' `type = "queries"` shows where the queries went: by step, by task and by group. With `prices`, it
#' shows their cost by step and by task.
#'
#' @param x A [fit][banditclust_fit].
#' @param type `"experts"`, `"queries"`, `"groups"`, `"mixture"` or `"k"`. In place of the first,
#'   a fit with no evidence on experts, as from [method_uniform()], shows its queries.
#' @param label A flag: name the experts, on the y axis? The default does for up to 30. Of more
#'   than 110, only the least clear are named.
#' @param standardise `NULL` or a flag: should `"mixture"` show the means in standard deviations,
#'   rather than in the answers' own units? `NULL` does so only if the tasks' scales differ much.
#' @inherit plot.banditclust_instance params return
#' @examples
#' set.seed(1)
#' fit <- cluster_experts(bandit_gaussian(sparse_instance(n = 300, d = 50, s = 5, gap = 1)))
#' plot(fit)
#' plot(fit, type = "queries")
#' @export
plot.banditclust_fit <- function(
  x,
  type = c("experts", "queries", "groups", "mixture", "k"),
  label = length(x$groups) <= 30,
  standardise = NULL,
  ...
) {
  type <- check_choice(type, "type", c("experts", "queries", "groups", "mixture", "k"))
  label <- check_flag(label, "label")
  standardise <- if (!is.null(standardise)) check_flag(standardise, "standardise")
  x <- check_fit(x)
  switch(
    type,
    experts = plot_each_expert(x, label, standardise),
    queries = plot_queries(x),
    groups = if (!is.null(x$profiles)) plot_profiles(x) else plot_limits(x),
    mixture = plot_mixture(x, standardise),
    k = plot_k_table(x)
  )
}

plot_each_expert <- function(fit, label, standardise) {
  if (NROW(fit$excess) > 0) {
    plot_excess(fit, label)
  } else if (NROW(fit$scores) > 0) {
    plot_scores(fit, label)
  } else if (any(!is.na(fit$log_odds))) {
    plot_log_odds(fit, label)
  } else if (any(!is.na(fit$chances))) {
    plot_mixture(fit, standardise)
  } else if (any(fit$evidence$draws > 0)) {
    if (fit$k > 2) plot_evidence_by_task(fit, label) else plot_evidence(fit, label)
  } else {
    plot_queries(fit)
  }
}

plot_evidence <- function(fit, label) {
  experts <- tidy(fit)
  task <- if (fit$task %in% experts$task) fit$task else stats::na.omit(experts$task)[1]
  experts <- experts[experts$task %in% task, ]
  limits <- fit$limits[fit$limits$task == task, ][1:2, ]
  band <- if (!is.null(limits) && isTRUE(min(limits$upper) < max(limits$lower))) {
    c(min(limits$upper), max(limits$lower))
  }
  clarity <- abs(experts$mean - mean(band %||% range(experts$mean)))
  experts[c("x", "y", "clarity")] <- list(experts$mean, experts$draws, clarity)
  plot_experts(experts, fit, label, "Draws", if (!is.null(band)) shaded(band[1], band[2])) +
    ggplot2::labs(
      title = wrapped(paste(counted(nrow(experts), "expert"), "on task", short_id(task)), 42),
      x = "Mean of the expert's draws",
      subtitle = if (!is.null(band)) "The band is certified to lie between the groups"
    )
}

plot_evidence_by_task <- function(fit, label) {
  experts <- tidy(fit)
  shown <- utils::head(intersect(fit$limits$task, experts$task), most_panels)
  experts <- experts[experts$task %in% shown, ]
  experts$panel <- task_panels(experts$task, shown)
  experts[c("x", "y", "clarity")] <- list(experts$mean, experts$draws, -experts$draws)
  plot_experts(experts, fit, label, "Draws", NULL, count_axis(breaks = few_breaks)) +
    panels(if (label) "free" else "free_x") +
    ggplot2::scale_x_continuous(breaks = few_breaks) +
    ggplot2::labs(
      title = paste(counted(nrow(experts), "expert"), "on their most asked tasks"),
      x = "Mean of the expert's draws"
    )
}

plot_limits <- function(fit) {
  if (is.null(fit$limits)) {
    fail(
      "argument",
      "{.arg x} has no group means to plot.",
      i = "{.fn method_sequential} gives them once it has found two groups."
    )
  }
  shown <- utils::head(intersect(fit$limits$task, separating_tasks(fit)$task), most_panels)
  limits <- fit$limits[fit$limits$task %in% shown & !is.na(fit$limits$mean), ]
  limits <- limits[!duplicated(limits[c("task", "group")]), ]
  limits$panel <- task_panels(limits$task, shown)
  limits$name <- group_factor(limits$group, fit$group_names)
  ranges <- ggplot2::geom_linerange(ggplot2::aes(xmin = .data$lower, xmax = .data$upper))
  group_means_plot(limits, ranges) + ggplot2::labs(x = "Mean, with confidence limits")
}

plot_queries <- function(fit) {
  priced <- !is.null(fit$prices)
  spent <- cost_by_task(fit)
  busiest <- utils::head(order(-spent), min(6, sum(spent > 0)))
  by_task <- stats::setNames(spent[busiest], short_id(fit$tasks[busiest]))
  others <- sum(spent > 0) - length(busiest)
  if (others > 0) {
    by_task[counted(others, "other")] <- fit$cost - sum(by_task)
  }
  parts <- list(Step = fit$cost_by_step, Task = by_task)
  if (!priced) {
    parts$Experts <- tapply(
      fit$queries_by_expert,
      droplevels(group_factor(fit$groups, fit$group_names)),
      sum
    )
  }
  names <- unlist(lapply(parts, names), use.names = FALSE)
  bars <- new_frame(
    part = factor(rep(names(parts), lengths(parts)), names(parts)),
    bar = factor(seq_along(names), rev(seq_along(names))),
    queries = unlist(lapply(parts, as.vector), use.names = FALSE)
  )
  ggplot2::ggplot(bars, ggplot2::aes(.data$queries, .data$bar)) +
    ggplot2::geom_col(fill = safe_colours[1], orientation = "y") +
    ggplot2::facet_grid(
      rows = ggplot2::vars(.data$part),
      scales = "free_y",
      space = "free_y",
      switch = "y"
    ) +
    ggplot2::scale_y_discrete(labels = function(bar) names[as.integer(bar)]) +
    ggplot2::scale_x_continuous(breaks = few_breaks, labels = axis_numbers) +
    ggplot2::labs(
      title = if (priced) {
        paste("Where a cost of", amount_text(fit$cost), "went")
      } else {
        paste("Where", counted(fit$queries, "query", "queries"), "went")
      },
      x = if (priced) "Cost" else "Queries",
      y = NULL
    ) +
    plot_theme() +
    ggplot2::theme(strip.placement = "outside", panel.grid.major.y = ggplot2::element_blank())
}
