test_that("an instance expands to its matrix and summary", {
  inst <- two_groups(c(u = 0, v = 1), c(3, -3), c(p = 1, q = 2, r = 1))
  expected <- matrix(c(0, 3, 0, 1, -3, 1), 3, dimnames = list(c("p", "q", "r"), c("u", "v")))
  expect_identical(as.matrix(inst), expected)
  facts <- summary(inst)
  expect_equal(unname(facts$gaps), c(3, -4))
  expect_equal(
    facts[c("theta", "s", "squared_norm")],
    list(theta = 1 / 3, s = 2, squared_norm = 25)
  )
  expect_match(printed(inst), "groups of 2 and 1")
})

test_that("a sparse instance has the stated shape, in small memory", {
  withr::local_seed(1)
  inst <- sparse_instance(1e5, 1e4, s = 7, gap = 2, theta = 0.1, baseline = 5)
  expect_equal(tabulate(inst$groups), c(9e4, 1e4))
  expect_equal(sort(inst$mu_b - inst$mu_a), rep(c(0, 2), c(9993, 7)))
  expect_lt(as.numeric(object.size(inst)), 1e6)
  expect_refusal(as.matrix(inst), "limit")
  expect_equal(tabulate(sparse_instance(10, 1, 1, 1, theta = 0.001)$groups), c(9, 1))
})

test_that("a permutation moves rows and columns with their names", {
  withr::local_seed(1)
  inst <- two_groups(setNames(1:26, letters), 26:1, setNames(rep(1:2, 13), LETTERS))
  shuffled <- as.matrix(permute_instance(inst))
  expect_identical(shuffled[LETTERS, letters], as.matrix(inst))
  expect_false(identical(rownames(shuffled), LETTERS))
  expect_false(identical(colnames(shuffled), letters))
})

test_that("bad instances are refused", {
  expect_refusal(two_groups(c(0, NA), c(0, 1), 1:2), "argument", "mu_a.*element 2")
  expect_refusal(two_groups(0, Inf, 1:2), "argument", "mu_b")
  expect_refusal(two_groups(0, c(0, 1), 1:2), "argument", "as long as")
  expect_refusal(two_groups(0, 1, c(1, 3)), "argument", "groups")
  expect_refusal(two_groups(0, 1, 1), "argument", "at least two")
  expect_refusal(two_groups(0, 1, c(a = 1, a = 2)), "argument", "repeats")
  expect_refusal(sparse_instance(10, 5, 6, 1), "argument", "`s`")
  expect_refusal(sparse_instance(10, 5, 2), "argument", "`gap` is missing")
  expect_refusal(sparse_instance(1e12, 5, 2, 1), "limit")
})
