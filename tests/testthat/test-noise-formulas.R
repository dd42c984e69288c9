# The formulas of vignette("proof") for bounded and estimated noise, written apart from the core.
# Martingales are exact, and extremes are found by search, where the core has bounds in closed form.

log_coin <- function(successes, draws, mean) {
  term <- function(count, chance) if (count > 1e-9) count * log(chance) else 0
  term(successes, mean) + term(draws - successes, 1 - mean)
}

# log M at the true mean `mu` and, for estimated noise, the variance `v`.
log_martingale <- list(
  bounded = function(side, mu, v) {
    successes <- side$count * side$mean
    lbeta(successes + 0.5, side$count - successes + 0.5) -
      log(pi) -
      log_coin(successes, side$count, mu)
  },
  estimated = function(side, mu, v) {
    integrated <- function(n, squares) {
      lgamma((n - 1) / 2) - (n - 1) / 2 * log(pi * squares) - log(n) / 2
    }
    n <- side$count + side$primer.count
    between <- side$count * side$primer.count / n * (side$mean - side$primer.mean)^2
    integrated(n, side$squares + side$primer.squares + between) -
      integrated(side$primer.count, side$primer.squares) +
      side$count / 2 * log(2 * pi * v) +
      (side$squares + side$count * (side$mean - mu)^2) / (2 * v)
  }
)

read_side <- function(of, prefix, place = 1) {
  fields <- c("count", "mean", "squares", "lower", "upper", "most_variance")
  fields <- c(fields, paste0("primer.", fields[1:3]))
  sapply(fields, function(field) of(paste0(prefix, field))[place], simplify = FALSE)
}

# The means and variances within a side's limits.
within_limits <- function(side) {
  variances <- if (!is.null(side$squares)) {
    exp(seq(log(side$squares / side$count / 2), log(side$most_variance), length.out = 150))
  }
  expand.grid(mu = seq(side$lower, side$upper, length.out = 301), v = variances %||% NA)
}

# By how much log M passes `surprise` at each of a side's limits. Limits that the pool's present
# draws have set are just past it, and older ones fall short.
limit_excess <- function(noise, side, surprise) {
  at <- function(mu) {
    log_martingale[[noise]](side, mu, (side$squares / side$count + (side$mean - mu)^2))
  }
  ends <- setdiff(c(side$lower, side$upper), 0:1)
  variance <- if (noise == "estimated") {
    log_martingale$estimated(side, side$mean, side$most_variance)
  }
  c(vapply(ends, at, 0), variance) - surprise
}

# What `values` add to a gain at a stake of `each` a draw, against a `side` with this `eta`.
batch_gain <- function(noise, each, values, side, eta) {
  if (noise == "estimated") {
    return(sum(each * (values - each * side$most_variance / 2)))
  }
  level <- log(1 / eta - 1) + log(side$count) / 2 + 0.73 - 0.5
  fit <- function(mu) log_coin(side$count * side$mean, side$count, mu)
  ends <- if (each > 0) c(side$mean, 1 - 1e-12) else c(1e-12, side$mean)
  e <- uniroot(function(mu) fit(side$mean) - fit(mu) - level, ends, tol = 1e-14)$root
  e <- min(max(e, side$lower), side$upper)
  q <- e + each * e * (1 - e)
  sum(values * log(q / e) + (1 - values) * log((1 - q) / (1 - e)) + each * e)
}

worlds <- list(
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
  noise <- if (is.null(world$bounds)) "estimated" else "bounded"
  list(
    noise = noise,
    study = start_study(n, 1, NULL, world$bounds, 0.1, with_noise(noise), 1e6, k),
    answer = world$answer(matrix(rep_len(world$means[1:k], n)))
  )
}

# The rate at which a wrong label's chance falls with the boundary, for each `theta`.
safe_rates <- function(noise, side, mid, theta) {
  if (noise == "estimated") {
    return(2 * abs(mid - theta$mu) / theta$v)
  }
  z <- if (side$mean > mid) 1 - mid else mid
  vapply(abs((side$mean > mid) - theta$mu), FUN.VALUE = 0, function(mu) {
    growth <- function(rate) log(1 - mu + mu * exp(rate)) - rate * z
    if (mu == 0) Inf else uniroot(growth, c(1e-6, 700), tol = 1e-12)$root
  })
}

