# The method behind sequential_halving().

new_halving <- function(report, plan) {
  result <- list(
    best = from_core(report$details$best),
    queries = report$queries,
    rounds = report$rounds,
    absolute = plan$method$absolute
  )
  history <- if (plan$method$history) halving_history(report$details)
  structure(c(result, history), class = "banditclust_halving")
}

halving_history <- function(details) {
  arm <- from_core(details$arm)
  round <- as.integer(details$round)
  survivors <- lapply(c(unname(split(arm, round))[-1], from_core(details$best)), sort)
  kept <- unlist(Map(`%in%`, split(arm, round), survivors), use.names = FALSE)
  list(
    survivors = survivors,
    history = new_frame(
      round = round,
      arm = arm,
      draws = details$draws,
      mean = ifelse(details$draws > 0, details$mean, NA),
      kept = kept
    )
  )
}
