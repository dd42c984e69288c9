# The audit's p-values, from the core's tables. Those who have moved are left out.

audit_tests <- function(tables, setup) {
  method <- setup$plan$method
  answers <- take(tables$answers, !tables$answers$expert %in% tables$moved$expert)
  noise <- spread_within(answers$value * setup$scale[answers$task], answers$expert, answers$task)
  squares <- sum(noise$squares / setup$bandit$sigma[answers$task[noise$first]]^2)
  freedom <- if (is.null(setup$bandit$sigma)) 0 else sum(noise$size - 1)
  differ <- function(deciding) {
    own <- take(answers, answers$surveyed == 1 & (answers$task == method$deciding) == deciding)
    if (method$exact) p_of_differences(own, setup$labels[own$expert]) else NA
  }
  list(
    p_values = c(
      chi_square_p(squares, freedom),
      differ(TRUE),
      differ(FALSE),
      if (method$gap > 0) tables$p$third_group else NA,
      tables$p$experts
    ),
    noise_ratio = if (freedom > 0) sqrt(squares / freedom) else NA_real_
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

dead_experts <- function(experts, answers) {
  first <- answers$value[match(answers$expert, answers$expert)]
  setdiff(experts, answers$expert[answers$value != first])
}
