# Parts that several methods' traits are made of.

has_known_noise <- function(bandit) !is.null(bandit$sigma) && !isTRUE(bandit$sigma_from_range)

# For a method that holds every cell that it has read.
check_cells_read <- function(bandit, plan) {
  cells <- min(cell_count(bandit), most_queries(plan))
  what <- "The number of cells that this method could read"
  check_limit(cells, max_cells_read, what, i = "Give a smaller {.arg budget}.")
}

# For a method that asks cells again.
repeats_advice <- function(bandit) {
  if (has_single_values(bandit)) {
    c(
      "!" = "This table has one value a cell, so asking a cell again adds nothing.",
      i = "{.code method = method_once()} is made for such tables."
    )
  }
}

# Takes the core's means on `tasks` back to the answers' own scale.
on_own_scale <- function(means, tasks, setup) {
  means <- setup$origin + means * setup$scale[tasks]
  if (is.null(setup$bounds)) means else pmin(pmax(means, setup$bounds[1]), setup$bounds[2])
}

# From the core's table of the draws behind each label.
evidence_frame <- function(experts, setup) {
  new_frame(
    expert = setup$bandit$experts,
    task = setup$bandit$tasks[experts$task],
    draws = experts$draws,
    mean = on_own_scale(experts$mean, experts$task, setup)
  )
}

# Each score runs from the group with the lower number.
scores_frame <- function(scores, setup, numbering) {
  low <- numbering[scores$low]
  high <- numbering[scores$high]
  new_frame(
    expert = setup$bandit$experts[scores$expert],
    from = pmin(low, high),
    to = pmax(low, high),
    score = as.double(ifelse(low < high, scores$score, 1 - scores$score)),
    se = scores$error
  )
}

usual_price <- function(fit) {
  if (fit$queries > 0) fit$cost / fit$queries else mean(fit$prices %||% 1)
}

# What a study still needs, if its rounds are capped.
remaining_rounds <- function(report, plan, owed) {
  sprintf(
    "at most %s and %s",
    counted(if (owed > 0) report$rounds_left else 0, "more round"),
    more_text(plan$budget - report$cost, plan$prices)
  )
}

# What a study still needs, if an expert's trial costs about `each`.
remaining_trials <- function(report, plan, owed, each) {
  undecided <- is.na(report$groups)
  if (is.na(report$task) || length(each) == 0) {
    return(paste0(
      "at least ",
      more_text(max(owed, sum(undecided) * price_unit(plan$prices)), plan$prices),
      "; the total depends on a gap that is not yet known"
    ))
  }
  paid <- report$tables$experts$draws[undecided] * cost_of(report$task, 1, plan$prices)
  more <- signif(max(owed, sum(pmax(each - paid, each / 3))), 2)
  paste0(
    "about ",
    more_text(more, plan$prices),
    if (more > plan$budget - report$cost) ", which is more than the budget has left"
  )
}

# The checks of the model that need no further query fail with a chance of exp(-check_strictness).
check_strictness <- log(2e4)

# For sub-Gaussian noise of scale 1, a sum of squared deviations passes this with probability at
# most exp(-strictness) (Hsu, Kakade and Zhang, 2012, "A tail inequality for quadratic forms").
squares_limit <- function(freedom, strictness) {
  freedom + 2 * sqrt(freedom * strictness) + 2 * strictness
}

# Do repeated draws vary more than sigma allows?
noise_check <- function(report, noise = "known") {
  # Simulations draw means directly, and their sigma is right by construction.
  if (sum(report$freedom) == 0) {
    return(list(noise_ratio = NA_real_, noisy = FALSE, constant = FALSE))
  }
  # The core has bounded answers from 0 to 1, whose sigma is a half.
  squares <- report$squares[report$freedom > 0] * if (noise == "bounded") 4 else 1
  freedom <- report$freedom[report$freedom > 0]
  noisy <- sum(squares) > squares_limit(sum(freedom), check_strictness) ||
    any(squares > squares_limit(freedom, check_strictness + log(length(freedom))))
  list(
    noise_ratio = if (noise == "estimated") NA_real_ else sqrt(sum(squares) / sum(freedom)),
    noisy = noise == "known" && noisy,
    constant = sum(squares) == 0 && sum(freedom) >= 20
  )
}

# The core's findings, with the `experts` and `tasks` of `ids`.
findings_as_checks <- function(findings, ids) {
  kind <- findings$kind
  misfits <- findings$expert[kind == "misfit"]
  further <- match("further_group", kind)
  list(
    misfits = ids$experts[if (length(misfits) > 1) sort(unique(misfits)) else misfits],
    experts_differ = "experts_differ" %in% kind,
    drifted = "drifted" %in% kind,
    further_group = if (!is.na(further)) {
      list(
        experts = ids$experts[c(findings$expert[further], findings$other[further])],
        task = ids$tasks[findings$task[further]]
      )
    }
  )
}

# Are there groups at all, and who is unlike them?
shape_checks <- function(fit, report) {
  shape <- lapply(c(continuum = "continuum", one_group = "one_group"), `%in%`, report$findings$kind)
  c(shape, findings_as_checks(report$findings, fit)["misfits"])
}

# Adds to a report the accounts of `earlier` runs, such as the first of a chain of single steps.
add_accounts <- function(report, earlier) {
  for (field in names(earlier)[names(earlier) %in% names(report)]) {
    report[[field]] <- report[[field]] + unname(earlier[[field]])
  }
  report
}

too_many_text <- function(fit) {
  allowed <- allowed_mistakes(fit$mistakes, length(fit$groups))
  sprintf("more than %s%% of the experts (%s)", format(100 * fit$mistakes), count_text(allowed))
}

noise_text <- function(fit) {
  switch(
    fit$noise,
    known = "fresh noise within sigma",
    bounded = "fresh answers within the bounds",
    estimated = "fresh Gaussian noise"
  )
}

verdicts <- function(fit) {
  found <- ifelse(is.na(unname(fit$groups)), "undecided", "labelled")
  found[found == "undecided" & fit$experts %in% fit$checks$misfits] <- "unlike all"
  replace(found, fit$experts %in% fit$mixed$expert, "mixed")
}
