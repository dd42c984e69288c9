# The formulas of vignette("proof"), written apart from the core.
# Martingales are exact, and extremes are found by search, where the core has bounds in closed form.

log_coin <- function(successes, draws, mean) {
  term <- function(count, chance) if (count > 1e-9) count * log(chance) else 0
  term(successes, mean) + term(draws - successes, 1 - mean)
}

# log M at the true mean `mu` and, for estimated noise, the variance `v`.
log_martingale <- list(
  known = function(cell, mu, v) {
    (cell$count * (cell$mean - mu))^2 /
      (2 * (cell$count + cell$rho)) -
      log1p(cell$count / cell$rho) / 2
  },
  bounded = function(cell, mu, v) {
    successes <- cell$count * cell$mean
    lbeta(successes + 0.5, cell$count - successes + 0.5) -
      log(pi) -
      log_coin(successes, cell$count, mu)
  },
  estimated = function(cell, mu, v) {
    integrated <- function(n, squares) {
      lgamma((n - 1) / 2) - (n - 1) / 2 * log(pi * squares) - log(n) / 2
    }
    n <- cell$count + cell$prior.count
    between <- cell$count * cell$prior.count / n * (cell$mean - cell$prior.mean)^2
    integrated(n, cell$squares + cell$prior.squares + between) -
      integrated(cell$prior.count, cell$prior.squares) +
      cell$count / 2 * log(2 * pi * v) +
      (cell$squares + cell$count * (cell$mean - mu)^2) / (2 * v)
  }
)

read_cell <- function(of, place) {
  fields <- c("count", "mean", "squares", "lower", "upper", "most_variance", "rho", "threshold")
  fields <- c(fields, paste0("prior.", fields[1:3]))
  sapply(fields, function(field) of(paste0("table.limits.", field))[place], simplify = FALSE)
}

# The means and variances within a cell's limits.
within_limits <- function(cell) {
  variances <- if (!is.null(cell$squares)) {
    exp(seq(log(cell$squares / cell$count / 2), log(cell$most_variance), length.out = 150))
  }
  expand.grid(mu = seq(cell$lower, cell$upper, length.out = 301), v = variances %||% NA)
}

# By how much log M passes `threshold` at each of a cell's limits. Limits that the sample's present
# draws have set are just past it, and older ones fall short.
limit_excess <- function(noise, cell, threshold) {
  at <- function(mu) {
    log_martingale[[noise]](cell, mu, (cell$squares / cell$count + (cell$mean - mu)^2))
  }
  ends <- setdiff(c(cell$lower, cell$upper), 0:1)
  variance <- if (noise == "estimated") {
    log_martingale$estimated(cell, cell$mean, cell$most_variance)
  }
  c(vapply(ends, at, 0), variance) - threshold
}

# What `values` add to a gain at a bet of `each` a draw, against a `cell` with this `eta`.
batch_gain <- function(noise, each, values, cell, eta) {
  if (noise != "bounded") {
    return(sum(each * (values - each * (noise == "known") / 2)))
  }
  level <- 1.35 * (log(1 / eta - 1) + log(cell$count) / 2 + 0.73) - 0.5
  fit <- function(mu) log_coin(cell$count * cell$mean, cell$count, mu)
  ends <- if (each > 0) c(cell$mean, 1 - 1e-12) else c(1e-12, cell$mean)
  e <- uniroot(function(mu) fit(cell$mean) - fit(mu) - level, ends, tol = 1e-14)$root
  e <- min(max(e, cell$lower), cell$upper)
  q <- e + each * e * (1 - e)
  sum(values * log(q / e) + (1 - values) * log((1 - q) / (1 - e)) + each * e)
}

worlds <- list(
  known = list(means = c(5, 6, 7), answer = gaussian_answers, sigma = 1, loss = c(-1e-9, 1e-9)),
  bounded = list(means = c(0.97, 0.6, 0.25), answer = coins, bounds = 0:1, loss = c(0.1, 0.6)),
  sure = list(means = c(1, 0.7, 0), answer = coins, bounds = 0:1, loss = c(0.1, 0.6)),
  estimated = list(
    means = c(50, 90, 130),
    answer = function(means) {
      function(expert, task) rnorm(length(expert), means[expert], 10 + means[expert] / 8)
    },
    loss = c(0, 0.2)
  )
)

