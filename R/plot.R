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

group_factor <- function(groups) {
  k <- max(2, groups, na.rm = TRUE)
  factor(
    ifelse(is.na(groups), k + 1, groups),
    seq_len(k + 1),
    c(paste("Group", seq_len(k)), "Undecided")
  )
}

# The colours repeat after seven groups and the shapes after six, so their pairs stay distinct.
group_scales <- function(groups) {
  k <- nlevels(groups) - 1
  by_level <- function(values, undecided) {
    stats::setNames(c(rep_len(values, k), undecided), levels(groups))
  }
  list(
    ggplot2::scale_colour_manual(values = by_level(safe_colours, muted), guide = solid_legend()),
    ggplot2::scale_shape_manual(values = by_level(c(16, 17, 15, 18, 1, 2), 4))
  )
}
