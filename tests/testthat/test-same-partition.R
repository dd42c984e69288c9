test_that("partitions match whatever the groups are called", {
  expect_true(same_partition(c(1, 1, 2), c("b", "b", "a")))
  expect_false(same_partition(c(1, 1, 2), c(1, 2, 2)))
  expect_false(same_partition(c(1, 1, 1), c(1, 1, 2)))
  expect_false(same_partition(c(1, NA, 2), c(1, NA, 2)))
})

test_that("names are matched where both sides have them", {
  expect_true(same_partition(c(p = 1, q = 1, r = 2), c(r = 1, p = 2, q = 2)))
  expect_false(same_partition(c(p = 1, q = 1, r = 2), c(1, 2, 2)))
  expect_refusal(same_partition(c(p = 1, q = 2), c(p = 1, z = 2)), "argument", "unknown id")
  expect_refusal(same_partition(1:2, 1:3), "argument")
})
