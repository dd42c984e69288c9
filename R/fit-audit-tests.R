# The audit's statistics. They work on a list of cells, each with its `row` (a decided expert) and
# `column` (an audited task, the deciding one first), so that a sparse table costs what was asked.

# Sums of `x` for each of `size` keys, with NA counted as zero.
sums_by <- function(x, key, size) {
  sums <- numeric(size)
  sums[unique(key)] <- rowsum(as.double(x), key, reorder = FALSE, na.rm = TRUE)
  sums
}

# Reduces the values, each from its `cell`, to what the tests need. With `unequal`, the noise may
# differ by group.
audit_sample <- function(values, cell, cells, groups, sigma, unequal = FALSE) {
  columns <- max(cells$column)
  column <- cells$column[cell]
  # Taking a value off each column keeps the precision under a large baseline.
  seen <- !is.na(values)
  values <- values[seen] - values[seen][match(column[seen], column[seen])]
  cell <- cell[seen]
  by_cell <- function(x) sums_by(x, cell, length(cells$row))
  by_column <- function(x) sums_by(x, cells$column, columns)
  draws <- tabulate(cell, length(cells$row))
  means <- by_cell(values) / draws
  odd <- occurrence(cell) %% 2 == 1
  sample <- c(
    cells,
    list(
      groups = unname(groups),
      group = unname(groups)[cells$row],
      draws = draws,
      means = means,
      halves = lapply(list(odd, !odd), function(half) by_cell(values * half) / by_cell(half))
    ),
    noise_test(by_column(by_cell((values - means[cell])^2)), by_column(pmax(draws - 1, 0)), sigma)
  )
  # Noise beyond sigma is the noise test's to report, so the other tests allow for it.
  moment <- function(power) by_column(by_cell(values^power)) / by_column(draws)
  scale <- if (is.null(sigma)) {
    sqrt(moment(2) - moment(1)^2)
  } else {
    sigma * max(1, sample$noise_ratio, na.rm = TRUE)
  }
  sample$scale <- scale[cells$column]
  if (unequal) {
    own <- function(power) group_sums(by_cell(values^power), sample) / group_sums(draws, sample)
    sample$scale <- pmax(sample$scale, sqrt(pmax(0, own(2) - own(1)^2)), na.rm = TRUE)
  }
  sample$z <- residuals_from(sample, sample$group, own = TRUE)
  # The share of a cell's noise that its residual keeps.
  sample$kept <- 1 - draws / group_sums(draws, sample)
  sample
}

noise_test <- function(squares, freedom, sigma) {
  if (is.null(sigma) || sum(freedom) == 0) {
    return(list(noise_p = NA_real_, noise_ratio = NA_real_))
  }
  squares <- squares / sigma^2
  overall <- stats::pchisq(sum(squares), sum(freedom), lower.tail = FALSE)
  by_task <- stats::pchisq(squares, freedom, lower.tail = FALSE)[freedom > 0]
  list(
    noise_p = min(1, 2 * overall, 2 * length(by_task) * by_task),
    noise_ratio = sqrt(sum(squares) / sum(freedom))
  )
}

# For each cell, the sum of `x` over its column's cells of the group `of`.
group_sums <- function(x, sample, of = sample$group) {
  columns <- max(sample$column)
  key <- function(group) sample$column + (group - 1) * columns
  sums_by(x, key(sample$group), columns * max(of, sample$group))[key(of)]
}

# z-scores of the cells against the means of the groups `of`, NA where there is no comparison.
residuals_from <- function(sample, of, own) {
  pooled <- group_sums(sample$draws, sample, of)
  centre <- group_sums(sample$draws * sample$means, sample, of) / pooled
  variance <- 1 / sample$draws + (if (own) -1 else 1) / pooled
  z <- (sample$means - centre) / sqrt(pmax(variance, 0)) / sample$scale
  z[!is.finite(z)] <- NA
  z
}

deciding_task_test <- function(sample) {
  used <- sample$column == 1 & !is.na(sample$z)
  freedom <- sum(sample$kept[used])
  if (freedom == 0) {
    return(NA_real_)
  }
  stats::pchisq(sum((sample$z^2 * sample$kept)[used]), freedom, lower.tail = FALSE)
}

# If a group's experts are alike, the two halves of a cell's draws deviate from the group
# independently, whatever the noise. So their products are summed, and need no sigma.
other_tasks_test <- function(sample) {
  present <- !is.na(sample$halves[[2]])
  members <- group_sums(present, sample)
  centred <- lapply(sample$halves, function(half) {
    half[!present] <- NA
    (half - group_sums(half, sample) / members) / sample$scale
  })
  other <- sample$column > 1
  products <- (centred[[1]] * centred[[2]])[other]
  variance <- sum(products^2 * (members / (members - 1))[other], na.rm = TRUE)
  if (variance == 0) {
    return(if (any(members[other] > 1)) 1 else NA_real_)
  }
  stats::pnorm(sum(products, na.rm = TRUE) / sqrt(variance), lower.tail = FALSE)
}

# The residuals' largest singular value against pure noise's, with the centring and scaling of
# Johnstone (2001) and the gamma approximation to the Tracy-Widom law of Chiani (2014).
third_group_test <- function(sample) {
  residuals <- sample$z * sqrt(sample$kept)
  residuals[is.na(residuals)] <- 0
  rows <- length(sample$groups)
  size <- c(rows - length(unique(sample$groups)), max(sample$column))
  if (min(size) < 2 || all(residuals == 0)) {
    return(list(p = NA_real_))
  }
  leading <- leading_vector(sample$row, sample$column, residuals, rows, size[2], 300)
  largest_square <- sum(sums_by(residuals * leading[sample$row], sample$column, size[2])^2)
  roots <- sqrt(size - 0.5)
  statistic <- (largest_square - sum(roots)^2) / (sum(roots) * sum(1 / roots)^(1 / 3))
  list(
    p = stats::pgamma(statistic + 9.84801, shape = 46.446, scale = 0.186054, lower.tail = FALSE),
    members = smaller_side(leading)
  )
}

# The smaller part of the cut that best separates `scores`.
smaller_side <- function(scores) {
  sorted <- order(scores)
  below <- seq_len(length(scores) - 1)
  between <- cumsum(scores[sorted] - mean(scores))[below]^2 / below / (length(scores) - below)
  cut <- which.max(between)
  if (cut <= length(scores) / 2) sorted[seq_len(cut)] else sorted[-seq_len(cut)]
}

# Each expert's p-value against its own group and the best-fitting other: on all tasks together, or
# on the deciding one alone.
expert_tests <- function(sample) {
  by_row <- function(x) sums_by(x, sample$row, length(sample$groups))
  against <- function(z) {
    together <- stats::pchisq(by_row(z^2), pmax(1, by_row(!is.na(z))), lower.tail = FALSE)
    pmin(1, 2 * together, 4 * stats::pnorm(-abs(by_row(z * (sample$column == 1)))))
  }
  groups <- max(2, sample$groups)
  others <- lapply(seq_len(groups - 1), function(shift) {
    against(residuals_from(sample, (sample$group + shift - 1) %% groups + 1, own = FALSE))
  })
  list(own = against(sample$z), other = do.call(pmax, others))
}
