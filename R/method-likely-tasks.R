# Which tasks a history suggests to the sequential method. This only decides where it looks.

most_likely_tasks <- 64

likely_tasks <- function(history, bandit) {
  cells <- cell_means(history)
  d <- length(bandit$tasks)
  total <- function(x) replace(numeric(d), unique(cells$task), rowsum(x, cells$task, FALSE))
  width <- tabulate(cells$task, d)
  draws <- total(cells$draws)
  centred <- cells$mean - (total(cells$draws * cells$mean) / draws)[cells$task]
  between <- total(cells$draws * centred^2)
  noise <- noise_variance(total(cells$squares), draws - width, bandit)
  scores <- pmax(
    spread_scores(between / noise, width - 1),
    agreement_scores(cells, centred, between, total, bandit),
    na.rm = TRUE
  )
  # Noise alone gives about this much, on some task.
  clear <- sum(scores > sqrt(2 * log(d)), na.rm = TRUE)
  utils::head(order(-scores, na.last = NA), min(most_likely_tasks, max(3, clear)))
}

# `history` is sorted by task and expert.
cell_means <- function(history) {
  cell <- cumsum(c(TRUE, diff(history$task) != 0 | diff(history$expert) != 0))
  draws <- tabulate(cell)
  first <- cumsum(draws) - draws + 1L
  # rowsum() would name ten million rows.
  sums <- function(x) diff(c(0, cumsum(x)[cumsum(draws)]))
  shifted <- history$value - history$value[first][cell]
  shift <- sums(shifted) / draws
  list(
    expert = history$expert[first],
    task = history$task[first],
    draws = draws,
    mean = history$value[first] + shift,
    squares = pmax(0, sums(shifted^2) - draws * shift^2)
  )
}

# Each task's variance of one answer: as known, or from the repeats, or else NA.
noise_variance <- function(squares, freedom, bandit) {
  if (has_known_noise(bandit) && !isTRUE(bandit$only_bounded)) {
    return(bandit$sigma^2)
  }
  # A task's own repeats are few, so they are pulled toward a typical task's.
  typical <- stats::median((squares / freedom)[squares > 0])
  ifelse(freedom > 0, (squares + 2 * typical) / (freedom + 2), NA)
}

# A chi-square as a normal deviate (Wilson and Hilferty, 1931).
spread_scores <- function(squares, freedom) {
  scores <- ((squares / freedom)^(1 / 3) - 1) *
    sqrt(4.5 * pmax(0, freedom)) +
    sqrt(2 / 9 / abs(freedom))
  replace(scores, freedom < 1, NA)
}

# How far each task lines up with the experts' main difference. One answer a cell suffices for that.
agreement_scores <- function(cells, centred, between, total, bandit) {
  varies <- between > 0 & !is.na(between)
  unit <- if (isTRUE(bandit$only_bounded)) {
    sqrt(mean(between[varies]))
  } else {
    sqrt(between)[cells$task]
  }
  values <- ifelse(varies[cells$task], sqrt(cells$draws) * centred / unit, 0)
  size <- c(length(bandit$experts), length(between))
  experts <- with_core(leading_vector(cells$expert, cells$task, values, size[1], size[2], 20))
  loadings <- total(values * experts[cells$expert])[varies]
  scores <- abs(loadings) / stats::mad(loadings, 0)
  replace(rep(NA_real_, size[2]), varies, replace(scores, is.nan(scores), NA))
}
