#' @export
plot.banditclust_short_form <- function(x, ...) {
  if (nrow(x) == 0) {
    fail("argument", "{.arg x} has no task to draw, since none of those offered was seen to vary.")
  }
  priced <- any(x$cost != x$length)
  ggplot2::ggplot(x, ggplot2::aes(.data$cost, 100 * .data$error, group = 1)) +
    joining_line(NULL, cbind(x, all = 1), "all", colour = muted) +
    ggplot2::geom_point(colour = safe_colours[1], size = point_look(nrow(x))$size) +
    ggplot2::scale_x_continuous(
      breaks = if (priced) few_breaks else unique(round(pretty(x$cost)))
    ) +
    count_axis() +
    ggplot2::labs(
      title = "The short form at each length",
      x = if (priced) "Cost for each expert" else "Tasks",
      y = "Labels unlike the whole test's (%)"
    ) +
    plot_theme()
}
