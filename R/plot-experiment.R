#' Plot an experiment
#'
#' * `type = "queries"` shows each method's mean queries against a design variable, in a band from
#'   the 5% to the 95% quantile, beside the [bounds][budget_lower_bound()]. A ring marks a mean some
#'   of whose runs were unfinished, which may have lowered it. A run is left out as *stuck* if it
#'   spent ten times as much as any that finished, and still did not.
#' * `type = "error"` shows the share of runs without the exact groups, with its exact 95% interval,
#'   and `delta` as a dashed line. An unfinished run counts as an error. Where there are any, a
#'   cross shows the share with a wrong label, which is what `delta` bounds.
#' * `type = "recovery"` shows the share of runs with the exact groups against the budget. A method
#'   that was given several budgets, by a design column `budget`, has a point for each. One that has
#'   a single budget and stops short of it has a curve: the share of runs that were exact and over
#'   within so many queries.
#'
#' Intervals are set a little apart, so that none hides another. The upper bound has an unknown
#' constant, so it is drawn just high enough to bound the methods with a guarantee. With prices,
#' each plot shows cost in place of queries. Any other design variable that varies on its own gets
#' panels.
#'
#' @param x An experiment, from [run_experiment()].
#' @param against `NULL` or a string: the design column for the x axis of the first two types. The
#'   default is the first that varies, or `delta` for the error rate.
#' @param type `"queries"`, `"error"` or `"recovery"`.
#' @param bounds A flag: draw the bounds?
#' @inherit plot.banditclust_instance params return
#' @examples
#' bandit <- function(n = 20) bandit_gaussian(sparse_instance(n, d = 50, s = 10, gap = 1))
#' plot(run_experiment(data.frame(n = c(10, 30, 100)), bandit, replicates = 30))
#' plot(run_experiment(data.frame(delta = c(0.05, 0.2, 0.5)), bandit), type = "error")
#'
#' methods <- list(method_sequential(), method_uniform())
#' budgets <- data.frame(budget = 500 * 2^(0:4))
#' compared <- run_experiment(budgets, bandit, methods, 30, budget = c(sequential = 1e6))
#' plot(compared, type = "recovery")
#' @export
plot.banditclust_experiment <- function(
  x,
  against = NULL,
  type = c("queries", "error", "recovery"),
  bounds = TRUE,
  ...
) {
  type <- check_choice(type, "type", c("queries", "error", "recovery"))
  bounds <- check_flag(bounds, "bounds")
  design <- Filter(is.atomic, x$design)
  design$delta <- x$delta
  if (type != "queries" && all(is.na(x$runs$correct))) {
    fail("argument", "{.arg x} has no run that was scored against a truth.")
  }
  if (type == "recovery") {
    return(plot_recovery(x, design))
  }
  varying <- varying_columns(design)
  if (type == "error" && "delta" %in% varying) {
    varying <- union("delta", varying)
  }
  against <- check_choice(against %||% c(varying, names(design))[1], "against", names(design))

  rows <- rep(seq_len(nrow(design)), each = length(x$methods))
  figures <- experiment_figures(x)
  figures$x <- design[[against]][rows]
  figures$delta <- x$delta[rows]
  # A run that gave every label has not been cut short, whatever its status.
  short <- x$runs$status != "complete" & !with_measures(x$runs)$undecided %in% 0
  figures$cut_short <- colSums(matrix(short, x$replicates))
  figures$method <- factor(figures$method, names(x$methods))
  figures$panel <- panel_titles(design, against, setdiff(varying, against))[rows]
  if (!is.numeric(figures$x)) {
    figures$x <- factor(figures$x, unique(figures$x))
  }
  if (type == "queries") {
    figures <- with_drawn_costs(figures, x, short)
  }

  raising <- if (type == "queries" && bounds) upper_bound_factor(figures, x$methods)
  figures$upper_bound <- figures$upper_bound * (raising %||% 1)

  plot <- ggplot2::ggplot(figures, ggplot2::aes(.data$x, group = .data$method))
  plot <- if (type == "queries") draw_queries(plot, figures, bounds) else draw_errors(plot, figures)
  plot +
    design_axis(figures$x) +
    ggplot2::labs(
      x = against,
      y = measure_title(x, type),
      caption = experiment_caption(figures, type, raising)
    ) +
    method_look(figures)
}

# An unfinished run is stuck if it spent so many times as much as any of its kind that finished.
stuck_multiple <- 10

# A stuck run spends whatever budget it has, so its cost would say only how large that was.
with_drawn_costs <- function(figures, experiment, short) {
  runs <- with_measures(experiment$runs)
  cell <- rep(seq_len(nrow(figures)), each = experiment$replicates)
  ran <- runs$status != "failed"
  dearest <- stats::ave(ifelse(ran & !short, runs$cost, 0), cell, FUN = max)
  is_stuck <- ran & short & dearest > 0 & runs$cost > stuck_multiple * dearest
  figures$stuck <- tabulate(cell[is_stuck], nrow(figures))
  costs <- split(runs$cost[ran & !is_stuck], cell[ran & !is_stuck])
  figures <- figures[as.integer(names(costs)), ]
  drawn <- vapply(
    costs,
    function(cost) c(mean(cost), stats::quantile(cost, c(0.05, 0.95), type = 1)),
    double(3)
  )
  # The log axis has no place for a run that asked nothing.
  drawn[] <- pmax(drawn, min(drawn[drawn > 0], 1))
  figures[c("mean", "q05", "q95")] <- lapply(1:3, function(row) unname(drawn[row, ]))
  figures
}

