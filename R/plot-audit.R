#' Plot a series of audits
#'
#' Shows how far each expert departed from its references in each audit, which is its
#' [excess][verify_experts()], against the tolerance. Without a tolerance, it shows the log odds by
#' which the series suspects a move. Both are only guides. The marks show the verdicts.
#'
#' @param x An audit, from [audit_groups()].
#' @param experts `NULL`, or the ids of up to 24 experts to show. `NULL` shows the 12 who have been
#'   most in doubt.
#' @inherit plot.banditclust_instance params return
#' @examples
#' set.seed(1)
#' chances <- plogis(matrix(rnorm(400, sd = 3), 2))[rep(1:2, 3), ]
#' audit <- verify_experts(bandit_bernoulli(chances), c(`1` = "a", `2` = "b"), tolerance = 0.2)
#' for (week in 1:6) {
#'   if (week == 4) chances[5, ] <- 0.5
#'   audit <- audit_groups(audit, bandit_bernoulli(chances), budget = 200)
#' }
#' plot(audit)
#' @export
plot.banditclust_audit <- function(x, experts = NULL, ...) {
  x <- check_audit(x)
  if (is.null(x$series)) {
    fail("argument", "This audit is from release 0.4.0 or before, which kept nothing to plot.")
  }
  rows <- x$history
  all <- unique(rows$expert)
  shown <- if (is.null(experts)) {
    utils::head(unique(rows$expert[order(rows$verdict != "moved", -rows$log_odds)]), 12)
  } else {
    check_limit(length(experts), 24, "The number of {.arg experts}")
    all[locate(experts, all, "experts", distinct = TRUE)]
  }
  shown <- all[all %in% shown]
  rows <- rows[rows$expert %in% shown, ]
  has_excess <- !anyNA(x$tolerance[rows$group])
  rows$y <- if (has_excess) rows$excess else rows$log_odds
  rows$panel <- factor(match(rows$expert, shown), seq_along(shown), short_id(shown))
  rows$verdict <- factor(rows$verdict, c("clear", "untested", "suspect", "moved"))
  rows$tolerance <- x$tolerance[rows$group]
  # One who was named by a contrast or for its silence may have no estimate, and must still show.
  rows$y[!is.finite(rows$y)] <- ifelse(rows$verdict == "moved", Inf, -Inf)[!is.finite(rows$y)]
  by_verdict <- function(values) stats::setNames(values, levels(rows$verdict))
  limit <- ggplot2::aes(yintercept = .data$tolerance)
  ggplot2::ggplot(rows, ggplot2::aes(.data$audit, .data$y)) +
    (if (has_excess) {
      ggplot2::geom_hline(limit, rows[!duplicated(rows$panel), ], colour = muted, linetype = 2)
    }) +
    joining_line(NULL, rows[is.finite(rows$y), ], "panel", colour = muted) +
    ggplot2::geom_point(ggplot2::aes(colour = .data$verdict, shape = .data$verdict), size = 1.6) +
    ggplot2::scale_colour_manual(
      values = by_verdict(c(safe_colours[1], muted, safe_colours[c(5, 2)]))
    ) +
    ggplot2::scale_shape_manual(values = by_verdict(c(16, 1, 17, 15))) +
    ggplot2::scale_x_continuous(breaks = function(ends) unique(round(few_breaks(ends)))) +
    ggplot2::scale_y_continuous(breaks = few_breaks) +
    ggplot2::coord_cartesian(clip = "off") +
    ggplot2::facet_wrap("panel", ncol = 3) +
    ggplot2::labs(
      title = sprintf(
        "%s of %s in %s",
        length(shown),
        counted(length(all), "expert"),
        counted(x$audits, "audit")
      ),
      subtitle = if (has_excess) "The dashed line is the tolerance.",
      caption = if (!all(is.finite(rows$y))) "A mark on the edge has no estimate.",
      x = "Audit",
      y = if (has_excess) "Excess" else "Log odds of a move",
      colour = NULL,
      shape = NULL
    ) +
    plot_theme()
}
