# The nearest method's own fields of a fit.

has_references <- function(plan) length(plan$examples$names) == plan$k[2]

# A run from before format 11 keeps the tolerance that it began with, which was a plain distance.
is_relative <- function(plan) !is.null(plan$method$tolerance) && !isTRUE(plan$absolute_tolerance)

nearest_evidence <- function(report, setup, numbering) {
  tables <- report$tables
  # A group may have no label yet.
  numbering <- c(numbering, seq_len(setup$k[2])[-seq_along(numbering)])
  ids <- setup$bandit$experts
  exemplars <- take(tables$exemplars, order(numbering[tables$exemplars$label]))
  groups <- numbering[exemplars$label]
  of_excess <- tables$scores$low == tables$scores$high
  excess <- take(tables$scores, of_excess)
  examples <- setup$plan$examples
  fields <- list(
    guess = numbering[tables$experts$guess],
    group_names = if (has_references(setup$plan)) {
      examples$names[order(numbering[seq_along(examples$names)])]
    } else {
      rep(NA_character_, max(1L, groups))
    },
    exemplars = new_frame(expert = ids[exemplars$expert], group = groups),
    scores = scores_frame(take(tables$scores, !of_excess), setup, numbering),
    between = ids[tables$between$expert],
    wanting = ids[tables$wanting$expert],
    stalled = ids[tables$stalled$expert],
    excess = new_frame(
      expert = ids[excess$expert],
      group = numbering[excess$high],
      excess = excess$score,
      se = excess$error
    ),
    group_excess = new_frame(
      group = numbering[tables$excess$label],
      from = numbering[tables$excess$other],
      excess = tables$excess$excess
    )
  )
  c(
    fields,
    if (!is.null(setup$plan$method$tolerance)) tolerance_fields(report, setup, numbering),
    profile_fields(report, setup, numbering)
  )
}

tolerance_fields <- function(report, setup, numbering) {
  tables <- report$tables
  ids <- setup$bandit
  words <- report$words()
  shown <- function(values) shown_values(with_words(as.double(values), words))
  differences <- tables$differences
  limits <- tables$excess_limits
  claimed <- setup$plan$examples$names[setup$plan$labels][seq_along(ids$experts)]
  if (setup$k[2] == 1) {
    claimed[] <- claimed[1]
  }
  list(
    scales = tables$scales,
    absolute_tolerance = !is_relative(setup$plan),
    claimed = if (!is.null(setup$plan$labels)) claimed,
    agreement = as.double(tables$agreement$agreement)[match(seq_len(setup$k[2]), numbering)],
    mixed = new_frame(
      expert = ids$experts[tables$mixed$expert],
      toward = numbering[tables$mixed$toward]
    ),
    excess_limits = new_frame(
      expert = ids$experts[limits$expert],
      group = numbering[limits$label],
      excess = as.double(limits$excess),
      low = as.double(limits$low),
      high = as.double(limits$high)
    ),
    differences = new_frame(
      expert = ids$experts[differences$expert],
      task = ids$tasks[differences$task],
      answer = shown(differences$answer),
      expected = shown(differences$expected)
    )
  )
}

nearest_checks <- function(fit, report) {
  kinds <- c("constant_reference", "unequal_references", "erratic_references")
  named <- lapply(stats::setNames(nm = kinds), function(kind) {
    fit$experts[report$findings$expert[report$findings$kind == kind]]
  })
  c(shape_checks(fit, report), Filter(length, named))
}

# The further columns of tidy() under a tolerance.
nearest_columns <- function(fit) {
  tolerance <- fit$method$tolerance
  if (is.null(tolerance)) {
    return(NULL)
  }
  limits <- if (fit$absolute_tolerance) fit$excess else fit$excess_limits
  row <- match(fit$experts, limits$expert)
  column <- function(name) as.double(limits[[name]])[row]
  columns <- list(
    excess = column("excess"),
    excess_low = column("low"),
    excess_high = column("high")
  )
  if (is.null(fit$claimed)) {
    return(columns)
  }
  # Being nearer to another model is not enough, since two models may lie within the tolerance.
  is_diverted <- verdicts(fit) == "mixed" & fit$group_names[fit$guess] == fit$claimed
  is_past <- columns$excess_low >= tolerance & columns$excess > excess_by_luck(fit, columns$excess)
  is_off <- !is.na(fit$claimed) & (is_diverted | is_past)
  as_claimed <- rep(NA, length(row))
  as_claimed[which(fit$group_names[fit$groups] == fit$claimed)] <- TRUE
  as_claimed[which(is_off)] <- FALSE
  c(columns, list(claimed = fit$claimed, as_claimed = as_claimed))
}

# By expert: the excess that luck may give a true copy of its claimed model, over all the tasks. Of
# three answers to a task, each is then equally likely to be the odd one, which bounds the variance.
excess_by_luck <- function(fit, excess) {
  agreement <- fit$agreement[match(fit$claimed, fit$group_names)]
  # The references' own agreement may be what was lucky, so this is that of all three pairs.
  pooled <- agreement * (1 - 2 / 3 * excess)
  variance <- 1.5 * pmin(pooled, (1 - pooled) / 2) / agreement^2 / length(fit$tasks)
  deviations <- stats::qnorm(fit$delta / length(fit$experts), lower.tail = FALSE)
  ifelse(is.finite(variance), deviations * sqrt(pmax(0, variance)), 0)
}
