#' Plot a crowd
#'
#' `type = "skills"` shows each worker's skill with its limits, against the least skill of a sound
#' one. `type = "groups"` shows each group's confusions: how often it gives each answer to items of
#' each true option.
#'
#' @param x A crowd, from [cluster_crowd()].
#' @param type `"skills"` or `"groups"`.
#' @param label `NULL` or a flag: name the workers, on the y axis? `NULL` does for up to 40. Of more
#'   than 110, only the least skilled are shown then.
#' @inherit plot.banditclust_instance params return
#' @examples
#' crowd <- cluster_crowd(bluebird$answers)
#' plot(crowd)
#' plot(crowd, type = "groups")
#' @export
plot.banditclust_crowd <- function(x, type = c("skills", "groups"), label = NULL, ...) {
  x <- check_crowd(x)
  label <- check_flag(label %||% (length(x$group) <= 40), "label")
  switch(
    check_choice(type, "type", c("skills", "groups")),
    skills = plot_skills(x, label),
    groups = plot_confusions(x)
  )
}

plot_skills <- function(crowd, label) {
  workers <- crowd_workers(crowd)
  workers <- workers[order(workers$skill, na.last = NA), ]
  if (nrow(workers) == 0) {
    fail("argument", "No worker's skill has been measured, so there is nothing to plot.")
  }
  workers <- utils::head(workers, if (label) 110 else Inf)
  workers$y <- seq_len(nrow(workers))
  verdicts <- c("sound", "undecided", "poor")
  workers$verdict <- factor(workers$verdict, verdicts)
  look <- point_look(nrow(workers))
  ggplot2::ggplot(workers, ggplot2::aes(.data$skill, .data$y)) +
    shaded(-Inf, crowd$least_skill) +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$skill_low, xmax = .data$skill_high),
      colour = muted,
      alpha = look$alpha / 2
    ) +
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$verdict, shape = .data$verdict),
      size = look$size
    ) +
    ggplot2::scale_colour_manual(
      values = stats::setNames(c(safe_colours[1], muted, safe_colours[2]), verdicts)
    ) +
    ggplot2::scale_shape_manual(values = stats::setNames(c(16, 4, 17), verdicts)) +
    ggplot2::scale_y_continuous(
      breaks = if (label) workers$y,
      labels = if (label) short_id(workers$expert)
    ) +
    ggplot2::labs(
      title = paste0(
        "The skills of ",
        if (nrow(workers) < length(crowd$group)) paste(count_text(nrow(workers)), "of the "),
        counted(length(crowd$group), "worker")
      ),
      subtitle = "A skill in the shaded part is too low. It is called poor once that is clear.",
      x = "Skill, with 80% limits",
      y = if (label) "Worker" else "Workers, in order",
      colour = NULL,
      shape = NULL
    ) +
    plot_theme() +
    ggplot2::theme(axis.text.y = ggplot2::element_text(size = if (nrow(workers) > 25) 6 else 8))
}

plot_confusions <- function(crowd) {
  cells <- crowd_confusions(crowd)
  options <- crowd_options(crowd$table)
  cells[c("truth", "value")] <- lapply(
    cells[c("truth", "value")],
    factor,
    options,
    short_id(options)
  )
  groups <- seq_along(crowd$group_names)
  titles <- sprintf(
    "%d: %s (%s)",
    groups,
    crowd$group_names,
    count_text(tabulate(crowd$group, max(groups)))
  )
  cells$panel <- factor(cells$group, groups, titles)
  cells$text <- ifelse(is.na(cells$share), "", round(100 * cells$share))
  ggplot2::ggplot(cells, ggplot2::aes(.data$value, .data$truth)) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$share)) +
    (if (length(options) <= 6) ggplot2::geom_text(ggplot2::aes(label = .data$text), size = 3)) +
    ggplot2::scale_fill_gradient(
      low = "white",
      high = safe_colours[6],
      limits = 0:1,
      breaks = 0:2 / 2,
      labels = percent_text
    ) +
    ggplot2::scale_y_discrete(limits = rev) +
    panels("fixed") +
    ggplot2::labs(
      title = "What each group answers, and its number of workers",
      x = "Answer",
      y = "Truth",
      fill = "Share of the row"
    ) +
    plot_theme()
}
