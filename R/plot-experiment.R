#' Plot an experiment
#'
#' `type = "queries"` shows each method's mean queries against a design variable, in a band from
#' the 5% to the 95% quantile, beside the [bounds][budget_lower_bound()]. `type = "error"` shows the
#' error rate with its exact 95% interval, and `delta` as a dashed line. Other design variables get
#' panels, unless they move with the one on the axis.
#'
#' @param x An experiment, from [run_experiment()].
#' @param against `NULL` or a string: the design column for the x axis. The default is the first
#'   that varies, or `delta` for the error rate.
#' @param type `"queries"` or `"error"`.
#' @param bounds A flag: draw the bounds?
#' @inherit plot.banditclust_instance params return
#' @examples
#' bandit <- function(n = 20) bandit_gaussian(sparse_instance(n, d = 50, s = 10, gap = 1))
#' plot(run_experiment(data.frame(n = c(10, 30, 100)), bandit, replicates = 30))
#' plot(run_experiment(data.frame(delta = c(0.05, 0.2, 0.5)), bandit), type = "error")
#' @export
plot.banditclust_experiment <- function(
  x,
  against = NULL,
  type = c("queries", "error"),
  bounds = TRUE,
  ...
) {
  type <- check_choice(type, "type", c("queries", "error"))
  bounds <- check_flag(bounds, "bounds")
  design <- Filter(is.atomic, x$design)
  design$delta <- x$delta
  varying <- names(Filter(function(column) length(unique(column)) > 1, design))
  if (type == "error" && "delta" %in% varying) {
    varying <- union("delta", varying)
  }
  against <- check_choice(against %||% c(varying, names(design))[1], "against", names(design))

  rows <- rep(seq_len(nrow(design)), each = length(x$methods))
  figures <- summary(x)
  figures <- figures[seq(ncol(x$design) + 1, ncol(figures))]
  figures$x <- design[[against]][rows]
  figures$delta <- x$delta[rows]
  figures$method <- factor(figures$method, names(x$methods))
  figures$panel <- panel_titles(design, against, setdiff(varying, against))[rows]
  if (!is.numeric(figures$x)) {
    figures$x <- factor(figures$x, unique(figures$x))
  }
  figures <- figures[figures$failed < figures$runs, ]

  plot <- ggplot2::ggplot(figures, ggplot2::aes(.data$x, group = .data$method))
  plot <- if (type == "queries") draw_queries(plot, figures, bounds) else draw_errors(plot)
  colours <- rep_len(safe_colours, length(x$methods))
  plot +
    ggplot2::scale_colour_manual(values = colours, aesthetics = c("colour", "fill")) +
    ggplot2::scale_shape_manual(values = rep_len(c(16, 17, 15, 18, 1, 2), length(x$methods))) +
    design_axis(figures$x) +
    ggplot2::labs(x = against, colour = NULL, fill = NULL, shape = NULL, linetype = NULL) +
    ggplot2::labs(caption = unfinished_caption(figures)) +
    plot_theme() +
    ggplot2::theme(legend.box = "vertical", legend.margin = ggplot2::margin()) +
    if (nlevels(figures$panel) > 1) ggplot2::facet_wrap(ggplot2::vars(.data$panel))
}

unfinished_caption <- function(figures) {
  if (any(figures$unfinished > 0)) {
    sprintf(
      "%s of %s runs were unfinished. They count at their cost, and err only if a label is wrong.",
      count_text(sum(figures$unfinished)),
      count_text(sum(figures$runs))
    )
  }
}

panel_titles <- function(design, against, others) {
  settings <- length(unique(design[[against]]))
  free <- Filter(function(name) nrow(unique(design[c(against, name)])) > settings, others)
  titles <- vapply(
    seq_len(nrow(design)),
    function(row) {
      toString(sprintf(
        "%s = %s",
        free,
        vapply(design[row, free, drop = FALSE], format, "", digits = 3)
      ))
    },
    ""
  )
  factor(titles, unique(titles))
}

design_axis <- function(x) {
  if (is.numeric(x) && length(x) > 0 && min(x) > 0 && max(x) >= 8 * min(x)) {
    ggplot2::scale_x_log10(labels = axis_numbers)
  }
}

draw_queries <- function(plot, figures, bounds) {
  joined <- is.numeric(figures$x) && length(unique(figures$x)) > 1
  band <- ggplot2::aes(ymin = .data$q05, ymax = .data$q95, fill = .data$method)
  means <- ggplot2::aes(y = .data$mean, colour = .data$method)
  dodge <- if (joined) "identity" else ggplot2::position_dodge(0.3)
  plot +
    (if (bounds) bound_layers(figures, joined)) +
    (if (joined) list(ggplot2::geom_ribbon(band, alpha = 0.2), ggplot2::geom_line(means))) +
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
    ggplot2::scale_y_log10(labels = axis_numbers) +
    ggplot2::labs(y = "Queries (mean, 5% to 95%)")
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
      ggplot2::geom_line(mapping, lines, colour = "grey30")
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

draw_errors <- function(plot) {
  plot +
    ggplot2::geom_line(
      ggplot2::aes(y = .data$delta, group = 1, linetype = "allowed (delta)"),
      colour = "grey30"
    ) +
    ggplot2::geom_pointrange(
      ggplot2::aes(
        y = .data$error_rate,
        ymin = .data$error_lower,
        ymax = .data$error_upper,
        colour = .data$method,
        shape = .data$method
      ),
      size = 0.35
    ) +
    ggplot2::scale_linetype_manual(values = "dashed") +
    ggplot2::expand_limits(y = 0) +
    ggplot2::labs(y = "Error rate (exact 95% interval)")
}
