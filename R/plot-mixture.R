# Figures of a fit with `chances` or `profiles`.

plot_log_odds <- function(fit, label) {
  experts <- tidy(fit)
  odds <- unname(fit$log_odds)
  experts[c("x", "y", "clarity")] <- list(odds, experts$queries, abs(odds))
  read <- !is.na(odds)
  plot_experts(experts[read, ], fit, label, "Queries", shaded(-log(19), log(19))) +
    ggplot2::labs(
      title = paste(counted(sum(read), "expert"), "under the fitted mixture"),
      subtitle = "In the band, its confidence is under 95%",
      x = "Log odds of group 2"
    )
}

# Each group's means on the best tasks.
profile_points <- function(fit, most_tasks) {
  if (nrow(fit$profiles) == 0) {
    fail("argument", "{.arg x} has no answers to plot yet.")
  }
  points <- fit$profiles[
    fit$profiles$task %in% utils::head(unique(fit$profiles$task), most_tasks),
  ]
  points$title <- profile_names(points)
  points$panel <- task_panels(points$title, unique(points$title))
  points$name <- group_factor(c(points$group, fit$k), fit$group_names)[seq_len(nrow(points))]
  points
}

plot_profiles <- function(fit) {
  group_means_plot(profile_points(fit, most_panels), NULL) + ggplot2::labs(x = "Mean")
}

# In each task's standard deviations, from the middle of the groups.
standardised_means <- function(points, fit) {
  task <- match(points$task, fit$tasks)
  spread <- replace(sqrt(fit$model$tasks$variance[task]), is_categorical(fit, task), 0.5)
  (points$mean - stats::ave(points$mean, points$panel)) / ifelse(spread > 0, spread, 1)
}

# Would the gaps between the groups be lost among the differences between the tasks?
scales_differ <- function(points) {
  span <- function(x) diff(range(x))
  stats::median(tapply(points$mean, points$panel, span)) < span(points$mean) / 8
}

plot_mixture <- function(fit, standardise) {
  if (is.null(fit$chances)) {
    fail("argument", "{.arg x} has no chances to plot. {.fn method_mixture} gives them.")
  }
  points <- profile_points(fit, 8)
  most_bars <- 1000
  experts <- order(fit$groups, -fit$confidence, na.last = NA)
  experts <- experts[unique(round(seq(1, length(experts), length.out = most_bars)))]
  k <- ncol(fit$chances)
  names <- group_titles(k, fit$group_names)
  standardise <- standardise %||% (fit$k > 1 && isTRUE(scales_differ(points)))
  units <- if (standardise) "standard deviations" else "the answers' units"
  panels <- c("Each expert's chances", paste("Group means, in", units))
  panel <- function(place) factor(panels[place], panels)
  tops <- c(apply(fit$chances[experts, , drop = FALSE], 1, cumsum))
  bars <- new_frame(
    panel = rep(panel(1), length(tops)),
    x = rep(seq_along(experts), each = k),
    bottom = tops - c(t(fit$chances[experts, ])),
    top = tops,
    name = factor(rep(names, length(experts)), names)
  )
  tasks <- short_id(unique(points$title))
  points$y <- if (standardise) standardised_means(points, fit) else points$mean
  points$x <- 1 + as.integer(points$panel)
  points$name <- factor(names[points$group], names)
  points$panel <- panel(2)
  colours <- rep_len(safe_colours, k)
  look <- ggplot2::aes(.data$x, .data$y, colour = .data$name, shape = .data$name)
  ggplot2::ggplot() +
    ggplot2::geom_rect(
      ggplot2::aes(
        xmin = (.data$x - 1) / length(experts),
        # Bars overlap, or seams would show between them.
        xmax = pmin(1, (.data$x + 0.5) / length(experts)),
        ymin = .data$bottom,
        ymax = .data$top,
        fill = .data$name
      ),
      bars,
      show.legend = FALSE
    ) +
    joining_line(look[1:3], points, "name", alpha = 0.5) +
    ggplot2::geom_point(look, points, size = 2) +
    ggplot2::facet_wrap(ggplot2::vars(.data$panel), ncol = 1, scales = "free") +
    # The experts lie from 0 to 1, and the tasks from 2 on.
    ggplot2::scale_x_continuous(breaks = 1 + seq_along(tasks), labels = tasks, expand = c(0.1, 0)) +
    ggplot2::scale_fill_manual(values = stats::setNames(colours, names)) +
    group_scales(factor(names, c(names, "No label"))) +
    ggplot2::labs(
      title = paste(counted(sum(!is.na(fit$groups)), "expert"), "under the fitted mixture"),
      x = "Task, the best first",
      y = NULL,
      colour = NULL,
      shape = NULL
    ) +
    plot_theme() +
    ggplot2::guides(
      x = ggplot2::guide_axis(n.dodge = min(3, ceiling(max(nchar(tasks) + 1) * length(tasks) / 36)))
    )
}

plot_k_table <- function(fit) {
  if (NROW(fit$k_table) < 2) {
    fail(
      "argument",
      "{.arg x} has not compared numbers of groups.",
      i = "{.fn method_mixture} does, with a range such as {.code k = 1:6}."
    )
  }
  table <- fit$k_table
  ggplot2::ggplot(table, ggplot2::aes(.data$k, .data$score)) +
    ggplot2::geom_line(colour = muted) +
    ggplot2::geom_point(size = 2) +
    ggplot2::geom_point(
      data = table[which.max(table$score), ],
      size = 4,
      colour = safe_colours[2]
    ) +
    ggplot2::scale_x_continuous(breaks = table$k) +
    ggplot2::scale_y_continuous(labels = axis_numbers) +
    ggplot2::labs(
      title = "The evidence for each number of groups",
      subtitle = "Numbers within about 5 of the best are in doubt",
      x = "Groups",
      y = "Log evidence, less the best"
    ) +
    plot_theme()
}
