# Exact recovery against the budget, for methods that stop by themselves and those that do not.

plot_recovery <- function(experiment, design) {
  runs <- recovery_runs(experiment, design)
  parts <- lapply(split(runs, runs[c("panel", "method")], drop = TRUE), function(runs) {
    stops_short <- length(unique(runs$budget)) == 1 && any(runs$cost < 0.9 * runs$budget)
    if (stops_short) recovery_curve(runs) else recovery_points(runs)
  })
  figures <- do.call(rbind, unname(parts))
  points <- figures[!figures$curve, ]
  # A curve runs on from its last run to the edge.
  ends <- figures[figures$curve & !duplicated(figures[c("panel", "method")], fromLast = TRUE), ]
  curves <- rbind(figures[figures$curve, ], replace(ends, "x", rep(max(figures$x), nrow(ends))))
  dodge <- side_by_side(points$x, logged = TRUE)
  interval <- ggplot2::aes(ymin = .data$lower, ymax = .data$upper)
  ggplot2::ggplot(figures, ggplot2::aes(.data$x, .data$rate, colour = .data$method)) +
    ggplot2::geom_step(data = curves) +
    ggplot2::geom_linerange(interval, points, position = dodge, alpha = 0.4, show.legend = FALSE) +
    joining_line(NULL, points, c("panel", "method"), position = dodge) +
    ggplot2::geom_point(ggplot2::aes(shape = .data$method), points, position = dodge) +
    ggplot2::scale_x_log10(labels = short_numbers) +
    ggplot2::scale_y_continuous(limits = 0:1, breaks = 0:2 / 2) +
    ggplot2::labs(
      x = if (isTRUE(experiment$priced)) "Budget" else "Budget, in queries",
      y = success_text(experiment, "Exact recovery")
    ) +
    method_look(figures)
}

recovery_runs <- function(experiment, design) {
  runs <- with_measures(experiment$runs)
  spec <- experiment[["spec"]] %||% experiment[c("design", "methods")]
  methods <- names(experiment$methods)
  budget_of <- function(row, method) row_budget(spec, row, method) %||% Inf
  budgets <- outer(seq_len(nrow(design)), seq_along(methods), Vectorize(budget_of))
  settings <- setdiff(varying_columns(design), "budget")
  new_frame(
    panel = panel_titles(design, character(), settings)[runs$row],
    method = factor(runs$method, methods),
    budget = budgets[cbind(runs$row, match(runs$method, methods))],
    cost = pmax(min(runs$cost[runs$cost > 0], 1, na.rm = TRUE), runs$cost, na.rm = TRUE),
    exact = runs$correct %in% TRUE
  )
}

recovery_frame <- function(runs, x, exact, of, curve) {
  figures <- c(list(x = x), rate_with_interval(exact, of, 0.95))
  data.frame(panel = runs$panel[1], method = runs$method[1], figures, curve = curve)
}

recovery_points <- function(runs) {
  budgets <- sort(unique(runs$budget))
  place <- match(runs$budget, budgets)
  exact <- tabulate(place[runs$exact], length(budgets))
  recovery_frame(runs, budgets, exact, tabulate(place), curve = FALSE)
}

recovery_curve <- function(runs) {
  runs <- runs[order(runs$cost), ]
  x <- c(runs$cost[1], runs$cost)
  recovery_frame(runs, x, c(0, cumsum(runs$exact)), nrow(runs), curve = TRUE)
}
