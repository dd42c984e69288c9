# The method behind sequential_halving().

halving_method_traits <- function(method) {
  new_method_traits(
    "Sequential Halving",
    "halving",
    claim = no_claim("Sequential Halving looks for a good arm, not for groups."),
    settings = function(bandit, plan) method[c("absolute", "history")],
    scaled = has_known_noise,
    result = new_halving
  )
}

new_halving <- function(report, setup, plan) {
  result <- list(
    best = report$tables$best$arm,
    queries = report$queries,
    rounds = report$rounds,
    absolute = plan$method$absolute
  )
  history <- if (plan$method$history) halving_history(report$tables$history, result$best)
  structure(c(result, history), class = "banditclust_halving")
}

halving_history <- function(rounds, best) {
  arm <- as.integer(rounds$arm) + 1L
  round <- as.integer(rounds$round)
  survivors <- lapply(c(unname(split(arm, round))[-1], best), sort)
  kept <- unlist(Map(`%in%`, split(arm, round), survivors), use.names = FALSE)
  list(
    survivors = survivors,
    history = new_frame(
      round = round,
      arm = arm,
      draws = rounds$draws,
      mean = ifelse(rounds$draws > 0, rounds$mean, NA),
      kept = kept
    )
  )
}
