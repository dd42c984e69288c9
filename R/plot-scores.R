# The figures of a fit whose experts have scores, on the line from one centre to another.

plot_scores <- function(fit, label) {
  scores <- fit$scores
  titles <- sub("^Group", "group", group_titles(max(scores$to), fit$group_names))
  pairs <- sprintf("From %s to %s", titles[scores$from], titles[scores$to])
  # The pairs that are hardest to tell apart come first.
  shown <- utils::head(names(sort(-tapply(scores$se, pairs, mean))), most_panels)
  panel <- factor(pairs, sort(shown))
  scores[c("low", "high")] <- two_errors(scores$score, scores$se)
  margin <- fit$method$margin
  # Its claim is of one side of a boundary, or of the cores.
  figure <- if (is.null(margin)) {
    plot_estimates(fit, scores, scores$score, 0.5, panel, label, c(-Inf, 0.75), c(0.25, Inf)) +
      ggplot2::labs(subtitle = "The shaded parts hold the cores.")
  } else {
    plot_estimates(fit, scores, scores$score, 0.5, panel, label, 0.5 - margin, 0.5 + margin) +
      ggplot2::labs(subtitle = if (margin > 0) "In the shaded margin, either label is right.")
  }
  figure +
    ggplot2::scale_x_continuous(breaks = c(0, 0.5, 1)) +
    ggplot2::labs(
      title = paste(counted(length(unique(scores$expert)), "expert"), "between the centres"),
      x = "Share of the way, within two standard errors"
    )
}

two_errors <- function(x, se) list(x - 2 * se, x + 2 * se)

plot_excess <- function(fit, label) {
  is_proved <- NROW(fit$excess_limits) > 0
  excess <- if (is_proved) fit$excess_limits[!is.na(fit$excess_limits$excess), ] else fit$excess
  if (!is_proved) {
    excess[c("low", "high")] <- two_errors(excess$excess, excess$se)
  }
  # A limit far below zero says only that the expert is no worse than a copy.
  excess$low <- pmax(excess$low, min(0, excess$excess) - fit$method$tolerance / 2)
  tolerance <- fit$method$tolerance
  panel <- factor(group_titles(fit$k, fit$group_names))[excess$group]
  against <- if (is.null(fit$claimed)) "the nearest exemplars" else "the claimed models"
  plot_estimates(fit, excess, excess$excess, tolerance, panel, label, -Inf, tolerance) +
    ggplot2::scale_x_continuous(breaks = few_breaks) +
    ggplot2::labs(
      title = paste(counted(nrow(excess), "expert"), "against", against),
      subtitle = "The shaded part is within the tolerance.",
      x = if (is_proved) "Excess, with proved limits" else "Excess, within two standard errors"
    )
}

# `rows` has each `expert`, and its bar's `low` and `high` end. The bands from the arguments `low`
# to `high` are shaded.
plot_estimates <- function(fit, rows, x, boundary, panel, label, low, high) {
  experts <- new_frame(
    expert = rows$expert,
    group = unname(fit$groups[match_ids(rows$expert, fit$experts)]),
    x = x,
    y = stats::ave(x, as.integer(addNA(panel)), FUN = function(x) rank(x, ties.method = "first")),
    low = rows$low,
    high = rows$high,
    clarity = abs(x - boundary),
    panel = panel
  )[!is.na(panel), ]
  backdrop <- list(
    shaded(low, high),
    ggplot2::geom_vline(xintercept = boundary, colour = muted, linetype = 2),
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$low, xmax = .data$high),
      colour = muted,
      alpha = point_look(nrow(experts))$alpha / 2
    )
  )
  y_scale <- ggplot2::scale_y_continuous(breaks = NULL)
  plot_experts(experts, fit, label, "Experts, in order", backdrop, y_scale) +
    panels("free_y")
}