measure_title <- function(experiment, type) {
  if (type == "queries") {
    if (isTRUE(experiment$priced)) "Mean cost" else "Mean queries"
  } else {
    paste("Runs not", tolower(success_text(experiment, "exact")))
  }
}

# The theorem leaves the upper bound's constant open. This is the least that puts the bound at or
# above every method with a guarantee, or else every method. It is NULL if no bound is drawn.
upper_bound_factor <- function(figures, methods) {
  is_bounded <- vapply(methods, function(method) method_traits(method)$guarantee, NA)
  is_drawn <- is.finite(figures$upper_bound) & figures$upper_bound > 0
  drawn <- figures[is_drawn & (is_bounded[figures$method] | !any(is_bounded)), ]
  if (nrow(drawn) > 0) max(drawn$mean / drawn$upper_bound)
}

experiment_caption <- function(figures, type, raising) {
  unfinished <- sum(figures$cut_short)
  sentences <- c(
    if (!is.null(raising)) {
      sprintf(
        "The upper bound has an unknown constant. It is drawn with %s, to meet the results.",
        amount_text(signif(raising, 2))
      )
    },
    if (!is.null(raising) && all(figures$lower_bound %in% 0)) "The lower bound is 0 at this delta.",
    if (unfinished > 0) {
      sprintf(
        "%s of %s runs %s unfinished. %s",
        count_text(unfinished),
        count_text(sum(figures$runs)),
        if (unfinished == 1) "was" else "were",
        if (type == "queries") "Rings mark their means." else "Crosses count only wrong labels."
      )
    },
    if (sum(figures$stuck) > 0) {
      sprintf(
        "The means leave out %s stuck until the budget ended.",
        counted(sum(figures$stuck), "run that was", "runs that were")
      )
    }
  )
  if (length(sentences) > 0) paste(vapply(sentences, wrapped, ""), collapse = "\n")
}

design_axis <- function(x) if (is_wide_range(x)) ggplot2::scale_x_log10(labels = short_numbers)

draw_queries <- function(plot, figures, bounds) {
  joined <- is.numeric(figures$x) && length(unique(figures$x)) > 1
  band <- ggplot2::aes(ymin = .data$q05, ymax = .data$q95, fill = .data$method)
  means <- ggplot2::aes(y = .data$mean, colour = .data$method)
  dodge <- if (joined) "identity" else ggplot2::position_dodge(0.3)
  plot +
    (if (bounds) bound_layers(figures, joined)) +
    (if (joined) {
      list(
        ggplot2::geom_ribbon(band, alpha = 0.2),
        joining_line(means, figures, c("panel", "method"))
      )
    }) +
    (if (!joined) {
      ggplot2::geom_linerange(
        ggplot2::aes(ymin = .data$q05, ymax = .data$q95, colour = .data$method),
        position = dodge
      )
    }) +
    ggplot2::geom_point(
      ggplot2::aes(y = .data$mean, colour = .data$method, shape = .data$method),
      position = dodge,
      size = 2
    ) +
    ggplot2::geom_point(
      ggplot2::aes(y = .data$mean, alpha = I(1 * (.data$cut_short > 0))),
      position = dodge,
      shape = 1,
      size = 4
    ) +
    ggplot2::scale_y_log10(labels = axis_numbers)
}

bound_layers <- function(figures, joined) {
  lines <- unique(new_frame(
    x = rep(figures$x, 2),
    panel = rep(figures$panel, 2),
    y = c(figures$lower_bound, figures$upper_bound),
    bound = rep(c("lower bound", "upper bound's shape"), each = nrow(figures))
  ))
  lines <- lines[is.finite(lines$y) & lines$y > 0, ]
  if (nrow(lines) == 0) {
    return(NULL)
  }
  mapping <- ggplot2::aes(y = .data$y, linetype = .data$bound, group = .data$bound)
  list(
    if (joined) {
      joining_line(mapping, lines, c("panel", "bound"), colour = "grey30")
    } else {
      ggplot2::geom_errorbar(
        ggplot2::aes(ymin = .data$y, ymax = .data$y, linetype = .data$bound, group = .data$bound),
        lines,
        colour = "grey30",
        width = 0.6
      )
    },
    ggplot2::scale_linetype_manual(
      values = c("lower bound" = "dashed", "upper bound's shape" = "dotted")
    )
  )
}

draw_errors <- function(plot, figures) {
  dodge <- side_by_side(figures$x)
  allowed <- ggplot2::aes(y = .data$delta, group = 1, linetype = "allowed (delta)")
  level <- ggplot2::aes(yintercept = .data$delta, linetype = "allowed (delta)")
  plot +
    (if (all(tapply(figures$x, figures$panel, function(x) length(unique(x))) > 1)) {
      ggplot2::geom_line(allowed, colour = "grey30")
    } else {
      ggplot2::geom_hline(level, colour = "grey30")
    }) +
    ggplot2::geom_pointrange(
      ggplot2::aes(
        y = 1 - .data$exact_rate,
        ymin = 1 - .data$exact_upper,
        ymax = 1 - .data$exact_lower,
        colour = .data$method,
        shape = .data$method
      ),
      position = dodge,
      size = 0.3,
      na.rm = TRUE
    ) +
    (if (any(figures$cut_short > 0)) {
      crosses <- ggplot2::aes(y = .data$error_rate)
      ggplot2::geom_point(crosses, position = dodge, shape = 4, na.rm = TRUE)
    }) +
    ggplot2::scale_linetype_manual(values = "dashed") +
    ggplot2::expand_limits(y = 0)
}
