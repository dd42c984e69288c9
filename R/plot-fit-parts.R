# Parts that the figures of all fits share.

# `experts` has `expert`, `group`, `x`, `y` and `clarity`. With `label`, names take the y axis.
plot_experts <- function(experts, fit, label, y_title, backdrop, y_scale = count_axis()) {
  most_named <- 110
  if (label) {
    experts <- experts[utils::head(order(experts$clarity), most_named), ]
    experts <- experts[order(experts$panel %||% experts$x, experts$x), ]
    experts$y <- seq_len(nrow(experts))
    y_scale <- ggplot2::scale_y_continuous(
      breaks = experts$y,
      labels = short_id(experts$expert),
      expand = ggplot2::expansion(add = 0.7)
    )
  }
  verdict <- verdicts(fit)[match_ids(experts$expert, fit$experts)]
  experts$group <- group_factor(experts$group, fit$group_names, verdict)
  look <- point_look(nrow(experts))
  ggplot2::ggplot(experts, ggplot2::aes(.data$x, .data$y)) +
    backdrop +
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$group, shape = .data$group),
      size = look$size,
      alpha = if (label) 1 else look$alpha
    ) +
    y_scale +
    group_scales(experts$group) +
    ggplot2::labs(y = if (label) "Expert" else y_title, colour = NULL, shape = NULL) +
    plot_theme() +
    if (label && nrow(experts) > 40) ggplot2::theme(axis.text.y = ggplot2::element_text(size = 6))
}

# Bands across the plot, behind the points.
shaded <- function(low, high) {
  ends <- ggplot2::aes(xmin = .data$low, xmax = .data$high, ymin = -Inf, ymax = Inf)
  ggplot2::geom_rect(ends, new_frame(low = low, high = high), alpha = 0.15, inherit.aes = FALSE)
}

most_panels <- 6

panels <- function(scales) ggplot2::facet_wrap("panel", ncol = 2, scales = scales)

task_panels <- function(task, shown) {
  factor(match(task, shown), seq_along(shown), paste("Task", short_id(shown)))
}

# `means` has `mean`, its group's `name` and a `panel`.
group_means_plot <- function(means, backdrop) {
  ggplot2::ggplot(means, ggplot2::aes(.data$mean, .data$name, colour = .data$name)) +
    backdrop +
    ggplot2::geom_point(ggplot2::aes(shape = .data$name), size = 2) +
    group_scales(means$name) +
    ggplot2::scale_y_discrete(limits = rev, labels = function(name) sub("^Group ", "", name)) +
    panels("free_x") +
    ggplot2::scale_x_continuous(breaks = few_breaks) +
    ggplot2::labs(title = "The tasks that tell the groups apart", y = "Group") +
    plot_theme() +
    ggplot2::theme(legend.position = "none")
}
