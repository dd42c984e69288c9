# A fit's `profiles` and `options`, from the core's tables. The tasks come in the order of
# `ranking`, or by how much of their variance the groups explain.
profile_fields <- function(report, setup, numbering, ranking = NULL) {
  means <- report$tables$profiles
  means$group <- numbering[means$label]
  means <- take(means, !is.na(means$group))
  options <- options_frame(report, setup, numbering)
  profiles <- new_frame(
    task = setup$bandit$tasks[means$task],
    group = means$group,
    cells = means$cells,
    mean = on_own_scale(means$mean, means$task, setup),
    sd = means$sd * setup$scale[means$task]
  )
  profiles <- with_options(profiles, options)
  ranking <- ranking %||% unique(means$task)[order(-explained_squares(profiles))]
  in_order <- function(frame, ...) {
    vctrs::vec_slice(frame, order(match(frame$task, setup$bandit$tasks[ranking]), frame$group, ...))
  }
  list(
    profiles = in_order(profiles),
    options = if (!is.null(options)) in_order(options, -options$share)
  )
}

# By task: the squares between the groups, over the variance of all.
explained_squares <- function(profiles) {
  task <- row_key(profiles$task)
  total <- function(x) c(rowsum(profiles$cells * x, task))
  between <- total((profiles$mean - (total(profiles$mean) / total(1))[task])^2)
  between * total(1) / (between + total(profiles$sd^2))
}

options_frame <- function(report, setup, numbering) {
  options <- report$tables$options
  options <- take(options, !is.na(numbering[options$label]))
  if (length(options$task) > 0) {
    new_frame(
      task = setup$bandit$tasks[options$task],
      group = numbering[options$label],
      option = id_text(shown_values(with_words(options$option, report$words()))),
      share = options$share
    )
  }
}

# A categorical task's profile is of the option whose share differs most between the groups.
with_options <- function(profiles, options) {
  if (is.null(options)) {
    return(profiles)
  }
  option <- row_key(options$task, options$option)
  ascending <- order(option, options$share, method = "radix")
  last <- cumsum(tabulate(option))
  ranges <- options$share[ascending[last]] - options$share[ascending[last - tabulate(option) + 1]]
  widest <- order(-ranges[option], method = "radix")
  telling <- vctrs::vec_slice(
    options,
    option %in% option[widest][!duplicated(options$task[widest])]
  )
  row <- vctrs::vec_match(profiles[c("task", "group")], telling[c("task", "group")])
  profiles$mean[!is.na(row)] <- telling$share[stats::na.omit(row)]
  profiles$sd[!is.na(row)] <- sd_of_share(profiles$mean[!is.na(row)])
  profiles$option <- telling$option[row]
  profiles
}

# Rounding may take a share past 1.
sd_of_share <- function(share) sqrt(abs(share * (1 - share)))
