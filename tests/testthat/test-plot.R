# Draws the plot, and returns the data of its layer of `geom`.
drawn <- function(plot, geom = "GeomPoint") {
  withr::local_pdf(NULL)
  testthat::expect_silent(print(plot))
  layer <- which(vapply(plot$layers, function(layer) inherits(layer$geom, geom), NA))[1]
  ggplot2::layer_data(plot, layer)
}

test_that("an instance shows its gaps", {
  points <- drawn(plot(two_groups(c(1, 1, 1), c(1, 3, 0), 1:2)))
  expect_equal(points[c("x", "y")], data.frame(x = 2:3, y = c(2, -1)), ignore_attr = TRUE)
})

test_that("a fit shows its experts, its certified band and its queries", {
  withr::local_seed(1)
  fit <- cluster_experts(bandit_gaussian(sparse_instance(50, 1, 1, 2)))
  expect_equal(drawn(plot(fit))$x, fit$evidence$mean)
  band <- drawn(plot(fit), "GeomRect")
  expect_equal(c(band$xmin[1], band$xmax[1]), c(min(fit$limits$upper), max(fit$limits$lower)))
  expect_equal(sum(drawn(plot(fit, "queries"), "GeomCol")$x), 3 * fit$queries)
  expect_refusal(plot(fit, "pie"), "argument", "type")
})

test_that("fits with little in them can be drawn", {
  withr::local_seed(1)
  for (method in all_methods) {
    fit <- unwarned(cluster_experts(bandit_gaussian(matrix(0, 5, 2)), method = method, budget = 4))
    expect_equal(sum(drawn(plot(fit, "queries"), "GeomCol")$x), 3 * fit$queries)
  }
})

test_that("halving shows every arm of every round", {
  withr::local_seed(1)
  expect_equal(nrow(drawn(plot(sequential_halving(1:16, 200, history = TRUE)))), 16 + 8 + 4 + 2)
})

test_that("a fit without group means says so", {
  bandit <- bandit_gaussian(two_groups(0, 2, c(1, 2, 2)))
  for (fit in list(silent_fit(bandit, budget = 1), silent_fit(bandit, method_three_step()))) {
    expect_refusal(plot(fit, "groups"), "argument", "no group means")
  }
})

test_that("an experiment shows its means and error rates", {
  bandit <- function(n) bandit_gaussian(sparse_instance(n, 4, 2, 2))
  design <- expand.grid(n = c(4, 40), delta = c(0.01, 0.1))
  experiment <- run_experiment(design, bandit, pac_methods, 5, seed = 1)
  found <- summary(experiment)
  expect_equal(sort(10^drawn(plot(experiment))$y), sort(found$mean))
  expect_equal(
    sort(drawn(plot(experiment, type = "error"), "GeomPointrange")$ymax),
    sort(1 - found$exact_lower)
  )
  capped <- run_experiment(data.frame(n = 4, budget = 3), bandit, replicates = 2, seed = 1)
  expect_match(plot(capped)$labels$caption, "2 of 2 runs were unfinished")
  expect_equal(drawn(plot(capped, type = "error"), "GeomPointrange")$y, 1)
  stuck <- experiment
  stuck$runs[1, c("status", "cost", "undecided")] <- list("budget_spent", 1e9, 4)
  expect_equal(10^drawn(plot(stuck))$y[1], mean(experiment$runs$cost[2:5]))
  expect_match(plot(stuck)$labels$caption, "leave out 1 run that was")
  expect_equal(
    anyDuplicated(drawn(plot(experiment, "n", "error"), "GeomPointrange")[c("x", "PANEL")]),
    0
  )
  expect_refusal(plot(experiment, "m"), "argument", "against")
})

test_that("recovery is a point for each budget, or a curve for a method that stops by itself", {
  bandit <- function(k) bandit_gaussian(many_groups(2 * diag(k), rep(seq_len(k), 4)))
  methods <- list(method_sequential(), method_uniform())
  design <- expand.grid(budget = c(50, 400), k = 2:3)
  run <- function(...) run_experiment(design, bandit, methods, 10, ..., seed = 1, k = "k")
  capped <- run()
  expect_equal(sort(drawn(plot(capped, type = "recovery"))$y), sort(summary(capped)$exact_rate))

  free <- run(budget = c(sequential = 1e6))
  runs <- subset(as.data.frame(free), k == 3 & method == "sequential")
  curve <- subset(drawn(plot(free, type = "recovery"), "GeomStep"), PANEL == 2)
  within <- vapply(10^curve$x + 1e-6, function(x) mean(runs$correct & runs$queries <= x), 0)
  expect_equal(ave(curve$y, curve$x, FUN = max), within)

  alone <- run_experiment(data.frame(k = 2), bandit, replicates = 3, seed = 1)
  expect_equal(max(drawn(plot(alone, type = "recovery"), "GeomStep")$y), 1)
  blind <- function() bandit_replay(diag(3))
  unscored <- run_experiment(data.frame(x = 1), blind, method_uniform(), 2, budget = 9, seed = 1)
  expect_refusal(plot(unscored, type = "recovery"), "argument", "truth")
})

test_that("lone points and runs without queries draw no message from ggplot2", {
  withr::local_seed(1)
  one_task <- bandit_gaussian(many_groups(matrix(3 * 1:3), rep(1:3, 6)))
  expect_equal(nrow(drawn(plot(mixed(one_task, 200, 3)))), 3)
  bandit <- function(n) bandit_gaussian(sparse_instance(n, 5, 2, 2))
  design <- data.frame(n = c(10, 10, 30), budget = c(2, 1000, 1000))
  experiment <- run_experiment(design, bandit, list(method_sequential(), method_uniform()), 2)
  for (type in c("queries", "error", "recovery")) {
    withr::with_pdf(NULL, expect_silent(print(plot(experiment, type = type))))
  }
})

test_that("a mixture's means are in the answers' units, unless the tasks' scales hide the gaps", {
  withr::local_seed(1)
  fit <- cluster_experts(iris[1:4], k = 3)
  expect_setequal(drawn(plot(fit))$y, fit$profiles$mean)
  expect_equal(sum(drawn(plot(fit, standardise = TRUE))$y), 0)
  shifted <- cluster_experts(transform(iris[1:4], Petal.Width = Petal.Width + 1000), k = 3)
  expect_lt(max(drawn(plot(shifted))$y), 5)
  expect_gt(max(drawn(plot(shifted, standardise = FALSE))$y), 1000)
  expect_refusal(plot(fit, standardise = "no"), "argument", "standardise")
})
