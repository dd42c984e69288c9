test_that("an error names the function that the user called", {
  called <- function(code) as.character(tryCatch(code, error = conditionCall)[[1]])
  bandit <- bandit_gaussian(matrix(0, 2, 2))
  expect_identical(called(cluster_experts(bandit, delta = 2)), "cluster_experts")
  expect_identical(called(cluster_experts(bandit_gaussian(1))), "bandit_gaussian")
  expect_identical(called(find_representatives(bandit, reference = 1:2)), "find_representatives")
  expect_identical(called(sequential_halving(1:2, 9, sigma = -1)), "sequential_halving")
  expect_identical(called(start_study(1, 1)), "start_study")
  expect_identical(called(plot(cluster_experts(bandit, budget = 9), "pie")), "plot")
})

test_that("a method has the guarantee only if it claims it", {
  expect_false(new_method_traits("new method", "new")$guarantee)
  expect_identical(new_method("sequential", haste = 0, later = NULL), method_sequential())
  expect_refusal(cluster_experts(bandit_gaussian(diag(2)), method = new_method("unknown")), "state")
})