world_study <- function(world, n, k) {
  noise <- if (!is.null(world$sigma)) {
    "known"
  } else if (is.null(world$bounds)) {
    "estimated"
  } else {
    "bounded"
  }
  list(
    noise = noise,
    study = start_study(n, 1, world$sigma, world$bounds, 0.1, with_noise(noise), 1e6, k),
    answer = world$answer(matrix(rep_len(world$means[1:k], n)))
  )
}

# What the limits and each of `n` experts get of delta = 0.1, and the first sample's share.
budget_of <- function(n, k) {
  spread <- 3 * (k - 1)
  limits <- 0.1 * min(max(spread / n, spread / 80), 0.5)
  list(
    samples = limits * spread / ((1:20 + spread - 1) * (1:20 + spread)),
    expert = (0.1 - limits) / n
  )
}

for (name in names(worlds)) {
  test_that(paste("the limits are those of the proof:", name), {
    withr::local_seed(1)
    made <- world_study(worlds[[name]], 400, 2)
    seen <- watch_study(made$study, made$answer, function(of) {
      # A sample that awaits a wave was last read as that began.
      unread <- of("table.limits.awaits_wave") & any(of("trials.count") > 0)
      read <- of("table.limits.count") > 1 & !unread
      lapply(which(read), read_cell, of = of)
    })
    thresholds <- unique(vapply(seen, `[[`, 0, "threshold"))
    expect_equal(sort(thresholds), -log(budget_of(400, 2)$samples[seq_along(thresholds)]))
    excess <- unlist(lapply(seen, function(cell) limit_excess(made$noise, cell, cell$threshold)))
    loss <- worlds[[name]]$loss
    expect_gt(length(excess), 12)
    expect_lt(max(excess), loss[2])
    expect_gt(mean(excess > loss[1]), 0.5)
  })
}

# Follows each e-value of a study from round to round. Gives by how much each gain differs from the
# proof's, and by how much the evidence passes what the proof needs when a group is ruled out.
watch_e_values <- function(made, k, alpha) {
  told <- NULL
  answer <- function(expert, task) {
    (told <<- list(expert = expert, value = made$answer(expert, task)))$value
  }
  before <- list()
  watch_study(made$study, answer, function(of) {
    now <- lapply(seq_along(of("trials.gain")), function(entry) {
      group <- (entry - 1) %% k + 1
      bets <- of("trials.bets")[entry]
      list(
        expert = of("trials.expert")[(entry - 1) %/% k + 1] + 1,
        group = group,
        start = of("trials.start")[entry],
        bet = of("trials.bet")[entry],
        bets = bets,
        squares = sum(of("trials.squared_bets")[entry], na.rm = TRUE),
        gain = of("trials.gain")[entry] + bets * of("table.origin"),
        ruled_out = of("trials.ruled_out")[entry] == 1,
        cell = read_cell(of, group),
        eta = of("table.limits.weight")[group],
        penalty = of("table.limits.penalty")[group] + of("table.limits.dropped_penalty")
      )
    })
    names(now) <- vapply(now, function(e) paste(e$expert, e$group, e$start), "")
    both <- intersect(names(now), names(before))
    on.exit(before <<- now)
    Map(now[both], before[both], f = function(e, old) {
      values <- told$value[told$expert == e$expert]
      theta <- within_limits(e$cell)
      variance <- if (made$noise == "estimated") theta$v else 0
      sample <- log1p(
        e$eta / (1 - e$eta) * exp(log_martingale[[made$noise]](e$cell, theta$mu, theta$v))
      )
      list(
        bets = c(
          e$bets - old$bets - old$bet * length(values),
          if (made$noise == "estimated") e$squares - old$squares - old$bet^2 * length(values)
        ),
        gain = if (old$bet != 0) {
          e$gain - old$gain - batch_gain(made$noise, old$bet, values, old$cell, old$eta)
        },
        slack = if (e$ruled_out && !old$ruled_out) {
          min(e$gain - e$bets * theta$mu - e$squares * variance / 2 + sample) -
            e$penalty +
            log(0.95^2 * alpha)
        }
      )
    })
  })
}

for (name in names(worlds)) {
  test_that(paste("an e-value grows, and rules out, by no more than the proof allows:", name), {
    withr::local_seed(1)
    seen <- watch_e_values(world_study(worlds[[name]], 30, 3), 3, budget_of(30, 3)$expert)
    found <- function(part) unlist(lapply(seen, `[[`, part))
    expect_gt(min(length(found("gain")), length(found("slack"))), 8)
    expect_lt(max(abs(c(found("gain"), found("bets")))), 1e-6)
    expect_gt(min(found("slack")), -1e-6)
    expect_lt(min(found("slack")), 1.5)
  })
}
