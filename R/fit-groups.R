# Each group's mean on the tasks in use, from whichever field the fit's method gives. A categorical
# task has a row for its most telling option, or for each.
group_means <- function(fit, all_options = FALSE) {
  if (method_traits(fit$method)$keeps_state && is.null(fit$profiles$sd) && !is.null(fit$resume)) {
    fit <- refitted(fit)
  }
  means <- fit$profiles %||% fit$limits %||% evidence_means(fit)
  if (all_options && !is.null(fit$options)) {
    row <- vctrs::vec_match(fit$options[c("task", "group")], means[c("task", "group")])
    options <- means[stats::na.omit(row), ]
    options[c("option", "mean")] <- fit$options[!is.na(row), c("option", "share")]
    means <- rbind(means[is.na(means$option), ], options)
  }
  none <- rep(NA_real_, length(means$task))
  option <- means$option %||% as.character(none)
  sigma <- fit$sigma[match_ids(means$task, fit$tasks)]
  sd <- means[["sd"]] %||% means[["sigma"]] %||% if (fit$noise == "known") sigma
  new_frame(
    group = means$group,
    group_name = fit$group_names[means$group],
    task = means$task,
    option = option,
    n = means[["cells"]] %||% means$draws,
    mean = means$mean,
    sd = ifelse(is.na(option), sd %||% sigma, sd_of_share(means$mean)) + 0,
    lower = means$lower %||% none,
    upper = means$upper %||% none
  )
}

evidence_means <- function(fit) {
  own <- take(c(fit$evidence, list(group = unname(fit$groups))), !is.na(fit$groups))
  own <- take(own, which(own$draws > 0))
  key <- row_key(own$group, own$task %||% own$group)
  draws <- c(rowsum(as.double(own$draws), key))
  list(
    group = own$group[!duplicated(key)],
    task = (own$task %||% fit$tasks[0])[!duplicated(key)],
    draws = draws,
    mean = c(rowsum(as.double(own$draws * own$mean), key)) / draws
  )
}
