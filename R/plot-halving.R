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
      guide = solid_legend(levels(rounds$fate))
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
