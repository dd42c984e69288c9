# The figure of a fit with `cores`.

plot_scores <- function(fit, label) {
  scores <- fit$scores
  titles <- sub("^Group", "group", group_titles(max(scores$to), fit$group_names))
  pairs <- sprintf("From %s to %s", titles[scores$from], titles[scores$to])
  # The pairs that are hardest to tell apart come first.
  shown <- utils::head(names(sort(-tapply(scores$se, pairs, mean))), most_panels)
  at <- match_ids(scores$expert, fit$experts)
  experts <- new_frame(
    expert = scores$expert,
    group = unname(fit$groups[at]),
    x = scores$score,
    y = unname(fit$queries_by_expert[at]),
    clarity = abs(scores$score - 0.5),
    panel = factor(pairs, sort(shown))
  )
  backdrop <- ggplot2::geom_rect(
    ggplot2::aes(xmin = .data$low, xmax = .data$high),
    new_frame(low = c(-Inf, 0.75), high = c(0.25, Inf)),
    ymin = -Inf,
    ymax = Inf,
    alpha = 0.12,
    inherit.aes = FALSE
  )
  y_scale <- ggplot2::scale_y_log10(labels = axis_numbers)
  panels <- ggplot2::facet_wrap(
    ggplot2::vars(.data$panel),
    ncol = 2,
    scales = if (label) "free_y" else "fixed"
  )
  plot_experts(experts[!is.na(experts$panel), ], fit, label, y_scale, "Queries", backdrop) +
    panels +
    ggplot2::scale_x_continuous(breaks = c(0, 0.5, 1)) +
    ggplot2::labs(
      title = paste(counted(length(unique(at)), "expert"), "against the groups' cores"),
      subtitle = "The shaded parts hold the cores. Scores are noisy.",
      x = "Score, from one group's centre to the other's"
    )
}
