#' Plot an instance
#'
#' Shows the gap between two groups on each task, or each of several groups' distance from the
#' task's median. The baselines are left out, since they change nothing.
#'
#' @param x An [instance][two_groups()].
#' @param ... Not used.
#' @return A ggplot object.
#' @examples
#' plot(sparse_instance(n = 100, d = 200, s = 20, gap = 2 / sqrt(1:20), theta = 0.2))
#' @export
plot.banditclust_instance <- function(x, ...) {
  facts <- summary(x)
  centres <- centres_of(x)
  two <- nrow(centres) == 2
  gaps <- if (two) rbind(facts$gaps) else sweep(centres, 2, apply(centres, 2, stats::median))
  shown <- which(gaps != 0)
  points <- new_frame(
    # Groups that share a mean stand side by side.
    task = col(gaps)[shown] + 0.7 * (row(gaps)[shown] - (nrow(gaps) + 1) / 2) / nrow(gaps),
    gap = gaps[shown],
    group = group_factor(row(gaps))[shown]
  )
  look <- point_look(length(shown))
  ggplot2::ggplot(points, ggplot2::aes(.data$task, .data$gap, colour = .data$group)) +
    ggplot2::geom_hline(yintercept = 0, colour = muted) +
    ggplot2::geom_segment(
      ggplot2::aes(xend = .data$task, yend = 0),
      alpha = look$alpha / 2,
      show.legend = FALSE
    ) +
    ggplot2::geom_point(
      ggplot2::aes(shape = .data$group),
      size = look$size,
      alpha = look$alpha,
      show.legend = !two
    ) +
    group_scales(points$group) +
    ggplot2::scale_x_continuous(
      limits = c(0.6, facts$d + 0.4),
      labels = axis_numbers,
      breaks = function(ends) unique(round(pretty(ends)))
    ) +
    ggplot2::labs(
      title = sprintf("Gaps on %s of %s", count_text(facts$s), counted(facts$d, "task")),
      subtitle = wrapped(sprintf("Groups of %s experts", in_words(count_text(facts$sizes)))),
      x = "Task",
      y = if (two) "Group 2 minus group 1" else "Mean minus the median",
      colour = NULL,
      shape = NULL
    ) +
    plot_theme()
}
