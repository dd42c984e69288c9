# Okabe and Ito's colours, which colour-blind readers can tell apart.
safe_colours <- c("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
muted <- "grey60"

plot_theme <- function() {
  ggplot2::theme_minimal() +
    ggplot2::theme(
      legend.position = "bottom",
      panel.grid.minor = ggplot2::element_blank(),
      panel.spacing.x = ggplot2::unit(1.5, "lines"),
      plot.title.position = "plot",
      plot.margin = ggplot2::margin(6, 18, 6, 6)
    )
}

axis_numbers <- function(x) {
  vapply(
    x,
    format,
    "",
    big.mark = ",",
    decimal.mark = ".",
    scientific = 6,
    digits = 3,
    drop0trailing = TRUE
  )
}

# Points shrink and fade as they multiply.
point_look <- function(count) {
  list(size = max(0.5, min(2.2, 7 / count^0.25)), alpha = max(0.25, min(1, 4 / count^0.25)))
}

solid_legend <- function() ggplot2::guide_legend(override.aes = list(alpha = 1, size = 2))

#' Plot an instance
#'
#' Shows the gap between the groups on each task. The baselines are left out, since they change
#' nothing.
#'
#' @param x An [instance][two_groups()].
#' @param ... Not used.
#' @return A ggplot object.
#' @examples
#' plot(sparse_instance(n = 100, d = 200, s = 20, gap = 2 / sqrt(1:20), theta = 0.2))
#' @export
plot.banditclust_instance <- function(x, ...) {
  facts <- summary(x)
  task <- which(facts$gaps != 0)
  look <- point_look(length(task))
  ggplot2::ggplot(
    new_frame(task = task, gap = unname(facts$gaps[task])),
    ggplot2::aes(.data$task, .data$gap)
  ) +
    ggplot2::geom_hline(yintercept = 0, colour = muted) +
    ggplot2::geom_segment(
      ggplot2::aes(xend = .data$task, yend = 0),
      colour = safe_colours[1],
      alpha = look$alpha / 2
    ) +
    ggplot2::geom_point(colour = safe_colours[1], size = look$size, alpha = look$alpha) +
    ggplot2::scale_x_continuous(
      limits = c(1, facts$d),
      labels = axis_numbers,
      breaks = function(ends) unique(round(pretty(ends)))
    ) +
    ggplot2::labs(
      title = sprintf("Gaps on %s of %s", count_text(facts$s), counted(facts$d, "task")),
      subtitle = sprintf("Groups of %s experts", groups_text(x$groups)),
      x = "Task",
      y = "Group 2 minus group 1"
    ) +
    plot_theme()
}

#' Plot the rounds of Sequential Halving
#'
#' Shows each surviving arm's mean in each round, and whether the arm was kept.
#'
#' @param x A result of [sequential_halving()] with `history = TRUE`.
#' @inherit plot.banditclust_instance params return
#' @examples
#' plot(sequential_halving(c(rep(0, 60), 0.5, 0.5, 1, 1), budget = 3000, history = TRUE))
#' @export
plot.banditclust_halving <- function(x, ...) {
  rounds <- x$history
  if (is.null(rounds)) {
    fail("argument", "{.arg x} has no rounds to plot. Run it with {.code history = TRUE}.")
  }
  rounds <- rounds[!is.na(rounds$mean), ]
  rounds$fate <- factor(ifelse(rounds$kept, "kept", "dropped"), c("kept", "dropped"))
  if (x$absolute) {
    rounds$mean <- abs(rounds$mean)
  }
  # Arms fan out by a fixed rule, so that a plot draws no random number.
  rounds$place <- rounds$round + 0.5 * ((rounds$arm * 0.618034) %% 1 - 0.5)
  look <- point_look(nrow(rounds))
  arms <- tabulate(rounds$round)
  breaks <- unique(round(seq(1, length(arms), length.out = min(9, length(arms)))))
  ggplot2::ggplot(rounds, ggplot2::aes(.data$place, .data$mean)) +
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$fate, shape = .data$fate),
      size = look$size,
      alpha = look$alpha
    ) +
    ggplot2::geom_path(data = rounds[rounds$arm == x$best, ], colour = safe_colours[2]) +
    ggplot2::scale_colour_manual(
      values = c(kept = safe_colours[1], dropped = muted),
      guide = solid_legend()
    ) +
    ggplot2::scale_x_continuous(
      breaks = breaks,
      labels = paste0(breaks, "\n(", count_text(arms[breaks]), ")")
    ) +
    ggplot2::labs(
      title = "Sequential Halving",
      subtitle = paste("The line follows the winner, arm", x$best),
      x = "Round (arms left)",
      y = if (x$absolute) "Absolute mean in the round" else "Mean in the round",
      colour = NULL,
      shape = NULL
    ) +
    plot_theme()
}
