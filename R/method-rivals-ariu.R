# The method after Ariu, Ok, Proutiere and Yun. See ?method_ariu.

# The answers so far on these `tasks`. `ask(times)` takes a matrix, and leaves out what the budget
# cannot pay for.
new_cell_tally <- function(query, n, tasks, prices, budget) {
  asked <- count <- passes <- matrix(0, n, length(tasks))
  price <- rep(prices[tasks], each = n)
  left <- function() budget - sum(asked * price)
  tally <- environment()
  tally$ask <- function(times) {
    cell <- which(times > 0)
    cell <- cell[cumsum(times[cell] * price[cell]) <= left()]
    means <- query(row(asked)[cell], tasks[col(asked)[cell]], times[cell])
    if (any(means < 0 | means > 1, na.rm = TRUE)) {
      fail(
        "data",
        "{.fn method_ariu} needs answers from 0 to 1.",
        i = "{.fn method_acb} takes any."
      )
    }
    asked[cell] <<- asked[cell] + times[cell]
    cell <- cell[!is.na(means)]
    count[cell] <<- count[cell] + times[cell]
    passes[cell] <<- passes[cell] + times[cell] * means[!is.na(means)]
  }
  tally
}

sort_as_ariu <- function(tally, k, method) {
  batches <- 20
  for (batch in seq_len(batches)) {
    grown <- sqrt(batch / batches)
    least <- max(1, floor(method$even * grown * tally$budget / sum(tally$price)))
    tally$ask(least - tally$asked)
    if (batch %% 4 == 1) {
      chances <- ariu_chances(tally, k)
    }
    kept_for_floor <- method$even * (1 - grown) * tally$budget
    tally$ask(ariu_batch(tally, chances, (tally$left() - kept_for_floor) / (batches + 1 - batch)))
  }
  max.col(ariu_fits(tally, chances))
}

# Each group's chance on each task, from k-means on rows that are scaled by their strength.
ariu_chances <- function(tally, k) {
  rows <- (2 * tally$passes - tally$count) / pmax(tally$count, 1)
  # k-means needs distinct rows.
  rows <- rows / pmax(row_maxima(abs(rows)), 0.01) + stats::rnorm(length(rows), sd = 1e-6)
  groups <- if (k < nrow(rows)) {
    suppressWarnings(stats::kmeans(rows, k, nstart = 5))$cluster
  } else {
    seq_len(k)
  }
  (rowsum(tally$passes, groups) + 0.5) / (rowsum(tally$count, groups) + 1)
}

# Each expert's log likelihood of each group, at the strength that suits it better.
ariu_fits <- function(tally, chances) {
  at <- function(p) tally$passes %*% t(log(p)) + (tally$count - tally$passes) %*% t(log(1 - p))
  pmax(at(chances), at(0.5 + 0.8 * (chances - 0.5)))
}

# Raises the least evidence first, as far as so much `cost` reaches.
ariu_batch <- function(tally, chances, cost) {
  experts <- seq_len(tally$n)
  fits <- ariu_fits(tally, chances)
  first <- max.col(fits)
  second <- max.col(replace(fits, cbind(experts, first), -Inf))
  evidence <- fits[cbind(experts, first)] - fits[cbind(experts, second)]
  gaps <- abs(chances[first, , drop = FALSE] - chances[second, , drop = FALSE])
  gaps[tally$count < tally$asked] <- 0
  cells <- experts + tally$n * (max.col(gaps) - 1)
  gain <- 2 * gaps[cells]^2 + 0.01
  needs <- function(level) floor(pmax(0, level - evidence) / gain)
  excess <- function(level) {
    sum(needs(level) * tally$price[cells]) - max(0, cost) - min(tally$price) / 2
  }
  highest <- max(evidence) + 3 * (max(0, cost) / min(tally$price) + 2)
  replace(0 * gaps, cells, needs(stats::uniroot(excess, c(0, highest), tol = 1e-4)$root - 1e-3))
}
