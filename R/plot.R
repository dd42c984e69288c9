# Okabe and Ito's colours, which colour-blind readers can tell apart.
safe_colours <- c("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
safe_shapes <- c(16, 17, 15, 18, 1, 2)
muted <- "grey60"

# Figures must stay legible in a journal's column, 3.25 inches wide. That holds about so many
# characters of small text.
line_width <- 46

plot_theme <- function() {
  small <- ggplot2::element_text(size = 8)
  list(
    ggplot2::theme_minimal(base_size = 10),
    ggplot2::theme(
      legend.position = "bottom",
      legend.box = "vertical",
      legend.text = small,
      legend.key.size = ggplot2::unit(0.9, "lines"),
      legend.margin = ggplot2::margin(),
      legend.spacing = ggplot2::unit(2, "pt"),
      legend.box.spacing = ggplot2::unit(4, "pt"),
      panel.grid.minor = ggplot2::element_blank(),
      panel.spacing.x = ggplot2::unit(0.9, "lines"),
      plot.title = ggplot2::element_text(size = 10),
      plot.subtitle = small,
      plot.caption = ggplot2::element_text(size = 8, hjust = 0),
      plot.title.position = "plot",
      plot.caption.position = "plot",
      plot.margin = ggplot2::margin(6, 14, 6, 6)
    ),
    ggplot2::guides(x = ggplot2::guide_axis(check.overlap = TRUE))
  )
}

wrapped <- function(text, width = line_width) {
  if (length(text) > 0) paste(strwrap(text, width), collapse = "\n")
}

# A legend with as many entries in a row as fit.
fitting_legend <- function(labels, ...) {
  fits <- function(columns) {
    sum(tapply(nchar(labels) + 5, (seq_along(labels) - 1) %% columns, max)) <= line_width - 2
  }
  ggplot2::guide_legend(ncol = max(1, Filter(fits, seq_along(labels))), byrow = TRUE, ...)
}

# Joins the points that agree on the columns `by`. ggplot2 would complain of a lone point.
joining_line <- function(mapping, data, by, ...) {
  joined <- vctrs::vec_duplicate_detect(data[by])
  if (any(joined)) ggplot2::geom_line(mapping, data[joined, ], ...)
}

# Few breaks, for narrow panels.
few_breaks <- function(ends) pretty(ends, 3)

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

count_axis <- function(...) {
  ggplot2::scale_y_continuous(limits = c(0, NA), labels = axis_numbers, ...)
}

# For panels that stand side by side.
short_numbers <- function(x) {
  power <- findInterval(x, c(1e3, 1e6, 1e9, 1e12)) %% 4
  replace(paste0(axis_numbers(x / 1000^power), c("", "k", "M", "G")[power + 1]), is.na(x), NA)
}

# Points shrink and fade as they multiply.
point_look <- function(count) {
  list(size = max(0.5, min(2.2, 7 / count^0.25)), alpha = max(0.25, min(1, 4 / count^0.25)))
}

solid_legend <- function(labels) fitting_legend(labels, override.aes = list(alpha = 1, size = 2))

# `names` are by group, with NA for none.
group_titles <- function(k, names) {
  names <- as.character(names)[seq_len(k)]
  paste0(
    ifelse(is.na(names), "Group ", ""),
    seq_len(k),
    ifelse(is.na(names), "", paste0(": ", short_id(names)))
  )
}

# The marks of the experts who have no label, by their verdicts.
unlabelled_marks <- list(
  title = c(undecided = "No label", `unlike all` = "Unlike all", mixed = "Mixed"),
  colour = c(muted, "black", "black"),
  shape = c(4, 8, 5)
)

group_factor <- function(groups, names = NULL, verdicts = "undecided") {
  k <- max(2, groups, na.rm = TRUE)
  titles <- c(group_titles(k, names), unname(unlabelled_marks$title))
  place <- ifelse(is.na(groups), k + match(verdicts, names(unlabelled_marks$title)), groups)
  factor(place, seq_along(titles), titles)
}

# The colours repeat after seven groups and the shapes after six, so their pairs stay distinct.
group_scales <- function(groups) {
  k <- nlevels(groups) - length(unlabelled_marks$title)
  by_level <- function(values, unlabelled) {
    stats::setNames(c(rep_len(values, k), unlabelled), levels(groups))
  }
  shown <- levels(droplevels(groups))
  list(
    ggplot2::scale_colour_manual(
      values = by_level(safe_colours, unlabelled_marks$colour),
      guide = solid_legend(shown)
    ),
    ggplot2::scale_shape_manual(
      values = by_level(safe_shapes, unlabelled_marks$shape),
      guide = fitting_legend(shown)
    )
  )
}

short_id <- function(ids) {
  text <- encodeString(id_text(ids))
  long <- nchar(text) > 30
  text[long] <- paste0(substr(text[long], 1, 27), "...")
  make.unique(text)
}
