# Parts that the figures of an experiment share.

# `figures` has each row's `method` and `panel`.
method_look <- function(figures) {
  methods <- levels(figures$method)
  # With `limits`, ggplot2 does not warn of a scale that no layer has data for.
  by_method <- function(scale, values, guide = fitting_legend(methods, order = 1)) {
    scale(values = rep_len(values, length(methods)), limits = methods, guide = guide)
  }
  # Three more, of Paul Tol's, since a comparison may well have all the built-in methods.
  method_colours <- c(safe_colours, "#882255", "#999933", "#332288")
  count <- nlevels(figures$panel)
  list(
    by_method(ggplot2::scale_colour_manual, method_colours),
    by_method(ggplot2::scale_shape_manual, safe_shapes),
    by_method(ggplot2::scale_fill_manual, method_colours, "none"),
    ggplot2::labs(colour = NULL, shape = NULL, linetype = NULL),
    plot_theme(),
    if (count > 1) ggplot2::facet_wrap("panel", ncol = if (count > 3) ceiling(sqrt(count / 2)))
  )
}

panel_titles <- function(design, against, others) {
  settings <- max(1, nrow(unique(design[against])))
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

is_wide_range <- function(x) is.numeric(x) && length(x) > 0 && min(x) > 0 && max(x) >= 8 * min(x)

# Sets the methods side by side, so that no interval hides another.
side_by_side <- function(x, logged = is_wide_range(x)) {
  places <- sort(unique(if (logged) log10(x) else as.numeric(x)))
  ggplot2::position_dodge(
    0.3 *
      if (length(places) > 1) {
        min(diff(places))
      } else if (logged) {
        0.1
      } else {
        1
      }
  )
}
