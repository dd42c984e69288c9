# The audit's statistics. Matrices have a row for each decided expert and a column for each audited
# task, the deciding one first.

# Reduces the values, which come cell by cell, to what the tests need.
audit_sample <- function(values, cell, size, groups, sigma) {
  column <- (cell - 1) %/% size[1] + 1
  # Taking a value off each column keeps the precision under a large baseline.
  seen <- !is.na(values)
  values <- values[seen] - values[seen][match(column[seen], column[seen])]
  cell <- cell[seen]
  by_cell <- function(x, kept = TRUE) {
    sums <- array(0, size)
    sums[unique(cell[kept])] <- rowsum(x[kept], cell[kept], reorder = FALSE)
    sums
  }
  ones <- rep(1, length(cell))
  draws <- by_cell(ones)
  means <- by_cell(values) / draws
  squares <- colSums(by_cell((values - means[cell])^2))
  freedom <- colSums(pmax(draws - 1, 0))
  odd <- data.table::rowid(cell) %% 2 == 1
  sample <- c(
    list(
      groups = unname(groups),
      draws = draws,
      means = means,
      halves = lapply(list(odd, !odd), function(half) by_cell(values, half) / by_cell(ones, half))
    ),
    noise_test(squares, freedom, sigma)
  )
  # Noise beyond sigma is the noise test's to report, so the other tests allow for it.
  spread <- sqrt(
    colSums(by_cell(values^2)) / colSums(draws) - (colSums(by_cell(values)) / colSums(draws))^2
  )
  sample$scale <- if (is.null(sigma)) spread else sigma * max(1, sample$noise_ratio, na.rm = TRUE)
  sample$z <- residuals_from(sample, groups, own = TRUE)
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

# Each row's group's column sums.
group_sums <- function(x, groups, of = groups) {
  x[is.na(x)] <- 0
  rbind(colSums(x[groups == 1, , drop = FALSE]), colSums(x[groups == 2, , drop = FALSE]))[
    of,
    ,
    drop = FALSE
  ]
}

# z-scores of the cells against the means of the groups `of`, NA where there is no comparison.
residuals_from <- function(sample, of, own) {
  pooled <- group_sums(sample$draws, sample$groups, of)
  centre <- group_sums(sample$draws * sample$means, sample$groups, of) / pooled
  variance <- 1 / sample$draws + (if (own) -1 else 1) / pooled
  z <- (sample$means - centre) / sqrt(pmax(variance, 0)) / rep(sample$scale, each = length(of))
  z[!is.finite(z)] <- NA
  z
}

deciding_task_test <- function(sample) {
  draws <- sample$draws[, 1, drop = FALSE]
  kept <- 1 - draws / group_sums(draws, sample$groups)
  freedom <- sum(kept[!is.na(sample$z[, 1])])
  if (freedom == 0) {
    return(NA_real_)
  }
  stats::pchisq(sum(sample$z[, 1]^2 * kept, na.rm = TRUE), freedom, lower.tail = FALSE)
}

# If a group's experts are alike, the two halves of a cell's draws deviate from the group
# independently, whatever the noise. So their products are summed, and need no sigma.
other_tasks_test <- function(sample) {
  present <- !is.na(sample$halves[[2]])
  members <- group_sums(present + 0, sample$groups)
  centred <- lapply(sample$halves, function(half) {
    half[!present] <- NA
    (half - group_sums(half, sample$groups) / members) / rep(sample$scale, each = nrow(half))
  })
  products <- (centred[[1]] * centred[[2]])[, -1]
  variance <- sum(products^2 * (members / (members - 1))[, -1], na.rm = TRUE)
  if (variance == 0) {
    return(if (any(members[, -1] > 1)) 1 else NA_real_)
  }
  stats::pnorm(sum(products, na.rm = TRUE) / sqrt(variance), lower.tail = FALSE)
}

# The residuals' largest singular value against pure noise's, with the centring and scaling of
# Johnstone (2001) and the gamma approximation to the Tracy-Widom law of Chiani (2014).
third_group_test <- function(sample) {
  kept <- 1 - sample$draws / group_sums(sample$draws, sample$groups)
  residuals <- sample$z * sqrt(kept)
  residuals[is.na(residuals)] <- 0
  size <- c(nrow(residuals) - length(unique(sample$groups)), ncol(residuals))
  if (min(size) < 2 || all(residuals == 0)) {
    return(list(p = NA_real_))
  }
  leading <- svd(residuals, nu = 1, nv = 0)
  roots <- sqrt(size - 0.5)
  statistic <- (leading$d[1]^2 - sum(roots)^2) / (sum(roots) * sum(1 / roots)^(1 / 3))
  list(
    p = stats::pgamma(statistic + 9.84801, shape = 46.446, scale = 0.186054, lower.tail = FALSE),
    members = smaller_side(leading$u[, 1])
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

# Each expert's p-value against its own group and against the other: on all tasks together, or on
# the deciding one alone.
expert_tests <- function(sample) {
  against <- function(z) {
    together <- stats::pchisq(
      rowSums(z^2, na.rm = TRUE),
      pmax(1, rowSums(!is.na(z))),
      lower.tail = FALSE
    )
    pmin(1, 2 * together, 4 * stats::pnorm(-abs(z[, 1])), na.rm = TRUE)
  }
  list(
    own = against(sample$z),
    other = against(residuals_from(sample, 3 - sample$groups, own = FALSE))
  )
}