for (name in names(worlds)) {
  test_that(paste("two groups' limits and boundaries are those of the proof:", name), {
    withr::local_seed(1)
    made <- world_study(worlds[[name]], 400, 2)
    noise <- made$noise
    delta_c <- 0.1 * 0.05
    last_mid <- NULL
    seen <- watch_study(made$study, made$answer, function(of) {
      mid <- of("wave.mid")
      if (length(of("wave.active")) == 0 || identical(mid, last_mid)) {
        return(NULL)
      }
      last_mid <<- mid
      weight <- 1 / (of("certificates.number") * (of("certificates.number") + 1))
      Map(c("first.", "second."), rev(of("wave.boundary")), f = function(prefix, b) {
        side <- read_side(of, paste0("certificates.", prefix))
        theta <- within_limits(side)
        rate <- safe_rates(noise, side, mid, theta)
        pool <- log(0.9 + 0.1 * weight * exp(log_martingale[[noise]](side, theta$mu, theta$v)))
        list(
          limits = limit_excess(noise, side, log(2 / (weight * delta_c))),
          slack = min(b * rate + pool) + log(0.95 * (0.1 - delta_c) / 400)
        )
      })
    })
    slacks <- vapply(seen, `[[`, 0, "slack")
    expect_gte(length(slacks), 8)
    expect_gt(min(slacks), -1e-6)
    expect_lt(median(slacks), 0.7)
    excess <- unlist(lapply(seen, `[[`, "limits"))
    loss <- worlds[[name]]$loss
    expect_lt(max(excess), loss[2])
    expect_gt(mean(excess > loss[1]), 0.5)
  })

  test_that(paste("a wealth grows, and rules out, by no more than the proof allows:", name), {
    withr::local_seed(1)
    made <- world_study(worlds[[name]], 30, 3)
    told <- NULL
    answer <- function(expert, task) {
      (told <<- list(expert = expert, value = made$answer(expert, task)))$value
    }
    before <- list()
    ruled_out <- NULL
    seen <- watch_study(made$study, answer, function(of) {
      experts <- of("trials.experts") + 1
      now <- list()
      found <- lapply(seq_along(of("trials.gain")), function(entry) {
        group <- (entry - 1) %% 3 + 1
        expert <- experts[(entry - 1) %/% 3 + 1]
        key <- paste(expert, group, of("trials.number")[entry])
        side <- read_side(of, "table.estimates.", group)
        stake <- of("trials.stakes")[entry]
        gain <- of("trials.gain")[entry] + stake * of("table.origin")
        eta <- of("table.estimates.weight")[group]
        now[[key]] <<- list(gain = gain, stake = stake, side = side, eta = eta)
        old <- before[[key]]
        values <- told$value[told$expert == expert]
        result <- list()
        if (!is.null(old) && stake != old$stake) {
          each <- (stake - old$stake) / length(values)
          result$gain <- gain - old$gain - batch_gain(made$noise, each, values, old$side, old$eta)
        }
        if (of("trials.ruled_out")[entry] == 1 && !key %in% ruled_out) {
          ruled_out <<- c(ruled_out, key)
          theta <- within_limits(side)
          pool <- log1p(
            eta / (1 - eta) * exp(log_martingale[[made$noise]](side, theta$mu, theta$v))
          )
          result$slack <- min(gain - stake * theta$mu + pool) -
            of("table.fee")[group] -
            of("table.abandoned_fee") +
            log(0.95^2 * 0.1 * (1 - 8 / 30) / 30)
        }
        result
      })
      before <<- now
      found
    })
    gains <- unlist(lapply(seen, `[[`, "gain"))
    slacks <- unlist(lapply(seen, `[[`, "slack"))
    expect_gt(min(length(gains), length(slacks)), 8)
    expect_lt(max(abs(gains)), 1e-6)
    expect_gt(min(slacks), -1e-6)
    expect_lt(min(slacks), 1.5)
  })
}
