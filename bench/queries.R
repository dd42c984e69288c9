# Queries of the sequential method.   Rscript bench/queries.R [replicates = 2000] [threads = 2]
source("bench/common.R")
replicates <- setting(1, 2000)
threads <- setting(2, 2)

measure <- function(instances, method) {
  rows <- lapply(split(instances, seq_len(nrow(instances))), function(row) {
    runs <- run_experiment(row, draw_bandit, method, replicates, threads = threads, seed = 1)
    inst <- do.call(draw_instance, row[names(formals(draw_instance))])
    sigma <- if (row$noise == "bernoulli") 0.5 else 1
    cbind(
      summary(runs),
      scale = yardstick(inst, row$delta, sigma),
      forecast = budget_forecast(inst, row$delta, sigma, method)
    )
  })
  do.call(rbind, rows)
}

costs <- function(found) {
  shares <- round(100 * found[c("mean_search", "mean_task", "mean_classify")] / found$mean)
  data.frame(
    instance = found$id,
    mean = round(found$mean),
    se = round(found$se),
    `95%` = found$q95,
    `steps (%)` = do.call(paste, c(shares, sep = " / ")),
    rounds = round(found$mean_rounds),
    `errors (%)` = round(100 * (found$wrong + found$unfinished) / found$runs, 2),
    yardstick = round(found$scale),
    ratio = round(found$mean / found$scale, 2),
    forecast = found$forecast,
    check.names = FALSE
  )
}

report <- function(title, found) {
  show_table(title, costs(found))
  cat("\nGeometric mean of the ratio:", round(geometric_mean(found$mean / found$scale), 2), "\n")
}

instances <- read.csv("bench/instances.csv")
default <- measure(instances, method_sequential())
report("Benchmark instances", default)
hasty <- measure(instances, method_sequential(haste = 1))
show_table(
  "Beside other methods",
  data.frame(
    instance = default$id,
    sequential = round(default$mean),
    `haste = 1` = round(hasty$mean),
    `its rounds` = round(hasty$mean_rounds),
    authors = default$authors,
    `authors / sequential` = round(default$authors / default$mean),
    check.names = FALSE
  )
)
report("Other instances", measure(read.csv("bench/held-out.csv"), method_sequential()))
