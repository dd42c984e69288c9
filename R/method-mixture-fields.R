# A mixture's own fields of a fit, from the core's tables.

mixture_evidence <- function(report, setup, numbering) {
  tables <- report$tables
  classes <- length(report$representatives)
  # Classes with no member come last.
  labels <- order(numbering[seq_len(classes)])
  by_group <- function(values) matrix(values, ncol = classes, byrow = TRUE)[, labels, drop = FALSE]
  log_chances <- by_group(tables$memberships$log_chance)
  guess <- numbering[report$groups]
  misfits <- report$findings$expert[report$findings$kind == "misfit"]
  guess[misfits] <- max.col(log_chances[misfits, , drop = FALSE], "first")
  log_chances[is.na(report$groups), ] <- NA
  dimnames(log_chances) <- list(id_text(setup$bandit$experts), seq_len(classes))
  ranking <- order(-tables$tasks$separation, -tables$tasks$cells)
  fields <- list(
    guess = guess,
    chances = exp(log_chances),
    confidence = exp(row_maxima(log_chances)),
    log_odds = if (classes == 2) log_chances[, 2] - log_chances[, 1],
    k_table = new_frame(
      k = as.integer(tables$tried$k),
      factors = as.integer(tables$tried$factors),
      score = as.double(tables$tried$score) - max(tables$tried$score, -Inf)
    ),
    set_aside = setup$bandit$tasks[tables$set_aside$task],
    lone_task = setup$bandit$tasks[stats::na.omit(tables$lone$task)],
    task_ranking = task_ranking(tables$tasks, by_group(tables$groups$mean), setup, ranking),
    model = list(
      core = tables$model,
      labels = labels,
      tasks = tables$tasks,
      rounds_left = report$rounds_left,
      listed = if (has_single_values(setup$bandit)) cell_count(setup$bandit)
    )
  )
  c(fields, profile_fields(report, setup, numbering, ranking))
}

task_ranking <- function(tasks, means, setup, ranking) {
  read <- ifelse(tasks$cells > 0, 1, NA)
  amounts <- ifelse(setup$settings$categorical, NA, read)
  gap <- if (ncol(means) == 2) means[, 2] - means[, 1] else row_maxima(means) + row_maxima(-means)
  spread <- function(variance) if (setup$settings$repeats > 1) sqrt(variance) * amounts
  columns <- list(
    task = setup$bandit$tasks,
    cells = tasks$cells,
    gap = gap * amounts,
    separation = tasks$separation * read,
    sigma = spread(ifelse(tasks$noise > 0, tasks$noise, (1 - tasks$lasting) * tasks$variance)),
    tau = spread(tasks$lasting * tasks$variance)
  )
  do.call(new_frame, take(columns, ranking))
}

expected_wrong <- function(fit) {
  if (is.null(fit$confidence)) NA_real_ else sum(1 - fit$confidence, na.rm = TRUE)
}
