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

test_that("an experiment shows its means and error rates", {
  bandit <- function(n) bandit_gaussian(sparse_instance(n, 4, 2, 2))
  design <- expand.grid(n = c(4, 40), delta = c(0.01, 0.1))
  experiment <- run_experiment(design, bandit, pac_methods, 5, seed = 1)
  found <- summary(experiment)
  expect_equal(sort(10^drawn(plot(experiment))$y), sort(found$mean))
  expect_equal(
    sort(drawn(plot(experiment, type = "error"), "GeomPointrange")$ymax),
    sort(found$error_upper)
  )
  capped <- run_experiment(data.frame(n = 4, budget = 3), bandit, replicates = 2, seed = 1)
  expect_match(plot(capped)$labels$caption, "2 of 2 runs were unfinished")
  expect_refusal(plot(experiment, "m"), "argument", "against")
})
