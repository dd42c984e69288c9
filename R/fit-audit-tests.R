# The first audit's tests of the model. Those who have moved are left out.

# The fields of an audit that come from those tests, before anyone is named.
first_findings <- function(report, setup, series, opening) {
  tables <- report$tables
  bandit <- setup$bandit
  answers <- take(tables$answers, !tables$answers$expert %in% tables$moved$expert)
  noise <- spread_within(answers$value, answers$expert, answers$task)
  squares <- sum(noise$squares / bandit$sigma[answers$task[noise$first]]^2)
  freedom <- if (opening$runs_test[1]) sum(noise$size - 1) else 0
  differ <- function(deciding) {
    own <- take(answers, answers$surveyed == 1 & (answers$task == opening$deciding) == deciding)
    if (opening$exact) p_of_differences(own, setup$labels[own$expert]) else NA
  }
  p_values <- c(chi_square_p(squares, freedom), differ(TRUE), differ(FALSE), tables$third_group$p)
  p_values[!opening$runs_test] <- NA
  levels <- unname(series$level * audit_shares * opening$runs_test)
  passed <- p_values > levels
  further <- findings_as_checks(report$findings, bandit)$further_group
  pair <- match(if (isFALSE(passed[4])) further$experts, bandit$experts)
  list(
    tests = new_frame(
      test = c(names(audit_shares), "experts"),
      p_value = c(p_values, 1),
      level = c(levels, series$experts_level),
      passed = c(passed, TRUE)
    ),
    experts = new_frame(
      expert = bandit$experts[pair],
      group = setup$labels[pair],
      reason = rep("may belong to a third group", length(pair))
    ),
    contrasts = new_frame(
      group = as.integer(tables$contrasts$label),
      rival = as.integer(tables$contrasts$rival),
      tasks = as.integer(tables$contrasts$tasks)
    ),
    noise_ratio = if (freedom > 0) sqrt(squares / freedom) else NA_real_,
    further_group = further,
    dead = series$experts[0],
    total_queries = 0
  )
}

# For each distinct row of `...`: its `first` place, its `size`, and its values' `squares`.
spread_within <- function(value, ...) {
  key <- row_key(...)
  size <- tabulate(key, max(key, 0))
  value <- value - value[match(key, key)]
  squares <- c(rowsum(value^2, key) - rowsum(value, key)^2 / size)
  list(key = key, first = which(!duplicated(key)), size = size, squares = squares)
}

# If a group's experts are alike, they explain no more of its variance on a task than chance would.
p_of_differences <- function(answers, group) {
  pools <- spread_within(answers$value, group, answers$task)
  cells <- spread_within(answers$value, answers$expert, answers$task)
  pool <- pools$key[cells$first]
  between <- tabulate(pool, length(pools$size)) - 1
  within <- pools$size - between - 1
  total <- function(x) sum(x[pools$squares > 0 & within > 0])
  explained <- (pools$size - 1) * (1 - c(rowsum(cells$squares, pool)) / pools$squares)
  # Each share has about a beta law. Their sum is matched with a scaled chi-square.
  scale <- total(between * within / (pools$size + 1)) / max(1, total(between))
  if (scale > 0) chi_square_p(total(explained) / scale, total(between) / scale) else NA_real_
}

chi_square_p <- function(squares, freedom) {
  if (freedom > 0) stats::pchisq(squares, freedom, lower.tail = FALSE) else NA_real_
}
